"""One step of a walk: the table that it reads, and the two halves in which kernels take it.

A step picks a slot of the walker's row uniformly, then lands on that slot's target. With
weights, each slot is an entry of an alias table, and holds a second target and the odds of
taking it. Kernels prefetch between the halves, since a walk is bound by memory latency.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chainwalk.core.arrays import Floats, Indices
from chainwalk.core.chain import Chain, arcs_of, is_unweighted, once_per_chain, probabilities_of
from chainwalk.core.checks import one_of
from chainwalk.core.compiling import inlined, kernel, multiply_in_full, prefetch, signed
from chainwalk.core.streams import uniform
from chainwalk.core.threads import Crew

DeadEndRule = Literal["stay", "stop", "restart"]
Paths = NDArray[np.int32]

STOPPED = -1
_STAY, _STOP, _RESTART = range(3)
# How many walkers a kernel advances in turn, so that their cache misses overlap.
LANES = 64

_ALIAS_WORDS = 3  # The slot's own target, its alias, and the threshold between them.
_HALF = np.uint64(32)


class StepTable(NamedTuple):
    offsets: Indices
    slots: Indices
    weighted: bool


@once_per_chain
def step_table_of(chain: Chain) -> StepTable:
    arcs = arcs_of(chain)
    if is_unweighted(chain):
        return StepTable(arcs.offsets, arcs.targets, False)
    probabilities = probabilities_of(chain)
    slots = np.empty(_ALIAS_WORDS * len(arcs.targets), np.uint32)

    def fill(rows: slice) -> None:
        offsets = arcs.offsets[rows.start : rows.stop + 1]
        longest = int(np.diff(offsets).max(initial=0))
        load, (light, heavy) = np.empty(longest), np.empty((2, longest + 1), np.uint32)
        _fill_alias_slots(offsets, arcs.targets, probabilities, slots, load, light, heavy)

    with Crew() as crew:
        crew.run(fill, arcs.row_spans(2**19))
    return StepTable(arcs.offsets, slots, True)


@inlined
def pick(first: np.uint32, degree: np.uint32, bits: np.uint64) -> tuple[np.uint64, np.uint32]:
    """A uniform slot of a row, and 32 further random bits: the two top parts of bits × degree."""
    high, low = multiply_in_full(bits, np.uint64(degree))
    return np.uint64(first) + high, np.uint32(low >> _HALF)


@inlined
def prefetch_slot(slots: Indices, weighted: bool, slot: np.uint64) -> None:
    if weighted:
        prefetch(slots, slot * np.uint64(_ALIAS_WORDS))
        prefetch(slots, slot * np.uint64(_ALIAS_WORDS) + np.uint64(2))
    else:
        prefetch(slots, slot)


@inlined
def word_of(slots: Indices, weighted: bool, slot: np.uint64, coin: np.uint32) -> np.uint64:
    """Where in `slots` the state stands that a slot and a coin lead to."""
    if not weighted:
        return slot
    word = slot * np.uint64(_ALIAS_WORDS)
    return word + np.uint64(coin >= slots[word + np.uint64(2)])


@inlined
def draw_start(support: Indices, cumulative: Floats, n_states: int, bits: np.uint64) -> int:
    if len(support) == 0:
        return signed(pick(np.uint32(0), np.uint32(n_states), bits)[0])
    low, high, point = 0, len(support) - 1, uniform(bits) * cumulative[-1]
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if point < cumulative[middle] else (middle + 1, high)
    return signed(support[low])


@inlined
def leave_dead_end(
    rule: int, state: int, support: Indices, cumulative: Floats, n_states: int, bits: np.uint64
) -> int:
    if rule == _RESTART:
        return draw_start(support, cumulative, n_states, bits)
    return signed(STOPPED) if rule == _STOP else signed(state)


def rule_number(at_dead_end: str) -> int:
    return one_of("at_dead_end", at_dead_end, DeadEndRule)


@kernel
def _fill_alias_slots(
    offsets: Indices,
    targets: Indices,
    probabilities: Floats,
    slots: Indices,
    load: Floats,
    light: Indices,
    heavy: Indices,
) -> None:
    """Vose's method: top up each slot that is under its even share from one that is over."""
    for row in range(len(offsets) - 1):
        first, degree = signed(offsets[row]), signed(offsets[row + 1] - offsets[row])
        n_light = n_heavy = 0
        for slot in range(degree):
            word = _ALIAS_WORDS * (first + slot)
            slots[word] = slots[word + 1] = targets[first + slot]
            slots[word + 2] = 0
            load[slot] = probabilities[first + slot] * degree
            # Writing to both stacks spares a branch that cannot be predicted.
            light[n_light] = heavy[n_heavy] = slot
            n_light += load[slot] < 1
            n_heavy += load[slot] >= 1
        while n_light > 0 and n_heavy > 0:
            short, donor = light[n_light - 1], heavy[n_heavy - 1]
            word = _ALIAS_WORDS * (first + short)
            slots[word + 1] = targets[first + donor]
            slots[word + 2] = np.uint32(load[short] * 2.0**32)
            load[donor] = load[donor] + load[short] - 1
            light[n_light - 1] = donor
            n_light -= load[donor] >= 1
            n_heavy -= load[donor] < 1
