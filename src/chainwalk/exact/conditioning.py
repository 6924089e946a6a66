"""The distribution at one time, given what is known of others.

A forward pass carries the start through the earlier evidence, and a backward pass carries the
later evidence back. Both are in wide numbers: evidence can have probability 1e-5000 and still be
possible, and one state's share can underflow before later evidence makes it certain.
"""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from chainwalk.core.arrays import Flags
from chainwalk.core.checks import whole_number
from chainwalk.core.compiling import kernel
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_distribution, as_mask
from chainwalk.core.errors import InputError
from chainwalk.core.results import StateVector
from chainwalk.core.states import State
from chainwalk.exact.passes import Flow, Flows, flows_of, sweep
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
    stops, flows = sorted({0, time, *allowed}), flows_of(chain)
    forward = wide.widen(as_distribution(chain.states, start, "start"))
    for before, when in pairwise([0, *stops]):
        if not _carry(flows, flows.forward, forward, when - before, allowed.get(when)):
            raise InputError(f"what is given for time {when} cannot happen after what comes before")
        if when == time:
            at_time = forward.copy()
    backward = np.full(chain.n_states, wide.ONE)
    for later, when in pairwise([stops[-1], *reversed(stops[stops.index(time) :])]):
        _carry(flows, flows.backward, backward, later - when, allowed.get(when))
    values = wide.narrow(wide.shares(wide.multiply(at_time, backward)))
    return StateVector(chain.states, values, "forward and backward products")


def _carry(flows: Flows, flow: Flow, vector: Wides, steps: int, allowed: Flags | None) -> bool:
    """Take the steps in place, and keep the allowed states. Says whether any is possible."""
    n, n_arcs = len(vector), len(flow.givers)
    if n <= _MOST_STATES_SQUARED and steps.bit_length() * (n**3 + 10_000) < steps * n_arcs:
        vector[:], steps = _by_squaring(flows, vector, steps, flow.is_backward), 0
    require_steppable(flows.arcs, steps)
    most, no_evidence = max(1, _PRODUCTS_PER_CALL // n_arcs), np.zeros((1, n))
    for _ in range(steps // most):
        sweep(flow, vector, most, no_evidence)
    evidence = no_evidence if allowed is None else np.where(allowed, no_evidence, -np.inf)
    return sweep(flow, vector, steps % most, evidence)[1] < 0


def _by_squaring(flows: Flows, vector: Wides, steps: int, backward: bool) -> Wides:
    n = len(vector)
    power, row_of = wide.zeros((n, n)), np.repeat(np.arange(n, dtype=np.uint32), n)
    power[flows.arcs.sources(), flows.arcs.targets] = flows.backward.wide_chances
    for bit in range(steps.bit_length()):
        if steps >> bit & 1:
            vector = _product(vector[None], power.T.copy() if backward else power)[0]
        power = wide.shares(_product(power, power).ravel(), row_of).reshape(n, n)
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
