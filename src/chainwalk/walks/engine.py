"""The walk engine: any number of walkers, advanced together on all cores."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from chainwalk.core.arrays import Flags, Floats, Indices, Integers
from chainwalk.core.chain import Chain, arcs_of, is_dead_end, probabilities_of
from chainwalk.core.checks import require_memory
from chainwalk.core.compiling import kernel, prefetch, signed
from chainwalk.core.distributions import Distribution, as_distribution
from chainwalk.core.streams import STRIDE, open_stream, random_bits
from chainwalk.core.threads import Crew, spans
from chainwalk.walks.biased import NOWHERE, Bias, advance_biased
from chainwalk.walks.stepping import (
    LANES,
    STOPPED,
    DeadEndRule,
    Paths,
    draw_start,
    leave_dead_end,
    pick,
    prefetch_slot,
    rows_ahead_of,
    rule_number,
    step_table_of,
    word_of,
)

Counters = NDArray[np.uint64]

_NO_SLOT = np.uint64(2**64 - 1)
_STEPS_PER_CALL = 2**20
_NO_PATHS = np.empty((0, 0), np.int32)


def cumulative_of(probabilities: Floats) -> tuple[Indices, Floats]:
    """The states of positive probability, and the running total over them."""
    support = np.flatnonzero(probabilities).astype(np.uint32)
    return support, np.cumsum(probabilities[support])


class Starts:
    """A distribution in the form that kernels draw from. With no arrays it is uniform."""

    def __init__(self, chain: Chain, start: Distribution) -> None:
        self.support, self.cumulative = np.empty(0, np.uint32), np.empty(0)
        if start is None:
            return
        if start in chain.states:  # Spares a pass over every state for each short walk.
            self.support = np.array([chain.states.index(start)], np.uint32)
            self.cumulative = np.ones(1)
            return
        self.support, self.cumulative = cumulative_of(as_distribution(chain.states, start, "start"))


class Walkers:
    """Walkers on a chain, each with its own random stream.

    `numbers` names their streams, so that a large set of walks can be run a part at a time.

    Attributes
    ----------
    positions
        Where each walker is, or `STOPPED`.
    """

    def __init__(
        self,
        chain: Chain,
        starts: Starts,
        numbers: range,
        key: np.uint64,
        at_dead_end: DeadEndRule = "stay",
        bias: Bias | None = None,
    ) -> None:
        count = numbers.stop - numbers.start
        require_memory(32 * count, f"{count:,} walkers", "ask for fewer")
        self._chain, self._starts = chain, starts
        self._rule = rule_number(at_dead_end)
        self._bias = None if bias == Bias() else bias
        self._previous = np.full(count if self._bias else 0, NOWHERE, np.int32)
        self._steps_asked = 0
        self._counters = np.empty(count, np.uint64)
        self._was_at_dead_end = np.zeros(count, bool)
        self.positions = np.empty(count, np.int32)
        drawn_from = starts.support, starts.cumulative, chain.n_states
        _place(key, numbers.start, *drawn_from, self._counters, self.positions)

    def met_dead_end(self) -> Flags:
        """Whether each walker has been at a dead end, where it stands now included."""
        return self._was_at_dead_end | is_dead_end(self._chain)[self.positions]

    def occupancy(self) -> Integers:
        """How many walkers are in each state."""
        return np.bincount(self.positions, minlength=self._chain.n_states)

    def advance(self, steps: int, crew: Crew, paths: Paths | None = None, column: int = 0) -> None:
        """Take `steps` steps, writing the states reached into `paths` from `column` on."""
        table, count = step_table_of(self._chain), len(self.positions)
        group_size = max(LANES, _STEPS_PER_CALL // max(steps, 1))
        if count * steps > _STEPS_PER_CALL:
            group_size = min(group_size, -(-count // crew.size))

        self._steps_asked += steps
        # The table repays its cost on a walk that is long beside the graph, and meets no dead end.
        is_alone = (
            count == 1
            and self._bias is None
            and self._steps_asked > max(len(table.slots) // 8, 2**16)
            and not is_dead_end(self._chain).any()
        )
        arcs = arcs_of(self._chain)
        if self._bias is not None:
            arcs = arcs._replace(weights=probabilities_of(self._chain))
        rows_ahead = rows_ahead_of(self._chain) if is_alone else None

        def advance_group(group: slice) -> None:
            walkers = self.positions[group], self._counters[group], self._was_at_dead_end[group]
            rule = self._rule, self._starts.support, self._starts.cumulative
            size = group.stop - group.start
            for first in range(0, steps, most := max(1, _STEPS_PER_CALL // size)):
                record = _NO_PATHS if paths is None else paths[group]
                stretch = min(most, steps - first)
                if self._bias is not None:
                    law = arcs, table.slots, table.weighted, self._bias, self._previous[group]
                    advance_biased(*law, *walkers, *rule, record, column + first, stretch)
                elif rows_ahead is None:
                    _advance(*table, *walkers, *rule, record, column + first, stretch)
                else:
                    _advance_alone(
                        *table, rows_ahead, *walkers[:2], record, column + first, stretch
                    )
                crew.report(size * stretch)

        crew.run(advance_group, spans(count, group_size))

    def trace(self, steps: int, crew: Crew) -> Paths:
        """Take `steps` steps, and return the paths with the states that they began in."""
        paths = np.empty((len(self.positions), steps + 1), np.int32)
        paths[:, 0] = self.positions
        self.advance(steps, crew, paths, column=1)
        return paths

    def stretches(self, steps: int, crew: Crew) -> Iterator[Paths]:
        """Take `steps` steps, and yield the states reached in blocks of bounded size."""
        most = max(1, 4 * _STEPS_PER_CALL // len(self.positions))
        for first in range(0, steps, most):
            block = np.empty((len(self.positions), min(most, steps - first)), np.int32)
            self.advance(block.shape[1], crew, block)
            yield block


@kernel
def _place(
    key: np.uint64,
    first_number: int,
    support: Indices,
    cumulative: Floats,
    n_states: int,
    counters: Counters,
    positions: Paths,
) -> None:
    for walker in range(len(positions)):
        counters[walker] = open_stream(key, first_number + walker)
        positions[walker] = draw_start(support, cumulative, n_states, random_bits(counters[walker]))


@kernel
def _advance(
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
    here = np.empty(LANES, np.int32)  # A private copy, so that threads share no cache line.
    for first in range(0, len(positions), LANES):
        lanes = min(LANES, len(positions) - first)
        for lane in range(lanes):
            here[lane] = positions[first + lane]
        for step in range(steps):
            elapsed = np.uint64(step + 1) * STRIDE
            for lane in range(lanes):
                slot_of[lane] = _NO_SLOT
                if here[lane] == STOPPED:
                    continue
                state, walker = np.uint32(here[lane]), np.uint64(first + lane)
                bits = random_bits(counters[walker] + elapsed)
                degree = offsets[state + 1] - offsets[state]
                if degree > 0:
                    slot_of[lane], coin_of[lane] = pick(offsets[state], degree, bits)
                    prefetch_slot(slots, weighted, slot_of[lane], 1)
                    continue
                was_at_dead_end[walker] = True
                here[lane] = leave_dead_end(
                    rule, signed(state), support, cumulative, len(offsets) - 1, bits
                )
            for lane in range(lanes):
                if slot_of[lane] != _NO_SLOT:
                    here[lane] = slots[word_of(slots, weighted, slot_of[lane], coin_of[lane])]
                    prefetch(offsets, here[lane])
                if len(paths):
                    paths[np.uint64(first + lane), np.uint64(column + step)] = here[lane]
        for lane in range(lanes):
            positions[first + lane] = here[lane]
            counters[first + lane] += np.uint64(steps) * STRIDE


@kernel
def _advance_alone(
    offsets: Indices,
    slots: Indices,
    weighted: bool,
    rows_ahead: Indices,
    positions: Paths,
    counters: Counters,
    paths: Paths,
    column: int,
    steps: int,
) -> None:
    state, counter = np.uint32(positions[0]), counters[0]
    first, degree = offsets[state], np.uint32(offsets[state + 1] - offsets[state])
    for step in range(steps):
        counter += STRIDE
        slot, coin = pick(first, degree, random_bits(counter))
        prefetch_slot(rows_ahead, weighted, slot, 2)
        word = word_of(slots, weighted, slot, coin)
        state = slots[word]
        first, degree = rows_ahead[word + word], rows_ahead[word + word + np.uint64(1)]
        if len(paths):
            paths[0, column + step] = state
    positions[0], counters[0] = state, counter
