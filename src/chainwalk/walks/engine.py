"""The walk engine: any number of walkers, advanced together on all cores."""

import sys
from collections.abc import Iterator
from copy import copy, deepcopy
from functools import cached_property
from typing import Any

import numpy as np

from chainwalk.core.arrays import Flags, Floats, Indices, Integers
from chainwalk.core.chain import Chain, arcs_of, is_dead_end, moves_of
from chainwalk.core.compiling import kernel
from chainwalk.core.distributions import Distribution, as_distribution
from chainwalk.core.memory import require_memory
from chainwalk.core.streams import Counters, open_stream, random_bits
from chainwalk.core.threads import Crew, Remote, spans
from chainwalk.walks.biased import NOWHERE, Bias, advance_biased
from chainwalk.walks.leaping import LEAP, Leaps
from chainwalk.walks.plain import advance_plain
from chainwalk.walks.stepping import (
    LANES,
    DeadEndRule,
    Paths,
    draw_start,
    rule_number,
    step_table_of,
)

_FEWEST_ARCS_TO_LEAP = 2**20
_STEPS_PER_CALL = 2**20
_OWN_TO_EACH = "positions", "_counters", "_previous", "_was_at_dead_end"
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

    `numbers` names their streams, so that a large set of walks can be run a part at a time,
    with `is_all` false.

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
        is_all: bool = True,
    ) -> None:
        count = numbers.stop - numbers.start
        require_memory(32 * count, f"{count:,} walkers", "ask for fewer")
        self.chain, self._starts, self._key = chain, starts, key
        self._rule = rule_number(at_dead_end)
        self._bias = None if bias == Bias() else bias
        self._previous = np.full(count if self._bias else 0, NOWHERE, np.int32)
        may_leap = (
            numbers == range(1)
            and is_all
            and self._bias is None
            and len(arcs_of(chain).targets) >= _FEWEST_ARCS_TO_LEAP
            and chain.n_states >= LANES**2
            and not is_dead_end(chain).any()
        )
        # Leaps repay their making only on a walk that is long beside the graph.
        self._steps_before_leaping = chain.n_states // 2 if may_leap else sys.maxsize
        self._counters = np.empty(count, np.uint64)
        self._was_at_dead_end = np.zeros(count, bool)
        self.positions = np.empty(count, np.int32)
        drawn_from = starts.support, starts.cumulative, chain.n_states
        _place(key, numbers.start, *drawn_from, self._counters, self.positions)

    def met_dead_end(self) -> Flags:
        """Whether each walker has been at a dead end, where it stands now included."""
        return self._was_at_dead_end | is_dead_end(self.chain)[self.positions]

    def occupancy(self) -> Integers:
        """How many walkers are in each state."""
        return np.bincount(self.positions, minlength=self.chain.n_states)

    def advance(self, steps: int, crew: Crew, paths: Paths | None = None, column: int = 0) -> None:
        """Take `steps` steps, writing the states reached into `paths` from `column` on.

        The column before, if there is one, gets the states that the walkers are in now.
        """
        plain_steps = min(steps, self._steps_before_leaping)
        self._steps_before_leaping -= plain_steps
        if crew.remote is not None and len(self.positions) > 1:
            self._advance_on(crew.remote, steps, crew, paths, column)
        else:
            self._advance_together(plain_steps, crew, paths, column)
        for first in range(plain_steps, steps, _STEPS_PER_CALL):
            stretch = min(_STEPS_PER_CALL, steps - first)
            path = _NO_PATHS.ravel() if paths is None else paths[0, column + first :]
            self._leaps.advance(self.positions, self._counters, path, stretch)
            crew.report(stretch)

    @cached_property
    def _leaps(self) -> Leaps:
        n_states = self.chain.n_states
        scouts = Walkers(self.chain, self._starts, range(1, n_states + 1), self._key)
        scouts.positions[:], ahead = np.arange(n_states), np.empty((n_states, LEAP), np.int32)
        with Crew(1) as crew:
            scouts.advance(LEAP, crew, ahead)
        return Leaps(step_table_of(self.chain), ahead, scouts._counters)

    def _advance_on(
        self, remote: Remote, steps: int, crew: Crew, paths: Paths | None, column: int
    ) -> None:
        """Each group travels without the chain, which the workers keep, and comes back moved."""
        count = len(self.positions)
        parts, groups = spans(count, min(-(-count // remote.size), 2**20)), []
        for part in parts:
            group = copy(self)
            del group.chain
            vars(group).update({name: getattr(self, name)[part] for name in _OWN_TO_EACH})
            groups.append((group, steps, paths is not None))
        for part, (moved, trace) in zip(
            parts, remote.spread(_advance_group, self.chain, groups), strict=True
        ):
            if paths is not None:
                paths[part, max(column - 1, 0) : column + steps] = trace[:, column == 0 :]
            for name, values in zip(_OWN_TO_EACH, moved, strict=True):
                getattr(self, name)[part] = values
        crew.report(count * steps)

    def _advance_together(self, steps: int, crew: Crew, paths: Paths | None, column: int) -> None:
        table, count = step_table_of(self.chain), len(self.positions)
        group_size = max(LANES, _STEPS_PER_CALL // max(steps, 1))
        if count * steps > _STEPS_PER_CALL:
            group_size = min(group_size, -(-count // crew.size))
        arcs = arcs_of(self.chain) if self._bias is None else moves_of(self.chain)

        def advance_group(group: slice) -> None:
            walkers = self.positions[group], self._counters[group], self._was_at_dead_end[group]
            rule = self._rule, self._starts.support, self._starts.cumulative
            size, record = group.stop - group.start, _NO_PATHS if paths is None else paths[group]
            if column and paths is not None:
                record[:, column - 1] = self.positions[group]
            for first in range(0, steps, most := max(1, _STEPS_PER_CALL // size)):
                stretch = min(most, steps - first)
                if self._bias is None:
                    advance_plain(*table, *walkers, *rule, record, column + first, stretch)
                else:
                    law = arcs, table.slots, table.weighted, self._bias, self._previous[group]
                    advance_biased(*law, *walkers, *rule, record, column + first, stretch)
                crew.report(size * stretch)

        crew.run(advance_group, spans(count, group_size))

    def trace(self, steps: int, crew: Crew) -> Paths:
        """Take `steps` steps, and return the paths with the states that they began in."""
        paths = np.empty((len(self.positions), steps + 1), np.int32)
        self.advance(steps, crew, paths, column=1)
        return paths

    def stretches(self, steps: int, crew: Crew) -> Iterator[Paths]:
        """Take `steps` steps, and yield the states reached in blocks of bounded size."""
        most = max(1, 4 * _STEPS_PER_CALL // len(self.positions))
        for first in range(0, steps, most):
            block = np.empty((len(self.positions), min(most, steps - first)), np.int32)
            self.advance(block.shape[1], crew, block)
            yield block


def _advance_group(chain: Chain, order: tuple[Walkers, int, bool]) -> tuple[list[Any], Any]:
    group, steps, is_traced = deepcopy(order)  # A task may be run twice.
    group.chain = chain
    with Crew(1) as crew:
        trace = group.trace(steps, crew) if is_traced else None
        group.advance(0 if is_traced else steps, crew)
    return [getattr(group, name) for name in _OWN_TO_EACH], trace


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
