"""The one type: labelled states and a sparse matrix of non-negative weights."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import numpy as np
import scipy

from chainwalk.core.arcs import Arcs, normalize_rows, rows_are_uniform
from chainwalk.core.arrays import Flags, Floats
from chainwalk.core.edges import split_edges
from chainwalk.core.errors import InputError
from chainwalk.core.matrices import describe_unstochastic, split_matrix
from chainwalk.core.states import State, States
from chainwalk.core.text_tables import html_table
from chainwalk.core.weights import arcs_from_edges
from chainwalk.core.wording import counted, printable

Derived = TypeVar("Derived")

_MOST_STATES_SHOWN = 15


class Chain:
    """A Markov chain, which is to say a weighted directed graph. It is immutable.

    Build one with `from_edges`, `from_adjacency`, `from_matrix`, `as_chain` or `read`.

    Examples
    --------
    >>> from chainwalk import Chain
    >>> chain = Chain.from_edges([("a", "b", 3), ("a", "c", 1), ("b", "a", 1)])
    >>> chain
    <Chain: 3 states, 3 arcs>
    >>> chain.matrix.toarray()
    array([[0.  , 0.75, 0.25],
           [1.  , 0.  , 0.  ],
           [0.  , 0.  , 1.  ]])
    >>> chain.dead_ends
    ['c']
    """

    __slots__ = ("_arcs", "_derived", "_notes", "_states")

    def __init__(self, states: States, arcs: Arcs | None = None, notes: Iterable[str] = ()) -> None:
        if not isinstance(arcs, Arcs):
            raise InputError("build a Chain with Chain.from_edges, from_matrix or from_adjacency")
        if len(states) == 0:
            raise InputError("a chain needs at least one state, and this graph has none")
        self._states = states
        self._arcs = arcs
        self._notes = tuple(notes)
        self._derived: dict[object, Any] = {}

    @classmethod
    def from_edges(
        cls, edges: Any, *, states: Iterable[State] | None = None, directed: bool = True
    ) -> Chain:
        """The chain of a list of edges. Repeated edges add up, and a zero weight is no edge.

        Parameters
        ----------
        edges
            Rows ``(source, target)`` or ``(source, target, weight)``, an array of such rows, or
            a pandas or polars data frame, whose columns are recognised as a file's are.
        states
            All the states, in order, including any that no edge touches. By default integer
            labels ascend, and others come in order of first appearance.
        directed
            If false, an edge is an arc each way and a self-loop is one arc. Without weights,
            ``(a, b)`` and ``(b, a)`` are then one edge.
        """
        ends, weights = split_edges(edges)
        if states is not None:
            ends = ends.within(States.of(states))
        arcs = arcs_from_edges(*ends, weights, directed=directed, mirrors_merge=weights is None)
        return cls(ends.states, arcs)

    @classmethod
    def from_adjacency(cls, A: Any, *, states: Iterable[State] | None = None) -> Chain:
        """The chain in which ``A[i, j]`` weighs the arc from i to j.

        `A` is dense, sparse, or a data frame, whose columns are matched to its rows by label.
        """
        return cls(*split_matrix(A, states))

    @classmethod
    def from_matrix(
        cls,
        P: Any,
        *,
        states: Iterable[State] | None = None,
        columns: bool = False,
        normalize: bool = False,
    ) -> Chain:
        """The chain in which ``P[i, j]`` is the probability of a step from i to j.

        Parameters
        ----------
        P
            As for `from_adjacency`, with rows that sum to 1 within 1e-6.
        states
            The label of each row; by default a data frame's own labels, or else 0 to n − 1.
        columns
            If true, ``P[j, i]`` is that probability, and the columns sum to 1.
        normalize
            If true, accept any sums and divide by them.
        """
        labels, arcs = split_matrix(P, states, transpose=columns)
        if not normalize and (fault := describe_unstochastic(labels, arcs, transposed=columns)):
            raise InputError(fault)
        return cls(labels, arcs)

    @property
    def states(self) -> States:
        """The labels, in the order of the rows of `matrix` and of every result's values."""
        return self._states

    @property
    def n_states(self) -> int:
        """The number of states."""
        return len(self._states)

    @property
    def weights(self) -> scipy.sparse.csr_array[np.float64]:
        """The adjacency matrix A, read-only."""
        return self._arcs.read_only().to_sparse()

    @property
    def matrix(self) -> scipy.sparse.csr_array[np.float64]:
        """The transition matrix Π, read-only: each row of A over its sum. A dead end stays put."""
        return transitions_of(self).read_only().to_sparse()

    @property
    def dead_ends(self) -> States:
        """The states that no arc leaves."""
        return self._states.take(is_dead_end(self))

    @property
    def notes(self) -> tuple[str, ...]:
        """What the reader of a file found and assumed."""
        return self._notes

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Chain):
            return NotImplemented
        return self._states == other._states and self._arcs.equals(other._arcs)

    def __hash__(self) -> int:
        return hash((self.n_states, len(self._arcs.targets)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Chain, (self._states, self._arcs, self._notes)

    def __repr__(self) -> str:
        n_arcs = len(self._arcs.targets)
        return f"<Chain: {counted(self.n_states, 'state')}, {counted(n_arcs, 'arc')}>"

    def _repr_html_(self) -> str | None:
        """A notebook shows a small chain as its transition matrix."""
        if self.n_states > _MOST_STATES_SHOWN:
            return None
        chances = [[chance or None for chance in row] for row in self.matrix.T.toarray().tolist()]
        columns = {
            f"→ {printable(state)}{' ' * at}": chances[at] for at, state in enumerate(self.states)
        }
        return html_table(repr(self)[1:-1], {"state": list(self.states), **columns})


def arcs_of(chain: Chain) -> Arcs:
    """The chain's own arrays, for kernels. They must not be changed."""
    return chain._arcs


def once_per_chain(derive: Callable[[Chain], Derived]) -> Callable[[Chain], Derived]:
    """Keep what a function derives from a chain for as long as that chain lives."""

    @functools.wraps(derive)
    def remembered(chain: Chain) -> Derived:
        if derive not in chain._derived:
            chain._derived[derive] = derive(chain)
        return cast(Derived, chain._derived[derive])

    return remembered


@once_per_chain
def is_dead_end(chain: Chain) -> Flags:
    return np.equal(arcs_of(chain).out_degrees(), 0)


@once_per_chain
def is_unweighted(chain: Chain) -> bool:
    """Whether every state chooses uniformly among its arcs."""
    return rows_are_uniform(arcs_of(chain).offsets, arcs_of(chain).weights)


@once_per_chain
def probabilities_of(chain: Chain) -> Floats:
    """The probability of each arc."""
    arcs = arcs_of(chain)
    probabilities = np.empty_like(arcs.weights)
    normalize_rows(arcs.offsets, arcs.weights, probabilities)
    return probabilities


def moves_of(chain: Chain) -> Arcs:
    """The chain's own arcs with their probabilities. Unlike in Π, a dead end has none."""
    return arcs_of(chain)._replace(weights=probabilities_of(chain))


@once_per_chain
def transitions_of(chain: Chain) -> Arcs:
    """The arcs of Π: the chain's own with their probabilities, and a loop on each dead end."""
    offsets, targets, _ = arcs_of(chain)
    dead_ends = np.flatnonzero(is_dead_end(chain))
    if len(dead_ends) == 0:
        return moves_of(chain)
    loops_before = np.searchsorted(dead_ends, np.arange(len(offsets))).astype(np.uint32)
    places = offsets[dead_ends].astype(np.intp)
    return Arcs(
        offsets + loops_before,
        np.insert(targets, places, dead_ends),
        np.insert(probabilities_of(chain), places, 1.0),
    )
