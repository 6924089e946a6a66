"""Estimates from walks. They count visits and store no paths.

Along a walk, states are correlated. The errors of time averages therefore come from batch
means: after a burn-in, the walk is cut into 32 stretches, whose averages are nearly
independent once each stretch is longer than the chain's memory.
"""

import math
import warnings
from collections.abc import Callable
from typing import Literal

import numpy as np

from chainwalk.core.arcs import tally
from chainwalk.core.arrays import Floats, Integers
from chainwalk.core.chain import Chain
from chainwalk.core.checks import whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, StateFunction, as_function
from chainwalk.core.errors import InputError, MixingWarning, NoLimitError
from chainwalk.core.results import Average, Estimate, Histogram
from chainwalk.core.streams import Seed, draw_key
from chainwalk.core.threads import Crew
from chainwalk.structure.classification import classify, is_recurrent, require_one_stationary
from chainwalk.walks.engine import Starts, Walkers
from chainwalk.walks.forgetting import warn_unless_mixed

BATCHES = 32
_PROBES = 512
_BURST = 4


def estimate_distribution(
    chain: ChainLike,
    start: Distribution,
    steps: int,
    *,
    walkers: int = 10_000,
    rng: Seed = None,
    workers: int | None = None,
    progress: bool = False,
) -> Histogram:
    """The share of independent walkers in each state after `steps` steps, on any chain.

    Examples
    --------
    >>> estimate = estimate_distribution([[0.5, 0.5], [0, 1]], 0, 2, rng=1)
    >>> round(estimate[0], 2), estimate.stderr.round(3)
    (0.25, array([0.004, 0.004]))
    """
    chain = as_chain(chain)
    steps, walkers = whole_number("steps", steps), whole_number("walkers", walkers, least=1)
    group = Walkers(chain, Starts(chain, start), range(walkers), draw_key(rng))
    with Crew(workers, progress=progress, title="Walking", total=walkers * steps) as crew:
        group.advance(steps, crew)
    shares = group.occupancy() / walkers
    # A state that no walker reached is as uncertain as one that a single walker did.
    variance = np.maximum(shares * (1 - shares), 1 / (walkers + 1)) / walkers
    return Histogram(
        chain.states, shares, "parallel walks", stderr=np.sqrt(variance), walkers=walkers
    )


def estimate_stationary(
    chain: ChainLike,
    *,
    method: Literal["ergodic", "parallel"] = "ergodic",
    steps: int | None = None,
    walkers: int | None = None,
    start: Distribution = None,
    rng: Seed = None,
    workers: int | None = None,
    progress: bool = False,
) -> Estimate:
    """Estimate the stationary distribution by simulation.

    Parameters
    ----------
    method
        "ergodic" takes the share of time in each state along a long walk: by default one walker
        for 1,000,000 steps. "parallel" takes the last states of many walks: by default 10,000
        walkers for 1,000 steps.

    Raises
    ------
    NotUniqueError
        If the chain has dead ends or several recurrent classes.
    NoLimitError
        If the method is "parallel" and the chain is periodic.

    Warns
    -----
    MixingWarning
        If the walks were too short to forget their start.

    Examples
    --------
    >>> estimate_stationary([[0.9, 0.1], [0.3, 0.7]], rng=1).values.round(2)
    array([0.75, 0.25])
    """
    if method not in ("ergodic", "parallel"):
        raise InputError(f"method must be 'ergodic' or 'parallel', not {method!r}")
    chain = as_chain(chain)
    require_one_stationary(chain)
    if method == "parallel":
        steps, walkers = 1_000 if steps is None else steps, 10_000 if walkers is None else walkers
        return _by_last_states(chain, start, steps, walkers, rng, workers, progress)
    squares = np.zeros(chain.n_states)

    def add_batch(visited: Integers, shares: Floats) -> None:
        squares[visited] += shares**2

    steps, walkers = 1_000_000 if steps is None else steps, 1 if walkers is None else walkers
    shares, visits = _run_batches(chain, start, steps, walkers, rng, workers, progress, add_batch)
    variance = np.maximum(squares / BATCHES - shares**2, 0) / (BATCHES - 1)
    # Batches show no spread where visits are rare, so allow for one more visit.
    stderr = np.sqrt(variance + visits**-2.0)
    return Estimate(
        chain.states, shares, "time averages", stderr=stderr, degrees_of_freedom=BATCHES - 1
    )


def time_average(
    chain: ChainLike,
    g: StateFunction,
    *,
    steps: int = 1_000_000,
    walkers: int = 1,
    start: Distribution = None,
    rng: Seed = None,
    workers: int | None = None,
    progress: bool = False,
) -> Average:
    """The average of g(state) along a long walk, which estimates its stationary mean.

    `g` is a function of the label, a mapping (0 for the states that it leaves out), or an array
    in the order of the states. Errors and warnings are those of `estimate_stationary`.

    Examples
    --------
    >>> average = time_average([[0.9, 0.1], [0.3, 0.7]], lambda state: 8 * state, rng=1)
    >>> round(average.value, 1), round(average.stderr, 2)
    (2.0, 0.01)
    """
    chain = as_chain(chain)
    require_one_stationary(chain)
    value_at = as_function(chain.states, g, "g")
    means: list[float] = []
    varied: list[bool] = []

    def add_batch(visited: Integers, shares: Floats) -> None:
        values = value_at(visited)
        means.append(float((values * shares).sum()))
        varied.append(bool(values.min() < values.max()))

    _, visits = _run_batches(chain, start, steps, walkers, rng, workers, progress, add_batch)
    mean = float(np.mean(means))
    stderr = math.hypot(*np.subtract(means, mean)) / math.sqrt(BATCHES * (BATCHES - 1))
    if sum(varied) < BATCHES // 2:
        # A rare event shows too little spread. Its visits come in bursts, so allow for several.
        reach = float(abs(value_at(np.flatnonzero(is_recurrent(chain))) - mean).max())
        if reach > 1e-12 * abs(mean):
            stderr = math.hypot(stderr, _BURST * reach / visits)
            warnings.warn(
                "the run was too short to see much of the states where g differs, so the error "
                "is a rough one; take more steps, or call stationary for the exact answer",
                MixingWarning,
                stacklevel=2,
            )
    return Average(mean, stderr, BATCHES - 1)


def _by_last_states(
    chain: Chain,
    start: Distribution,
    steps: int,
    walkers: int,
    rng: Seed,
    workers: int | None,
    progress: bool,
) -> Estimate:
    if (period := classify(chain).periods[0]) > 1:
        raise NoLimitError(
            f"the chain has period {period}, so the last states of parallel walks oscillate and "
            "do not estimate the stationary distribution; use method='ergodic', or lazy(chain)"
        )
    key = draw_key(rng)
    estimate = estimate_distribution(
        chain, start, steps, walkers=walkers, rng=int(key), workers=workers, progress=progress
    )
    with Crew(workers) as crew:
        probes = max(_PROBES, estimate.walkers)
        warn_unless_mixed(chain, estimate.values, int(steps), probes, key, crew)
    return estimate


def _run_batches(
    chain: Chain,
    start: Distribution,
    steps: int,
    walkers: int,
    rng: Seed,
    workers: int | None,
    progress: bool,
    add_batch: Callable[[Integers, Floats], None],
) -> tuple[Floats, int]:
    """Hand on each batch's visited states and their shares; return all shares and visits."""
    steps = whole_number("steps", steps, least=BATCHES + 1)
    walkers, key = whole_number("walkers", walkers, least=1), draw_key(rng)
    length = steps // (BATCHES + 1)
    group = Walkers(chain, Starts(chain, start), range(walkers), key)
    total = np.zeros(chain.n_states)
    with Crew(workers, progress=progress, title="Walking", total=walkers * steps) as crew:
        group.advance(steps - BATCHES * length, crew)
        for _ in range(BATCHES):
            counts = np.zeros(chain.n_states, np.int64)
            for block in group.stretches(length, crew):
                tally(block.ravel().view(np.uint32), counts)
            visited = np.flatnonzero(counts)
            add_batch(visited, counts[visited] / (walkers * length))
            total[visited] += counts[visited]
        visits = BATCHES * walkers * length
        warn_unless_mixed(chain, total / visits, max(1, length // 2), _PROBES, key, crew)
    return total / visits, visits
