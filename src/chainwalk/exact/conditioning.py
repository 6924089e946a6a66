"""The distribution at one time, given what is known of others.

A forward pass carries the start through the earlier evidence, and a backward pass carries the
later evidence back. Both are in wide numbers: evidence can have probability 1e-5000 and still be
possible, and one state's share can underflow before later evidence makes it certain.
"""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from chainwalk.core.arrays import Indices
from chainwalk.core.chain import Chain, arcs_of, is_dead_end, transitions_of
from chainwalk.core.checks import whole_number
from chainwalk.core.compiling import kernel
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_distribution, as_mask
from chainwalk.core.errors import InputError
from chainwalk.core.results import StateVector
from chainwalk.core.states import State
from chainwalk.exact.propagation import require_steppable
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.wide import ZERO, Wides, plus, times

_PRODUCTS_PER_CALL = 2**24
_MOST_STATES_SQUARED = 500


def conditional(
    chain: ChainLike, time: int, given: Mapping[int, State], *, start: Distribution = None
) -> StateVector:
    """The distribution at `time`, given a state or a set of states at each of some other times.

    `start` is the distribution at time 0 before anything is given; None is uniform. Once a single
    state is given at or before `time`, it matters only in that it must allow that state.

    Raises
    ------
    InputError
        If what is given cannot happen.

    Examples
    --------
    >>> conditional([[0.5, 0.5], [0.25, 0.75]], 1, {0: 0, 2: 1}).values
    array([0.4, 0.6])
    """
    chain, time = as_chain(chain), whole_number("time", time)
    if not isinstance(given, Mapping):
        raise InputError("given must map each time to a state or a set of states")
    allowed = {
        whole_number("each time in given", when): as_mask(chain.states, states, f"given[{when}]")
        for when, states in given.items()
    }
    stops, stepper = sorted({0, time, *allowed}), _Stepper(chain)
    forward = wide.widen(as_distribution(chain.states, start, "start"))
    for before, when in pairwise([0, *stops]):
        forward = stepper.carry(forward, when - before, backward=False)
        forward[~allowed.get(when, np.True_)] = ZERO
        if not forward.real.any():
            raise InputError(f"what is given for time {when} cannot happen after what comes before")
        if when == time:
            at_time = forward.copy()
    backward = np.full(chain.n_states, wide.ONE)
    for later, when in pairwise(reversed(stops[stops.index(time) :])):
        backward[~allowed[later]] = ZERO
        backward = stepper.carry(backward, later - when, backward=True)
    values = wide.narrow(wide.shares(wide.multiply(at_time, backward)))
    return StateVector(chain.states, values, "forward and backward products")


class _Stepper:
    def __init__(self, chain: Chain) -> None:
        self._arcs = transitions_of(chain)
        self._sources = self._arcs.sources()
        weights = np.ones(len(self._sources))
        weights[~is_dead_end(chain)[self._sources]] = arcs_of(chain).weights
        self._probabilities = wide.shares(wide.widen(weights), self._sources)

    def carry(self, vector: Wides, steps: int, *, backward: bool) -> Wides:
        """The vector times Πⁿ; or, `backward`, Πⁿ times the vector."""
        n, n_arcs = self._arcs.n_states, len(self._sources)
        if n <= _MOST_STATES_SQUARED and steps.bit_length() * (n**3 + 10_000) < steps * n_arcs:
            return self._carry_by_squaring(vector, steps, backward)
        require_steppable(self._arcs, steps)
        ends = (
            (self._arcs.targets, self._sources) if backward else (self._sources, self._arcs.targets)
        )
        most = max(1, _PRODUCTS_PER_CALL // n_arcs)
        for done in range(0, steps, most):
            vector = _carry(*ends, self._probabilities, vector, min(most, steps - done))
        return vector

    def _carry_by_squaring(self, vector: Wides, steps: int, backward: bool) -> Wides:
        n = self._arcs.n_states
        power, row_of = wide.zeros((n, n)), np.repeat(np.arange(n, dtype=np.uint32), n)
        power[self._sources, self._arcs.targets] = self._probabilities
        for bit in range(steps.bit_length()):
            if steps >> bit & 1:
                vector = _product(vector[None], power.T.copy() if backward else power)[0]
            power = wide.shares(_product(power, power).ravel(), row_of).reshape(n, n)
        return vector


@kernel
def _carry(givers: Indices, takers: Indices, weights: Wides, vector: Wides, steps: int) -> Wides:
    for _ in range(steps):
        result = np.full(len(vector), ZERO)
        for arc in range(len(weights)):
            value = vector[givers[arc]]
            if value.real != 0:
                result[takers[arc]] = plus(result[takers[arc]], times(value, weights[arc]))
        vector = result
    return vector


@kernel
def _product(a: Wides, b: Wides) -> Wides:
    result = np.full((len(a), len(b)), ZERO)
    for row in range(len(a)):
        for via in range(len(b)):
            if a[row, via].real != 0:
                for column in range(len(b)):
                    term = times(a[row, via], b[via, column])
                    result[row, column] = plus(result[row, column], term)
    return result
