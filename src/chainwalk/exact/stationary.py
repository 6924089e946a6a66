"""Stationary distributions: one for each recurrent class.

Pin one state of the class. The expected visits to every other state between two visits to the
pin are in proportion to the stationary distribution, and are a passage through the other states.
A reversible chain needs no solve: see `balance`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, overload

import numpy as np
import scipy

from chainwalk.core.arrays import Flags, Indices
from chainwalk.core.chain import (
    Chain,
    arcs_of,
    is_dead_end,
    moves_of,
    once_per_chain,
)
from chainwalk.core.checks import fraction
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.results import StateVector
from chainwalk.core.wording import counted
from chainwalk.exact.balance import balance_of, is_symmetric
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.passage import DEFAULT_TOL, Passage, method_for
from chainwalk.exact.solving.wide import Wides
from chainwalk.structure.classification import classify, is_recurrent, require_one_stationary

# Changing weights by relative amounts that sum to this moves no probability by more than twice it.
_NEGLIGIBLE_IMBALANCE = 1e-11


class Equilibrium(NamedTuple):
    """Each state's stationary probability within its own class; 0 if it is transient."""

    probabilities: Wides
    method: str
    error: float


class StationaryDistributions(Sequence[StateVector]):
    """One distribution for each recurrent class, in the order of `classes`.

    They are stored as one number for each state; an item is made when it is asked for.
    """

    def __init__(self, chain: Chain, equilibrium: Equilibrium) -> None:
        self.classes = classify(chain).recurrent_classes
        self._chain, self._how = chain, (equilibrium.method, equilibrium.error)
        self._values = wide.narrow(equilibrium.probabilities)

    @property
    def within_class(self) -> StateVector:
        """Each state's probability in the distribution of its own class; 0 if it is transient."""
        return StateVector(self._chain.states, self._values.copy(), *self._how)

    @property
    def matrix(self) -> scipy.sparse.csr_array[np.float64]:
        """A sparse matrix with each distribution as a row."""
        states = np.flatnonzero(is_recurrent(self._chain))
        rows = classify(self._chain).recurrent_class_index[states]
        shape = len(self), len(self._values)
        return scipy.sparse.csr_array((self._values[states], (rows, states)), shape=shape)

    @overload
    def __getitem__(self, number: int) -> StateVector: ...
    @overload
    def __getitem__(self, number: slice) -> list[StateVector]: ...
    def __getitem__(self, number: int | slice) -> StateVector | list[StateVector]:
        if isinstance(number, slice):
            return [self[each] for each in range(len(self))[number]]
        members, values = self.classes.positions(number), np.zeros(len(self._values))
        values[members] = self._values[members]
        return StateVector(self._chain.states, values, *self._how)

    def __len__(self) -> int:
        return len(self.classes)

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'stationary distribution')}, on {self.classes}>"


def stationary(chain: ChainLike, *, tol: float = DEFAULT_TOL) -> StateVector:
    """The distribution that a step leaves unchanged, for a chain with one recurrent class.

    Each entry is right to about 1e-9, however small, unless the graph is too tangled to
    eliminate. Then the result has a proven L1 `error_bound`, within `tol`.

    Raises
    ------
    NotUniqueError
        If the chain has dead ends or several recurrent classes.

    Examples
    --------
    >>> stationary([[0.9, 0.1], [0.3, 0.7]]).values
    array([0.75, 0.25])
    >>> stationary([[0, 1, 0], [1, 0, 1], [0, 1, 0]]).method
    'degree / 2M'
    """
    chain = as_chain(chain)
    require_one_stationary(chain)
    probabilities, method, error = equilibrium_of(chain, tol)
    return StateVector(chain.states, wide.narrow(probabilities), method, error)


def stationary_distributions(
    chain: ChainLike, *, tol: float = DEFAULT_TOL
) -> StationaryDistributions:
    """The stationary distribution of each recurrent class, dead ends included.

    Every stationary distribution of the chain is a mixture of these.

    Examples
    --------
    >>> [each.values for each in stationary_distributions([[1, 0, 0], [0, 0, 1], [0, 1, 0]])]
    [array([1., 0., 0.]), array([0. , 0.5, 0.5])]
    """
    chain = as_chain(chain)
    return StationaryDistributions(chain, equilibrium_of(chain, tol))


@once_per_chain
def _equilibria_found(chain: Chain) -> list[Equilibrium]:
    return []


def equilibrium_of(chain: Chain, tol: float = DEFAULT_TOL) -> Equilibrium:
    found, tol = _equilibria_found(chain), fraction("tol", tol, zero=False)
    if not found or found[-1].error > tol:
        found.append(find_equilibrium(chain, tol))
    return found[-1]


def find_equilibrium(chain: Chain, tol: float, *, proven: bool = False) -> Equilibrium:
    """With `proven`, even elimination gets an error bound."""
    arcs, balance, recurrent = arcs_of(chain), balance_of(chain), is_recurrent(chain)
    class_of = classify(chain).recurrent_class_index.clip(min=0).astype(np.uint32)
    totals = np.where(is_dead_end(chain), wide.ONE, wide.row_sums(arcs.offsets, arcs.weights))
    if balance.imbalance <= _NEGLIGIBLE_IMBALANCE:
        method = "degree / 2M" if is_symmetric(chain) else "detailed balance"
        weights = wide.multiply(balance.potential, totals)
        return Equilibrium(wide.shares(weights, class_of), method, 0.0)
    is_pin = _choose_pins(chain, class_of)
    from_pin = np.repeat(is_pin, arcs.out_degrees())
    pin_totals = np.repeat(totals[is_pin], arcs.out_degrees()[is_pin])
    first_step = wide.divide(wide.widen(arcs.weights[from_pin]), pin_totals)
    start = wide.add_into(wide.zeros(chain.n_states), arcs.targets[from_pin], first_step)
    visits, error = Passage(arcs, recurrent & ~is_pin, tol).flow(start, class_of, proven=proven)
    visits[is_pin] = wide.ONE
    return Equilibrium(wide.shares(visits, class_of), method_for(error), error)


def _choose_pins(chain: Chain, class_of: Indices) -> Flags:
    """In each class, the state most often stepped into: it is reached soon, and makes most fill."""
    recurrent = is_recurrent(chain)
    inflow = np.where(recurrent, moves_of(chain).carry(recurrent.astype(np.float64)), -1)
    most = np.zeros(int(class_of.max()) + 1)
    np.maximum.at(most, class_of, inflow)
    candidates = np.flatnonzero(inflow == most[class_of])
    is_pin = np.zeros(chain.n_states, bool)
    is_pin[candidates[np.unique(class_of[candidates], return_index=True)[1]]] = True
    return is_pin
