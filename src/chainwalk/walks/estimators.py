"""Estimates from walks. They count visits and store no paths."""

import math
import warnings
from collections import Counter
from typing import Literal

import numpy as np

from chainwalk.core.arrays import Integers
from chainwalk.core.chain import Chain
from chainwalk.core.checks import run_length, whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, StateFunction, as_function
from chainwalk.core.errors import InputError, MixingWarning, NoLimitError
from chainwalk.core.implicit import ImplicitChain
from chainwalk.core.results import Average, Estimate, Histogram
from chainwalk.core.states import State, States
from chainwalk.core.streams import Seed, draw_key
from chainwalk.core.threads import Crew, Workers
from chainwalk.structure.classification import classify, is_recurrent, require_one_stationary
from chainwalk.walks.batches import BATCHES, Batches, refuse_dead_ends
from chainwalk.walks.engine import Starts, Walkers
from chainwalk.walks.forgetting import PROBES, histograms_differ, warn_unless_mixed, warn_unmixed
from chainwalk.walks.implicit import Asker

_BURST = 4


def estimate_distribution(
    chain: ChainLike | ImplicitChain,
    start: Distribution,
    steps: int,
    *,
    walkers: int = 10_000,
    rng: Seed = None,
    workers: Workers = None,
    progress: bool = False,
) -> Histogram:
    """The share of independent walkers in each state after `steps` steps, on any chain.

    Examples
    --------
    >>> estimate = estimate_distribution([[0.5, 0.5], [0, 1]], 0, 2, rng=1)
    >>> round(estimate[0], 2), estimate.stderr.round(3)
    (0.25, array([0.004, 0.004]))
    """
    steps, walkers = run_length("steps", steps), whole_number("walkers", walkers, least=1)
    if isinstance(chain, ImplicitChain):
        return _histogram_of(Asker(chain, start, rng).occupancies(walkers, [steps])[0])
    chain = as_chain(chain)
    group = Walkers(chain, Starts(chain, start), range(walkers), draw_key(rng))
    with Crew(workers, progress=progress, title="Walking", total=walkers * steps) as crew:
        group.advance(steps, crew)
    return _histogram(chain.states, group.occupancy())


def estimate_stationary(
    chain: ChainLike | ImplicitChain,
    *,
    method: Literal["ergodic", "parallel"] = "ergodic",
    steps: int | None = None,
    walkers: int | None = None,
    start: Distribution = None,
    rng: Seed = None,
    workers: Workers = None,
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
    if method == "parallel":
        steps = run_length("steps", 1_000 if steps is None else steps)
        walkers = whole_number("walkers", 10_000 if walkers is None else walkers, least=1)
        if isinstance(chain, ImplicitChain):
            return _by_asking_last_states(Asker(chain, start, rng), steps, walkers)
        return _by_last_states(as_chain(chain), start, steps, walkers, rng, workers, progress)
    steps, walkers = 1_000_000 if steps is None else steps, 1 if walkers is None else walkers
    batches = Batches(chain, start, steps, walkers, rng, workers, progress)
    appearances = np.zeros(len(batches.states), int)
    for visited, _ in batches:
        appearances[visited] += 1
    if batches.chain is None and batches.shares[appearances < BATCHES * 3 // 4].sum() > 0.5:
        warn_unmixed("most of the time went to states that the walk did not keep coming back to")
    return batches.estimate()


def time_average(
    chain: ChainLike | ImplicitChain,
    g: StateFunction,
    *,
    steps: int = 1_000_000,
    walkers: int = 1,
    start: Distribution = None,
    rng: Seed = None,
    workers: Workers = None,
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
    batches = Batches(chain, start, steps, walkers, rng, workers, progress)
    value_at = as_function(batches.states, _only_for(g, batches), "g")
    means, varied = [], []
    for visited, shares in batches:
        values = value_at(visited)
        means.append(float((values * shares).sum()))
        varied.append(bool(values.min() < values.max()))
    mean = float(np.mean(means))
    stderr = math.hypot(*np.subtract(means, mean)) / math.sqrt(BATCHES * (BATCHES - 1))
    deviations = np.subtract(means, mean) / (stderr or 1)
    if (
        batches.chain is None
        and stderr > 1e-12 * abs(mean)
        and deviations[1:] @ deviations[:-1] > 0.55 * deviations @ deviations
    ):
        warn_unmixed("the average was still drifting")
    elif sum(varied) < BATCHES // 2:
        # A rare event shows too little spread. Its visits come in bursts, so allow for several.
        possible = batches.shares > 0 if batches.chain is None else is_recurrent(batches.chain)
        reach = float(abs(value_at(np.flatnonzero(possible)) - mean).max())
        if reach > 1e-12 * abs(mean) or batches.chain is None:
            stderr = math.hypot(stderr, _BURST * reach / batches.visits)
            warnings.warn(
                "the run was too short to see much of the states where g differs, so the error "
                "is a rough one; take more steps, or call stationary for the exact answer",
                MixingWarning,
                stacklevel=2,
            )
    return Average(mean, stderr, BATCHES - 1)


def _only_for(g: StateFunction, batches: Batches) -> StateFunction:
    """On an implicit chain, a mapping may name states that the walk never saw."""
    if batches.chain is not None or callable(g):
        return g
    if not hasattr(g, "items"):
        raise InputError("on an implicit chain, g must be a function or a mapping")
    return {state: value for state, value in g.items() if state in batches.states}


def _by_last_states(
    chain: Chain,
    start: Distribution,
    steps: int,
    walkers: int,
    rng: Seed,
    workers: Workers,
    progress: bool,
) -> Estimate:
    require_one_stationary(chain)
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
        probes = max(PROBES, estimate.walkers)
        warn_unless_mixed(chain, estimate.values, int(steps), probes, key, crew)
    return estimate


def _by_asking_last_states(asker: Asker, steps: int, walkers: int) -> Histogram:
    """With no states to classify, the walkers' own histograms must show a period or a drift."""
    halfway, last, following = asker.occupancies(walkers, [steps // 2, steps, steps + 1])
    refuse_dead_ends(asker)
    if last.keys().isdisjoint(following) and len(last) < walkers / 10:
        raise NoLimitError(
            "the walkers' states at one step and the next have nothing in common, so the chain "
            "has a period; use method='ergodic'"
        )
    if histograms_differ(halfway, last) or histograms_differ(last, following):
        warn_unmixed("the walkers' distribution was still changing")
    return _histogram_of(last)


def _histogram_of(counts: Counter[State]) -> Histogram:
    states = States.found(counts)
    return _histogram(states, np.array([counts[state] for state in states]))


def _histogram(states: States, counts: Integers) -> Histogram:
    walkers = int(counts.sum())
    shares = counts / walkers
    # A state that no walker reached is as uncertain as one that a single walker did.
    variance = np.maximum(shares * (1 - shares), 1 / (walkers + 1)) / walkers
    return Histogram(states, shares, "parallel walks", stderr=np.sqrt(variance), walkers=walkers)
