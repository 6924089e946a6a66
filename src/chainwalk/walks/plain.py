"""The kernel of plain walks. It takes 64 walkers in turn, so that their cache misses overlap."""

import numpy as np

from chainwalk.core.arrays import Flags, Floats, Indices
from chainwalk.core.compiling import inlined, kernel, prefetch, signed, unsigned
from chainwalk.core.streams import STRIDE, Counters, random_bits
from chainwalk.walks.stepping import (
    LANES,
    STOPPED,
    Paths,
    leave_dead_end,
    pick,
    prefetch_slot,
    word_of,
)

_NONE, _NO_SLOT = np.uint64(0), np.uint64(2**64 - 1)
_TILE = 16  # Steps that are written together, since they share a cache line.


@inlined
def _write_tile(recent: Paths, steps: int, lanes: int, paths: Paths, first: int, end: int) -> None:
    for lane in range(lanes):
        for step in range(unsigned(steps)):
            paths[unsigned(first) + lane, unsigned(end - steps) + step] = recent[step, lane]


@kernel
def advance_plain(
    offsets: Indices,
    slots: Indices,
    weighted: bool,
    positions: Paths,
    counters: Counters,
    was_at_dead_end: Flags,
    rule: int,
    support: Indices,
    cumulative: Floats,
    paths: Paths,
    column: int,
    steps: int,
) -> None:
    slot_of, coin_of = np.empty(LANES, np.uint64), np.empty(LANES, np.uint32)
    # Private copies, so that threads share no cache line.
    here, counter_of = np.empty(LANES, np.int32), np.empty(LANES, np.uint64)
    bits_of, n_states = np.empty(LANES, np.uint64), len(offsets) - 1
    recent = np.empty((_TILE, LANES), np.int32)
    for first in range(0, len(positions), LANES):
        lanes = unsigned(min(LANES, len(positions) - first))
        for lane in range(lanes):
            here[lane] = positions[first + signed(lane)]
            counter_of[lane] = counters[first + signed(lane)]
        for step in range(steps):
            for lane in range(lanes):
                counter_of[lane] += STRIDE
                bits_of[lane] = random_bits(counter_of[lane])
            for lane in range(lanes):
                state, bits = np.uint32(here[lane]), bits_of[lane]
                degree = offsets[state + 1] - offsets[state] if here[lane] != STOPPED else _NONE
                if degree > 0:
                    slot_of[lane], coin_of[lane] = pick(offsets[state], np.uint32(degree), bits)
                    prefetch_slot(slots, weighted, slot_of[lane])
                    continue
                slot_of[lane] = _NO_SLOT
                if here[lane] != STOPPED:
                    was_at_dead_end[first + signed(lane)] = True
                    here[lane] = leave_dead_end(
                        rule, signed(state), support, cumulative, n_states, bits
                    )
            for lane in range(lanes):
                if slot_of[lane] != _NO_SLOT:
                    here[lane] = slots[word_of(slots, weighted, slot_of[lane], coin_of[lane])]
                    prefetch(offsets, here[lane])
                recent[step % _TILE, lane] = here[lane]
            if len(paths) and ((step + 1) % _TILE == 0 or step + 1 == steps):
                _write_tile(recent, step % _TILE + 1, lanes, paths, first, column + step + 1)
        for lane in range(lanes):
            positions[first + signed(lane)] = here[lane]
            counters[first + signed(lane)] = counter_of[lane]
