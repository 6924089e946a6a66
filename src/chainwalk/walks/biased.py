"""Walks that restart, or that remember their last state: non-backtracking and node2vec.

Having come from t, a walker weighs its arc to x by 1/p if x is t, by 1 if t has an arc to x, and
by 1/q otherwise. It proposes a plain step and accepts in proportion, so no table is kept for
pairs of arcs. After many rejections it draws from the whole row instead, which has the same law.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chainwalk.core.arcs import Arcs, find_arc
from chainwalk.core.arrays import Flags, Floats, Indices
from chainwalk.core.checks import fraction
from chainwalk.core.compiling import inlined, kernel, prefetch, signed
from chainwalk.core.errors import InputError
from chainwalk.core.streams import STRIDE, random_bits, uniform
from chainwalk.walks.stepping import (
    LANES,
    STOPPED,
    Paths,
    draw_start,
    leave_dead_end,
    pick,
    prefetch_slot,
    word_of,
)

NOWHERE = -1
_MOST_REJECTIONS = 24


class Bias(NamedTuple):
    """The chance of a restart, and the odds of stepping back, nearby and away; the largest is 1."""

    restart: float = 0.0
    back: float = 1.0
    nearby: float = 1.0
    away: float = 1.0

    @classmethod
    def of(cls, restart: float, non_backtracking: bool, p: float, q: float) -> "Bias":
        for name, value in (("p", p), ("q", q)):
            if not (isinstance(value, int | float | np.number) and 1e-100 < value < 1e100):
                raise InputError(f"{name} must be a positive number, not {value!r}")
        odds = 0.0 if non_backtracking else 1 / float(p), 1.0, 1 / float(q)
        return cls(fraction("restart", restart), *(each / max(odds) for each in odds))


@inlined
def _odds(arcs: Arcs, bias: Bias, before: int, target: int) -> float:
    if target == before:
        return bias.back
    return bias.nearby if find_arc(arcs, before, target) >= 0 else bias.away


@inlined
def _accepts(arcs: Arcs, bias: Bias, before: int, target: int, point: float) -> bool:
    if before == NOWHERE:
        return True
    if target != before:  # Often the point settles it without a search of the earlier row.
        if point < min(bias.nearby, bias.away):
            return True
        if point >= max(bias.nearby, bias.away):
            return False
    return point < _odds(arcs, bias, before, target)


@inlined
def _draw_from_row(arcs: Arcs, bias: Bias, before: int, state: int, point: float) -> int:
    """If going back is barred and is the only way, the walker goes back."""
    total, chosen = 0.0, before
    for arc in range(arcs.offsets[state], arcs.offsets[state + 1]):
        total += arcs.weights[arc] * _odds(arcs, bias, before, signed(arcs.targets[arc]))
    remaining = point * total
    for arc in range(arcs.offsets[state], arcs.offsets[state + 1]):
        weight = arcs.weights[arc] * _odds(arcs, bias, before, signed(arcs.targets[arc]))
        if weight > 0 and remaining >= 0:
            chosen = signed(arcs.targets[arc])
        remaining -= weight
    return chosen


@kernel
def advance_biased(
    arcs: Arcs,
    slots: Indices,
    weighted: bool,
    bias: Bias,
    previous: Paths,
    positions: Paths,
    counters: NDArray[np.uint64],
    was_at_dead_end: Flags,
    rule: int,
    support: Indices,
    cumulative: Floats,
    paths: Paths,
    column: int,
    steps: int,
) -> None:
    """`arcs` holds probabilities. Each walker goes at its own pace, as its proposals fare."""
    slot_of, coin_of = np.empty(LANES, np.uint64), np.empty(LANES, np.uint32)
    taken, rejections = np.empty(LANES, np.int64), np.empty(LANES, np.int64)
    offsets, n_states = arcs.offsets, len(arcs.offsets) - 1
    for first in range(0, len(positions), LANES):
        lanes = unfinished = min(LANES, len(positions) - first)
        for lane in range(lanes):
            taken[lane] = rejections[lane] = 0
        while unfinished:
            for lane in range(lanes):
                state = positions[first + lane]
                if taken[lane] < steps and state != STOPPED:
                    bits = random_bits(counters[first + lane] + STRIDE)
                    degree = offsets[state + 1] - offsets[state]
                    slot_of[lane], coin_of[lane] = pick(offsets[state], degree, bits)
                    prefetch_slot(slots, weighted, slot_of[lane])
            for lane in range(lanes):
                if taken[lane] == steps:
                    continue
                walker = first + lane
                state, before = signed(positions[walker]), signed(previous[walker])
                counters[walker] += STRIDE + STRIDE + STRIDE
                bits = random_bits(counters[walker] - STRIDE)
                target, came_from = state, signed(NOWHERE)
                is_dead_end = state != STOPPED and offsets[state] == offsets[state + 1]
                was_at_dead_end[walker] |= is_dead_end
                may_restart = bias.restart > 0 and rejections[lane] == 0
                if state == STOPPED:
                    pass
                elif may_restart and uniform(random_bits(counters[walker])) < bias.restart:
                    target = draw_start(support, cumulative, n_states, bits)
                elif is_dead_end:
                    target = leave_dead_end(rule, state, support, cumulative, n_states, bits)
                elif rejections[lane] == _MOST_REJECTIONS:
                    target = _draw_from_row(arcs, bias, before, state, uniform(bits))
                    came_from = state
                else:
                    word = word_of(slots, weighted, slot_of[lane], coin_of[lane])
                    target, came_from = signed(slots[word]), state
                    if not _accepts(arcs, bias, before, target, uniform(bits)):
                        rejections[lane] += 1
                        continue
                positions[walker], previous[walker], rejections[lane] = target, came_from, 0
                prefetch(offsets, target)
                if len(paths):
                    paths[walker, column + taken[lane]] = target
                taken[lane] += 1
                unfinished -= taken[lane] == steps
