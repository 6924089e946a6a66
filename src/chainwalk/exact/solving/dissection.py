"""Order a mesh for elimination by nested dissection (George, 1973).

On a lattice, sparse rounds fill in until they crawl. But a thin layer of states cuts a lattice in
two, and each half again. Eliminating both halves before their cut keeps all the work in small
dense tables. A cut is one level of a breadth-first search from a far corner.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from chainwalk.core.arrays import Indices, Integers
from chainwalk.core.compiling import kernel
from chainwalk.exact.solving.rounds import Remainder

_LEAF = 64
_LEAST_SHARE = 0.35  # Of a part, on each side of its cut or within it.
_UNSEEN, _LISTED = -1, -2


class Front(NamedTuple):
    """The states of one dense table: `n_pivots` to eliminate, then those that they will touch.

    It takes over what its `n_parts` parts left, which are the latest not yet taken over.
    """

    members: Indices
    n_pivots: int
    n_parts: int = 0

    @property
    def n_links(self) -> int:
        return self.n_pivots * (2 * len(self.members) - self.n_pivots - 1) // 2

    @property
    def work(self) -> int:
        return (len(self.members) ** 3 - (len(self.members) - self.n_pivots) ** 3) // 3


def dissect(graph: Remainder, most_work: float, most_links: float) -> list[Front] | None:
    """Fronts in the order of their elimination, or None if the graph has no thin cuts."""
    n = len(graph.states)
    states, depths = np.arange(n, dtype=np.uint32), np.zeros(n, np.int32)
    # An expander gives itself away in a few levels, before its arcs are copied both ways.
    if not _search(graph.offsets, graph.targets, states, depths, int(4 * most_work ** (1 / 3))):
        return None
    arrays = graph.targets.view(np.int32), graph.offsets.view(np.int32)
    pattern = scipy.sparse.csr_array((np.ones(len(graph.targets), bool), *arrays), shape=(n, n))
    pattern = pattern + pattern.T
    offsets, targets = pattern.indptr.astype(np.uint32), pattern.indices.astype(np.uint32)
    fronts = []
    for front in _cut(offsets, targets, states, depths):
        most_work, most_links = most_work - front.work, most_links - front.n_links
        if most_work < 0 or most_links < 0:
            return None
        fronts.append(front)
    return fronts[::-1]


def _cut(offsets: Indices, targets: Indices, states: Indices, depths: Integers) -> Iterator[Front]:
    """The front of these states' cut, then those of the two parts."""
    border = _border(offsets, targets, states, depths)
    if len(states) <= _LEAF:
        yield Front(np.concatenate([states, border]), len(states))
        return
    for _ in range(2):  # The first search only finds a far corner.
        _search(offsets, targets, states, depths, len(states))
    widths = np.bincount(depths[states])
    ends = widths.cumsum()
    low, high = ends.searchsorted([_LEAST_SHARE * len(states), (1 - _LEAST_SHARE) * len(states)])
    levels = slice(low, high + 1)
    level = (
        low + ((widths[levels] + 1) / (ends[levels] * (len(states) + 1 - ends[levels]))).argmin()
    )
    first, last = ends[level] - widths[level], ends[level]
    parts = [part for part in (states[:first], states[last:]) if len(part)]
    yield Front(np.concatenate([states[first:last], border]), int(last - first), len(parts))
    for part in parts:
        yield from _cut(offsets, targets, part, depths)


@kernel
def _search(
    offsets: Indices, targets: Indices, states: Indices, depths: Integers, most: int
) -> bool:
    """Sort states by depth from the last of them. False if more than `most` wait at once.

    An empty level lies between pieces that no arc joins.
    """
    queue, head, tail, depth = np.empty_like(states), 0, 0, -2
    for state in states:
        depths[state] = _UNSEEN
    for root in states[::-1]:
        if depths[root] == _UNSEEN:
            depths[root], queue[tail] = depth + 2, root
            tail += 1
        while head < tail:
            if tail - head > most:
                return False
            state = queue[head]
            head, depth = head + 1, depths[state]
            for arc in range(offsets[state], offsets[state + 1]):
                if depths[targets[arc]] == _UNSEEN:
                    depths[targets[arc]], queue[tail] = depth + 1, targets[arc]
                    tail += 1
    for at in range(len(states)):
        states[at] = queue[at]
    return True


@kernel
def _border(offsets: Indices, targets: Indices, states: Indices, depths: Integers) -> Indices:
    """The neighbours of these states that are not among them."""
    n_arcs = 0
    for state in states:
        depths[state] = _LISTED
        n_arcs += offsets[state + 1] - offsets[state]
    border, count = np.empty(np.int64(n_arcs), np.uint32), 0
    for state in states:
        for arc in range(offsets[state], offsets[state + 1]):
            if depths[targets[arc]] != _LISTED:
                depths[targets[arc]], border[count] = _LISTED, targets[arc]
                count += 1
    for group in (states, border[:count]):
        for state in group:
            depths[state] = 0
    return border[:count]
