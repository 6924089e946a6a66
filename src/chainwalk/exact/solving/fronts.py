"""Eliminate a graph as a series of dense tables: one for a core, or many for a dissected mesh.

Each table gathers its pivots' arcs and what earlier tables left (Duff and Reid's multifrontal
method). It is tried in floats, and done again in wide numbers if those could have underflowed.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chainwalk.core.arrays import Floats, Indices
from chainwalk.core.compiling import inlined, kernel, signed
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.dense import SMALLEST_SAFE, factor_in_floats, factor_in_wide_numbers
from chainwalk.exact.solving.dissection import Front
from chainwalk.exact.solving.rounds import Links, Remainder, Step
from chainwalk.exact.solving.wide import ZERO, Wides, make, over, plus, times, to_float

Table = NDArray[Any]  # Of floats, whose imaginary parts read as 0, or of wide numbers.

_NO_FLOATS, _NO_WIDES = np.empty((0, 0)), np.empty((0, 0), np.complex128)


class _Leftover(NamedTuple):
    """A table whose last rows and columns are the arcs that it made among `members`."""

    table: Table
    members: Indices


def eliminate_fronts(graph: Remainder, fronts: Sequence[Front]) -> Step:
    n, n_links = len(graph.states), sum(front.n_links for front in fronts)
    outward, inward = _room_for(n, n_links), _room_for(n, n_links)
    step = Step(np.empty(n, np.uint32), np.empty(n, np.complex128), outward, inward)
    tables, done = _Tables(graph), 0
    leftovers: list[_Leftover] = []
    for members, n_pivots, n_parts in fronts:
        table, pivots = tables.factor(members, n_pivots, [leftovers.pop() for _ in range(n_parts)])
        _list_links(table, pivots, graph.states[members], tables.scales[members], step, done)
        leftovers.append(_Leftover(table, members[n_pivots:]))
        done += n_pivots
    return step._replace(outward=_trimmed(outward), inward=_trimmed(inward))


def eliminate_whole(core: Remainder) -> Step:
    members = np.arange(len(core.states), dtype=np.uint32)
    return eliminate_fronts(core, [Front(members, len(members))])


def _room_for(n_pivots: int, n_links: int) -> Links:
    offsets = np.zeros(n_pivots + 1, np.uint32)
    return Links(offsets, np.empty(n_links, np.uint32), np.empty(n_links, np.complex128))


def _trimmed(links: Links) -> Links:
    used = links.offsets[-1]
    return Links(links.offsets, links.states[:used], links.ratios[:used])


class _Tables:
    """Every row is divided by its sum in the whole graph, which `scales` holds."""

    def __init__(self, graph: Remainder) -> None:
        self.scales = _row_totals(graph.offsets, graph.weights, graph.exits)
        self._rows = graph.offsets, graph.targets, graph.weights, graph.exits, self.scales
        self._places = np.zeros(len(graph.states), np.uint32)

    def factor(
        self, members: Indices, n_pivots: int, leftovers: list[_Leftover]
    ) -> tuple[Table, Wides]:
        """The table after elimination, and its pivots."""
        shape, front = (len(members), len(members) + 1), (members, n_pivots, self._places)
        table: Table = np.zeros(shape)
        are_floats = all(left.table.dtype == table.dtype for left in leftovers)
        if are_floats and _fill(*self._rows, *front, table, _NO_WIDES) >= SMALLEST_SAFE:
            for left in leftovers:
                _add_leftover(*left, self._places, table)
            if (pivots := factor_in_floats(table, n_pivots)) is not None:
                return table, pivots
        _fill(*self._rows, *front, _NO_FLOATS, table := wide.zeros(shape))
        for left in leftovers:
            self._add_in_wide_numbers(left, table)
        return table, factor_in_wide_numbers(table, n_pivots)

    def _add_in_wide_numbers(self, left: _Leftover, table: Wides) -> None:
        rows, skipped = self._places[left.members], len(left.table) - len(left.members)
        cells = rows[:, None] * table.shape[1] + np.append(rows, len(table))
        values = left.table[skipped:, skipped:].ravel()
        values = values if values.dtype == table.dtype else wide.widen(values)
        wide.add_into(table.ravel(), cells.ravel().astype(np.uint32), values)


@kernel
def _row_totals(offsets: Indices, weights: Wides, exits: Wides) -> Wides:
    totals = exits.copy()
    for row in range(len(totals)):
        total = totals[row]
        for arc in range(offsets[row], offsets[row + 1]):
            total = plus(total, weights[arc])
        totals[row] = total
    return totals


@inlined
def _put(floats: Floats, wides: Wides, row: int, column: int, value: complex) -> float:
    if len(wides):
        wides[row, column] = value
        return 1.0
    floats[row, column] = to_float(value)
    return float(floats[row, column])


@kernel
def _fill(
    offsets: Indices,
    targets: Indices,
    weights: Wides,
    exits: Wides,
    scales: Wides,
    members: Indices,
    n_pivots: int,
    places: Indices,
    floats: Floats,
    wides: Wides,
) -> float:
    """Write the arcs to and from pivots in the table that is not empty. Returns the least float."""
    size, least = len(members), 1.0
    for row in range(size):
        places[members[row]] = row
    for row in range(size):
        state = members[row]
        scale, columns = scales[state], size if row < n_pivots else n_pivots
        for arc in range(offsets[state], offsets[state + 1]):
            column = places[targets[arc]]
            if column < columns and members[column] == targets[arc]:
                least = min(least, _put(floats, wides, row, column, over(weights[arc], scale)))
        if row < n_pivots and exits[state] != ZERO:
            least = min(least, _put(floats, wides, row, size, over(exits[state], scale)))
    return least


@kernel
def _add_leftover(left: Floats, members: Indices, places: Indices, table: Floats) -> None:
    skipped, columns = len(left) - len(members), places[members]
    for row in range(len(members)):
        values, totals = left[skipped + row][skipped:], table[columns[row]]
        for at in range(len(members)):
            totals[columns[at]] += values[at]
        totals[-1] += values[-1]


@kernel
def _list_links(
    table: Table, pivots: Wides, states: Indices, scales: Wides, step: Step, done: int
) -> None:
    """Append to a step that has `done` pivots so far."""
    outward, inward = step.outward, step.inward
    n_out, n_in = signed(outward.offsets[done]), signed(inward.offsets[done])
    for pivot in range(len(pivots)):
        total = times(pivots[pivot], scales[pivot])
        for other in range(pivot + 1, len(table)):
            sent, received = table[pivot, other], table[other, pivot]
            if sent.real != 0:
                outward.states[n_out] = states[other]
                outward.ratios[n_out] = make(sent.real, sent.imag)
                n_out += 1
            if received.real != 0:
                weight = times(make(received.real, received.imag), scales[other])
                inward.states[n_in], inward.ratios[n_in] = states[other], over(weight, total)
                n_in += 1
        step.states[done], step.pivots[done] = states[pivot], total
        done += 1
        outward.offsets[done], inward.offsets[done] = n_out, n_in
