"""Detailed balance, found from the ratios along a spanning tree with no linear solve.

A chain is reversible when some x has x[i] W[i, j] = x[j] W[j, i] on every arc. Its stationary
distribution is then x times the row sums. The test is relative on each arc, so a circulation
among states of probability 1e-20 counts as much as any other.
"""

from typing import NamedTuple

import numpy as np

from chainwalk.core.arcs import Arcs, find_arc
from chainwalk.core.arrays import Flags, Indices
from chainwalk.core.chain import Chain, arcs_of, once_per_chain
from chainwalk.core.compiling import kernel
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.wide import ONE, Wides, make, over, times, to_float
from chainwalk.structure.classification import is_recurrent

BALANCE_TOLERANCE = 1e-9


class Balance(NamedTuple):
    """`imbalance` is the sum of the arcs' relative misfits: infinite if one is past tolerance."""

    potential: Wides
    imbalance: float
    is_symmetric: bool


def find_balance(arcs: Arcs, is_included: Flags) -> Balance:
    """The balance of a set of states that no arc leaves."""
    potential, parent = wide.zeros(arcs.n_states), np.empty(arcs.n_states, np.uint32)
    if not _spread_potential(arcs, is_included, potential, parent, np.empty_like(parent)):
        return Balance(potential, np.inf, False)
    return Balance(potential, *_measure(arcs, is_included, potential, parent))


@once_per_chain
def balance_of(chain: Chain) -> Balance:
    """The balance of the recurrent states."""
    return find_balance(arcs_of(chain), is_recurrent(chain))


def is_symmetric(chain: Chain) -> bool:
    """Whether each arc has a reverse arc of the same weight, as in an undirected graph."""
    return bool(is_recurrent(chain).all()) and balance_of(chain).is_symmetric


@kernel
def _spread_potential(
    arcs: Arcs, is_included: Flags, potential: Wides, parent: Indices, queue: Indices
) -> bool:
    """Breadth first, so that few roundings add up. False if an arc has no reverse."""
    head = tail = 0
    for root in range(len(potential)):
        if is_included[root] and potential[root].real == 0:
            potential[root], parent[root], queue[tail] = ONE, root, root
            tail += 1
        while head < tail:
            state = queue[head]
            head += 1
            for arc in range(arcs.offsets[state], arcs.offsets[state + 1]):
                target = arcs.targets[arc]
                if potential[target].real != 0:
                    continue
                back = find_arc(arcs, target, state)
                if back < 0:
                    return False
                ratio = over(make(arcs.weights[arc], 0.0), make(arcs.weights[back], 0.0))
                potential[target], parent[target] = times(potential[state], ratio), state
                queue[tail] = target
                tail += 1
    return True


@kernel
def _measure(
    arcs: Arcs, is_included: Flags, potential: Wides, parent: Indices
) -> tuple[float, bool]:
    # Rows are sorted, so the reverses of the arcs into a state come up in its row's order.
    next_back = arcs.offsets.copy()
    imbalance, symmetric = 0.0, True
    for state in range(len(potential)):
        if not is_included[state]:
            continue
        for arc in range(arcs.offsets[state], arcs.offsets[state + 1]):
            target = arcs.targets[arc]
            back = next_back[target]
            if back == arcs.offsets[target + 1] or arcs.targets[back] != state:
                return np.inf, False
            next_back[target] += 1
            symmetric &= arcs.weights[arc] == arcs.weights[back]
            if state < target and parent[target] != state and parent[state] != target:
                flux = times(potential[state], make(arcs.weights[arc], 0.0))
                flux_back = times(potential[target], make(arcs.weights[back], 0.0))
                misfit = abs(to_float(over(flux, flux_back)) - 1)
                if misfit > BALANCE_TOLERANCE:
                    return np.inf, False
                imbalance += misfit
    return imbalance, symmetric
