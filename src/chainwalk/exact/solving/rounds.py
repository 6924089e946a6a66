"""Eliminate a set of mutually unlinked states from a sparse graph, without subtracting.

To remove a state k, send each arc i → k on to k's targets in proportion to their weights.
Self-loops are dropped, and the pivot is the sum of the arcs that leave k. That sum is never
formed as 1 − P[k, k], so every number keeps its relative accuracy (Grassmann, Taksar and Heyman).
"""

from typing import NamedTuple

import numpy as np

from chainwalk.core.arcs import Arcs, tally
from chainwalk.core.arrays import Flags, Indices, Integers, offsets_of
from chainwalk.core.compiling import inlined, kernel, signed, unsigned
from chainwalk.exact.solving.wide import ZERO, Wides, make, over, plus, times
from chainwalk.structure.components import group_by

# States up to this quantile of in-degree × out-degree may be pivots in a round.
_CANDIDATE_SHARE = 0.25


class Remainder(NamedTuple):
    """The states still to eliminate, the arcs among them, and the weight that leaves them.

    `targets` are positions in `states`, in any order.
    """

    states: Indices
    offsets: Indices
    targets: Indices
    weights: Wides
    exits: Wides


class Links(NamedTuple):
    """For each pivot, a list of states with a ratio for each."""

    offsets: Indices
    states: Indices
    ratios: Wides


class Step(NamedTuple):
    """Eliminated states with their pivots, and their arcs then, each divided by the pivot."""

    states: Indices
    pivots: Wides
    outward: Links
    inward: Links


def new_links(sizes: Indices) -> Links:
    offsets = offsets_of(sizes)
    return Links(offsets, np.empty(offsets[-1], np.uint32), np.empty(offsets[-1], np.complex128))


def _new_remainder(states: Indices, most_arcs: int) -> Remainder:
    arcs = np.empty(most_arcs, np.uint32), np.empty(most_arcs, np.complex128)
    offsets, exits = np.zeros(len(states) + 1, np.uint32), np.empty(len(states), np.complex128)
    return Remainder(states, offsets, *arcs, exits)


def _trimmed(graph: Remainder) -> Remainder:
    used = graph.offsets[-1]
    return graph._replace(targets=graph.targets[:used], weights=graph.weights[:used])


def remainder_of(arcs: Arcs, component_of: Indices, states: Indices, scratch: Indices) -> Remainder:
    """Whole components, for which an arc to any other component is an exit."""
    scratch[states] = np.arange(len(states))
    graph = _new_remainder(states, int((arcs.offsets[states + 1] - arcs.offsets[states]).sum()))
    _gather(arcs, component_of, scratch, graph)
    return _trimmed(graph)


class Round:
    """A choice of pivots. `work` counts the products that eliminating them takes."""

    def __init__(self, graph: Remainder) -> None:
        self._graph = graph
        self._in_degrees = np.zeros(len(graph.states), np.uint32)
        tally(graph.targets, self._in_degrees)
        self._out_degrees = np.diff(graph.offsets)
        costs = self._in_degrees * self._out_degrees.astype(np.float32)
        grades = (4 * np.log2(costs + 1)).astype(np.uint32)
        order, ends = group_by(grades, np.bincount(grades))
        candidates = order[: ends[np.searchsorted(ends, _CANDIDATE_SHARE * len(order))]]
        self.is_pivot = np.zeros(len(order), bool)
        most_work = 2 * len(graph.targets) + 2**20
        self.work = _pick_unlinked(graph, candidates, self._in_degrees, most_work, self.is_pivot)

    def eliminate(self) -> tuple[Step, Remainder]:
        graph = self._graph
        pivots, kept = np.flatnonzero(self.is_pivot), np.flatnonzero(~self.is_pivot)
        renumbered = np.empty(len(graph.states), np.uint32)
        renumbered[pivots], renumbered[kept] = np.arange(len(pivots)), np.arange(len(kept))
        links = new_links(self._out_degrees[pivots]), new_links(self._in_degrees[pivots])
        step = Step(graph.states[pivots], np.empty(len(pivots), np.complex128), *links)
        rest = _new_remainder(graph.states[kept], len(graph.targets) + self.work)
        exit_ratios = np.empty_like(step.pivots)
        _normalize_pivots(graph, pivots, renumbered, step, exit_ratios)
        scratch = step.inward.offsets.copy(), np.zeros(len(kept), np.uint32)
        _bypass(graph, self.is_pivot, renumbered, step, exit_ratios, rest, *scratch)
        step.outward.states[:] = rest.states[step.outward.states]
        return step, _trimmed(rest)


@kernel
def _gather(arcs: Arcs, component_of: Indices, position_of: Indices, graph: Remainder) -> None:
    used = 0
    for row in range(len(graph.states)):
        state, leaving = graph.states[row], ZERO
        for arc in range(arcs.offsets[state], arcs.offsets[state + 1]):
            target, weight = arcs.targets[arc], make(arcs.weights[arc], 0.0)
            if component_of[target] != component_of[state]:
                leaving = plus(leaving, weight)
            elif target != state:
                graph.targets[used], graph.weights[used] = position_of[target], weight
                used += 1
        graph.offsets[row + 1], graph.exits[row] = used, leaving


@kernel
def _pick_unlinked(
    graph: Remainder, candidates: Indices, in_degrees: Indices, most_work: int, is_pivot: Flags
) -> int:
    is_target_of_pivot, work = np.zeros(len(is_pivot), np.bool_), 0
    for state in candidates:
        if is_target_of_pivot[state]:
            continue
        first, last = graph.offsets[state], graph.offsets[state + 1]
        for arc in range(first, last):
            if is_pivot[graph.targets[arc]]:
                break
        else:
            is_pivot[state] = True
            for arc in range(first, last):
                is_target_of_pivot[graph.targets[arc]] = True
            work += signed(in_degrees[state]) * signed(last - first)
            if work > most_work:
                break
    return work


@kernel
def _normalize_pivots(
    graph: Remainder, pivots: Integers, renumbered: Indices, step: Step, exit_ratios: Wides
) -> None:
    for number, state in enumerate(pivots):
        first, last = graph.offsets[state], graph.offsets[state + 1]
        total = graph.exits[state]
        for arc in range(first, last):
            total = plus(total, graph.weights[arc])
        step.pivots[number], exit_ratios[number] = total, over(graph.exits[state], total)
        link = signed(step.outward.offsets[number])
        for arc in range(first, last):
            step.outward.states[link] = renumbered[graph.targets[arc]]
            step.outward.ratios[link] = over(graph.weights[arc], total)
            link += 1


@inlined
def _add_arc(
    targets: Indices,
    weights: Wides,
    end_of: Indices,
    row_start: int,
    used: int,
    target: int,
    weight: complex,
) -> int:
    """Add to the row being built. ``end_of[target]`` is just past the last arc to that target."""
    if end_of[target] > row_start:
        arc = unsigned(end_of[target] - 1)
        weights[arc] = plus(weights[arc], weight)
        return used
    targets[unsigned(used)], weights[unsigned(used)], end_of[target] = target, weight, used + 1
    return used + 1


@kernel
def _bypass(
    graph: Remainder,
    is_pivot: Flags,
    renumbered: Indices,
    step: Step,
    exit_ratios: Wides,
    rest: Remainder,
    next_inward: Indices,
    end_of: Indices,
) -> None:
    outward, inward, targets, weights = step.outward, step.inward, rest.targets, rest.weights
    used = signed(0)
    for state in range(len(is_pivot)):
        if is_pivot[state]:
            continue
        row, start, leaving = renumbered[state], used, graph.exits[state]
        for arc in range(graph.offsets[state], graph.offsets[state + 1]):
            number, weight = renumbered[graph.targets[arc]], graph.weights[arc]
            if not is_pivot[graph.targets[arc]]:
                used = _add_arc(targets, weights, end_of, start, used, number, weight)
                continue
            inward.states[next_inward[number]] = graph.states[state]
            inward.ratios[next_inward[number]] = over(weight, step.pivots[number])
            next_inward[number] += 1
            if exit_ratios[number].real != 0:
                leaving = plus(leaving, times(weight, exit_ratios[number]))
            for link in range(outward.offsets[number], outward.offsets[number + 1]):
                target = outward.states[link]
                if target != row:
                    onward = times(weight, outward.ratios[link])
                    used = _add_arc(targets, weights, end_of, start, used, target, onward)
        rest.offsets[row + 1], rest.exits[row] = used, leaving
