"""One long walk on a large graph.

A lone walker has no other walker's work to hide a cache miss behind. So each state holds a short
walk from it, made ahead by many walkers at once, and the lone walker follows these end to end.
Each is used once and then replaced, so the law is exactly that of a plain walk.
"""

import numpy as np

from chainwalk.core.arrays import Indices
from chainwalk.core.compiling import kernel, prefetch, signed
from chainwalk.core.streams import STRIDE, Counters, random_bits
from chainwalk.walks.plain import advance_plain
from chainwalk.walks.stepping import LANES, Paths, StepTable, pick, word_of

LEAP = 8
_SPENT = -1


class Leaps:
    """`ahead` has a walk of `LEAP` steps from each state, on a graph with no dead end."""

    def __init__(self, table: StepTable, ahead: Paths, counters: Counters) -> None:
        # The states whose walks are spent; the present leap; and how much of each there is.
        self._work = np.zeros(LANES, np.int32), np.zeros(LEAP, np.int32), np.zeros(2, np.int32)
        self._given = (*table, ahead, counters[:LANES].copy())

    def advance(self, position: Paths, counter: Counters, path: Paths, steps: int) -> None:
        """The states reached go into `path`, unless it is empty."""
        _leap(*self._given, *self._work, position, counter, path, steps)


@kernel
def _leap(
    offsets: Indices,
    slots: Indices,
    weighted: bool,
    ahead: Paths,
    counters: Counters,
    spent: Paths,
    leap: Paths,
    sizes: Paths,
    position: Paths,
    counter: Counters,
    path: Paths,
    steps: int,
) -> None:
    ends, fresh = np.empty(LANES, np.int32), np.empty((LANES, LEAP), np.int32)
    no_rule = np.empty(LANES, np.bool_), signed(0), np.empty(0, np.uint32), np.empty(0)
    state, n_spent, left = signed(position[0]), signed(sizes[0]), signed(sizes[1])
    for step in range(steps):
        if left == 0 and ahead[state, 0] != _SPENT:
            for at in range(LEAP):
                leap[at] = ahead[state, at]
            prefetch(ahead, signed(leap[LEAP - 1]) * LEAP)
            ahead[state, 0], spent[n_spent], n_spent, left = _SPENT, state, n_spent + 1, LEAP
        if left:
            state, left = signed(leap[LEAP - left]), left - 1
        else:
            counter[0] += STRIDE
            degree = offsets[state + 1] - offsets[state]
            slot, coin = pick(offsets[state], degree, random_bits(counter[0]))
            state = signed(slots[word_of(slots, weighted, slot, coin)])
        if len(path):
            path[step] = state
        if n_spent == LANES:
            for lane in range(LANES):
                ends[lane] = spent[lane]
            span = signed(0), signed(LEAP)
            advance_plain(offsets, slots, weighted, ends, counters, *no_rule, fresh, *span)
            for lane in range(LANES):
                for at in range(LEAP):
                    ahead[spent[lane], at] = fresh[lane, at]
            n_spent = 0
    position[0], sizes[0], sizes[1] = state, n_spent, left
