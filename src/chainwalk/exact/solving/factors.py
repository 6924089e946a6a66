"""Solve a system whose states have been eliminated, by substitution.

With W the weights and s their row sums, the system on the free states is diag(s) − W. A solve
works on one vector over all the states, one strongly connected component at a time:

- on the right, x[i] s[i] = b[i] + Σ W[i, j] x[j], and the other states hold boundary values;
- on the left, x[j] s[j] = b[j] + Σ x[i] W[i, j], and the other states collect what arrives.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from chainwalk.core.arcs import Arcs
from chainwalk.core.arrays import Indices, offsets_of
from chainwalk.core.compiling import inlined, kernel
from chainwalk.exact.solving.rounds import Links, Step
from chainwalk.exact.solving.tangles import Tangle
from chainwalk.exact.solving.wide import Wides, make, over, plus, times
from chainwalk.structure.components import group_by


class Schedule(NamedTuple):
    """Component c is the pivots numbered ``order[bounds[c]:bounds[c + 1]]``."""

    component_of: Indices
    order: Indices
    bounds: Indices


class Factors:
    """The steps of an elimination, and the tangles that it left to iteration."""

    def __init__(
        self, arcs: Arcs, component_of: Indices, steps: Sequence[Step], tangles: Sequence[Tangle]
    ) -> None:
        self.tangles = {int(component_of[tangle.states[0]]): tangle for tangle in tangles}
        self.steps = _joined([*steps, *(tangle.placeholder() for tangle in tangles)])
        components = component_of[self.steps.states]
        self._arcs = arcs
        self._schedule = Schedule(component_of, *group_by(components, np.bincount(components)))

    def solve(self, given: Wides, *, left: bool, accuracy: float = 1e-10) -> Wides:
        """The solution: exact, unless there are tangles, which aim at a relative `accuracy`."""
        values, components = given.copy(), range(len(self._schedule.bounds) - 1)
        components = components if left else components[::-1]

        def substitute(part: range, forward: bool = True, backward: bool = True) -> None:
            where = self._arcs, self.steps, self._schedule, part.start, part.stop, part.step
            _substitute(*where, left, forward, backward, values)

        done = 0
        for place in sorted(map(components.index, self.tangles)):
            substitute(components[done:place])
            substitute(components[place : place + 1], backward=False)
            self.tangles[components[place]].solve(values, left, accuracy)
            substitute(components[place : place + 1], forward=False)
            done = place + 1
        substitute(components[done:])
        return values


def _joined(steps: Sequence[Step]) -> Step:
    def join(links: Sequence[Links]) -> Links:
        return Links(
            offsets_of(np.concatenate([np.diff(part.offsets) for part in links])),
            np.concatenate([part.states for part in links]),
            np.concatenate([part.ratios for part in links]),
        )

    if len(steps) == 1:
        return steps[0]
    states, pivots, outward, inward = zip(*steps, strict=True)
    return Step(np.concatenate(states), np.concatenate(pivots), join(outward), join(inward))


@inlined
def _cross_components(
    arcs: Arcs, component_of: Indices, state: int, left: bool, values: Wides
) -> None:
    """Carry values over the arcs from a state to other components: along them, or back."""
    for arc in range(arcs.offsets[state], arcs.offsets[state + 1]):
        target = arcs.targets[arc]
        if component_of[target] != component_of[state]:
            giver, taker = (state, target) if left else (target, state)
            values[taker] = plus(values[taker], times(values[giver], make(arcs.weights[arc], 0.0)))


@kernel
def _substitute(
    arcs: Arcs,
    steps: Step,
    schedule: Schedule,
    start: int,
    stop: int,
    direction: int,
    left: bool,
    forward: bool,
    backward: bool,
    values: Wides,
) -> None:
    spread, gather = (steps.outward, steps.inward) if left else (steps.inward, steps.outward)
    for component in range(start, stop, direction):
        numbers = schedule.order[schedule.bounds[component] : schedule.bounds[component + 1]]
        for at in range(len(numbers) if forward else 0):
            number = numbers[at]
            state = steps.states[number]
            if not left:
                _cross_components(arcs, schedule.component_of, state, left, values)
            value = values[state]
            if value.real != 0:
                for link in range(spread.offsets[number], spread.offsets[number + 1]):
                    other = spread.states[link]
                    values[other] = plus(values[other], times(value, spread.ratios[link]))
        for at in range(len(numbers) - 1 if backward else -1, -1, -1):
            number = numbers[at]
            state = steps.states[number]
            value = over(values[state], steps.pivots[number])
            for link in range(gather.offsets[number], gather.offsets[number + 1]):
                value = plus(value, times(values[gather.states[link]], gather.ratios[link]))
            values[state] = value
            if left:
                _cross_components(arcs, schedule.component_of, state, left, values)
