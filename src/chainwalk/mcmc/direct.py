"""Simulate a chain from its own step function, or draw independently for comparison."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from chainwalk.core.checks import whole_number
from chainwalk.core.errors import InputError
from chainwalk.core.implicit import seeds_of
from chainwalk.core.memory import require_memory
from chainwalk.core.states import State, States
from chainwalk.core.streams import Seed, as_generator
from chainwalk.core.weights import as_floats
from chainwalk.mcmc.continuous import starting_points
from chainwalk.mcmc.samples import Samples, warn_of_no_spread


def simulate(
    step: Callable[[Any, np.random.Generator], Any],
    start: Any,
    steps: int,
    *,
    walkers: int = 4,
    warmup: int = 0,
    rng: Seed = None,
) -> Samples:
    """Run any chain on continuous states: ``step(x, rng)`` gives the next point.

    The start itself is not among the samples. A `MixingWarning` says if the walkers disagree.

    Examples
    --------
    >>> simulate(lambda x, rng: 1 + x / 2 + rng.normal(), 2.0, 10_000, rng=1).mean.round(1)
    array([2.])
    """
    steps, warmup = whole_number("steps", steps, least=1), whole_number("warmup", warmup)
    (points, is_scalar), generator = starting_points(start, walkers, steps), as_generator(rng)
    draws = np.empty((len(points), steps, points.shape[1]))
    for walker, first in enumerate(points):
        point = float(first[0]) if is_scalar else first
        for time in range(-warmup, steps):
            point = step(point, generator)
            if np.size(point) != len(first):
                raise InputError(f"step gave shape {np.shape(point)} for a point of {len(first)}")
            draws[walker, max(time, 0)] = point
    if not np.isfinite(draws).all():
        walker, time, _ = np.argwhere(~np.isfinite(draws))[0]
        raise InputError(f"step gave {draws[walker, time].tolist()} at step {time + 1:,}")
    result = Samples(draws)
    result.warn_if_untrustworthy()
    return result


def monte_carlo(
    draw: Callable[[np.random.Generator, int], Any], count: int, *, rng: Seed = None
) -> Samples:
    """Plain Monte Carlo: ``draw(rng, count)`` gives that many independent numbers or points.

    Examples
    --------
    >>> points = monte_carlo(lambda rng, count: rng.random((count, 2)), 1_000_000, rng=1)
    >>> round(points.average(lambda x: 4 * ((x**2).sum(axis=1) < 1), vectorized=True).value, 2)
    3.14
    """
    count = whole_number("count", count, least=2)
    require_memory(8 * count, f"{count:,} draws", "ask for fewer")
    draws = as_floats(draw(as_generator(rng), count), "the draws")
    if draws.shape[:1] != (count,) or not np.isfinite(draws).all():
        raise InputError(
            f"draw must give {count:,} finite numbers or rows; the shape was {draws.shape}"
        )
    if np.ptp(draws) == 0:
        warn_of_no_spread()
    return Samples(draws.reshape(1, count, -1), are_independent=True)


def sample_by_inversion(
    distribution: Mapping[State, float] | Callable[[Any], Any] | Any,
    count: int,
    *,
    rng: Seed = None,
) -> Any:
    """An array of independent draws, made by passing uniforms through an inverse CDF.

    `distribution` is that function, which gets an array; or a mapping from states to weights;
    or a sequence of weights, for the states 0, 1, 2 and so on.

    Examples
    --------
    >>> sample_by_inversion({"heads": 1, "edge": 0}, 2).tolist()
    ['heads', 'heads']
    """
    count = whole_number("count", count)
    require_memory(24 * count, f"{count:,} draws", "ask for fewer")
    # Many inverses are infinite at 0.
    uniforms = as_generator(rng).random(count).clip(min=2.0**-54)
    if callable(distribution):
        return np.asarray(distribution(uniforms))
    weights = distribution if hasattr(distribution, "items") else dict(enumerate(distribution))
    row = seeds_of(weights, "distribution")
    return np.asarray(States.distinct(row.targets))[
        np.searchsorted(row.cumulative, uniforms, "right")
    ]
