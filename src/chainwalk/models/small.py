"""Chains with a handful of states."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import numpy as np

from chainwalk.core.chain import Chain
from chainwalk.core.checks import fraction
from chainwalk.core.distributions import as_distribution
from chainwalk.core.errors import InputError
from chainwalk.core.memory import require_memory
from chainwalk.core.results import StateVector
from chainwalk.core.states import State, States
from chainwalk.core.weights import as_floats


def two_state(alpha: float, beta: float, *, states: Iterable[State] = (0, 1)) -> Chain:
    """Leave the first state with probability `alpha`, and the second with `beta`.

    The stationary distribution is (β, α) / (α + β), and the autocorrelation at lag k is
    (1 − α − β)ᵏ. So the chain is persistent if α + β < 1, anti-persistent if α + β > 1, and a
    tossed coin if α + β = 1. At (0, 0) it is reducible, and at (1, 1) periodic.

    Examples
    --------
    >>> two_state(0.1, 0.3).matrix.toarray()
    array([[0.9, 0.1],
           [0.3, 0.7]])
    """
    alpha, beta = fraction("alpha", alpha), fraction("beta", beta)
    return Chain.from_matrix([[1 - alpha, alpha], [beta, 1 - beta]], states=states)


def binary_channel(error: float) -> Chain:
    """The binary symmetric channel: each step flips a bit with probability `error`."""
    return two_state(fraction("error", error), error)


def absorbing_two_state(alpha: float) -> Chain:
    """State 0 falls into state 1 with probability `alpha`, after 1 / α steps on average."""
    return two_state(alpha, 0)


def independent(distribution: Mapping[State, float] | Sequence[float] | StateVector) -> Chain:
    """The chain whose every step is a fresh draw from a distribution, given by its weights."""
    if isinstance(distribution, Mapping | StateVector):
        states = States.of(distribution.keys())
        row = as_distribution(states, distribution, "distribution")
    else:
        states = States.numbered(len(distribution))
        row = as_distribution(states, as_floats(distribution, "distribution"), "distribution")
    require_memory(30 * len(row) ** 2, f"{len(row):,} equal rows", "draw with numpy instead")
    return Chain.from_adjacency(np.broadcast_to(row, (len(row), len(row))), states=states)


def two_level(
    energy_gap: float, beta: float = 1.0, *, rule: Literal["simple", "metropolis"] = "simple"
) -> Chain:
    """A system with a "ground" and an "excited" level, which rises with a = exp(−β ΔE).

    By the "simple" rule it falls with probability 1 − a. Its stationary distribution is then
    (1 − a, a), which is **not** Boltzmann's. By the "metropolis" rule it always falls, and the
    stationary distribution is Boltzmann's, (1, a) / (1 + a).
    """
    if rule not in ("simple", "metropolis"):
        raise InputError(f"rule must be 'simple' or 'metropolis', not {rule!r}")
    if not 0 <= (exponent := beta * energy_gap) <= 700:
        raise InputError(f"beta × energy_gap must be between 0 and 700, not {exponent:g}")
    rise, no_rise = math.exp(-exponent), -math.expm1(-exponent)
    from_excited = [no_rise, rise] if rule == "simple" else [1, 0]
    return Chain.from_matrix([[no_rise, rise], from_excited], states=["ground", "excited"])


def weather() -> Chain:
    """Rain, drizzle and grey days. The stationary distribution is (15, 40, 62) / 117."""
    rows = [[0.2, 0.6, 0.2], [0.3, 0, 0.7], [0, 0.5, 0.5]]
    return Chain.from_matrix(rows, states=["rain", "drizzle", "grey"])
