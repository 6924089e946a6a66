"""Random-walk Metropolis in continuous space.

One loop serves every kind of density. It advances all walkers together, in NumPy for a Python
density, and compiled if the density itself is.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Literal

import numba
import numpy as np
from numba.extending import register_jitable

from chainwalk.core.arrays import Floats
from chainwalk.core.checks import whole_number
from chainwalk.core.errors import InputError
from chainwalk.core.memory import require_memory
from chainwalk.core.streams import Seed, as_generator
from chainwalk.core.threads import Crew, Remote, spans
from chainwalk.core.weights import as_floats
from chainwalk.mcmc.acceptance import log_acceptance
from chainwalk.mcmc.samples import Samples
from chainwalk.mcmc.tuning import Displacements

Evaluate = Callable[[Floats], Floats]
Propose = Callable[[Floats, Floats], tuple[Floats, Any]]

_TUNING_BLOCK = 20
_NUMBERS_PER_BLOCK = 2**16

register_jitable(log_acceptance)


def metropolis(
    log_density: Callable[[Any], Any],
    start: Any,
    steps: int,
    *,
    walkers: int = 4,
    vectorized: bool = False,
    step_size: float | None = None,
    displacement: Literal["gaussian", "uniform"] = "gaussian",
    proposal: Callable[[Any, np.random.Generator], tuple[Any, float]] | None = None,
    warmup: int | None = None,
    rng: Seed = None,
    workers: Remote | None = None,
    progress: bool = False,
) -> Samples:
    """Sample a density that is known up to a constant.

    Parameters
    ----------
    log_density
        Gives −inf where the density is 0. It gets one point, shaped as `start` is; or, if
        `vectorized`, all walkers' points with shape (walkers, dim). It may be compiled by numba.
    start
        A number, a point, or a point for each walker.
    step_size, displacement
        The standard deviation of a Gaussian move, or the half-width of a uniform one. By default
        the warm-up tunes both the size and the shape of the moves.
    proposal
        Replaces the displacement: ``proposal(x, rng)`` gives a point y and the log of
        q(y → x) / q(x → y). That is 0 only if the proposal is symmetric. A one-sided move such
        as x + U[0, 1] is not: it has no way back, so the ratio is 0 and nothing is accepted.
    warmup
        Steps that are discarded first; by default 1,000 and 200 more for each dimension.
    workers
        A cluster to share the walkers among, which repays its cost only for a slow density.

    Warns
    -----
    MixingWarning
        If a walker is stuck, or the walkers disagree.

    Examples
    --------
    >>> run = metropolis(lambda x: -((x - 3) ** 2) / 2, 0.0, 5_000, rng=1)
    >>> run.samples.shape, run.mean.round(1)
    ((4, 5000, 1), array([3.]))
    """
    steps, generator = whole_number("steps", steps, least=1), as_generator(rng)
    here, is_scalar = starting_points(start, walkers, steps)
    walkers, dim = here.shape
    warmup = 1_000 + 200 * dim if warmup is None else whole_number("warmup", warmup)
    moves = Displacements(displacement, step_size, dim)
    if numba.extending.is_jitted(log_density) and proposal is None:
        advance, evaluate, propose = _compiled(log_density, vectorized, is_scalar)
    else:
        advance, evaluate = _advance, _in_python(log_density, vectorized, is_scalar)
        propose = _displace if proposal is None else _users_own(proposal, generator, is_scalar)
    if workers is not None:
        if proposal is not None or not isinstance(workers, Remote):
            raise InputError("workers must be a cluster, and cannot share out a proposal's draws")
        advance = partial(_advance_on, workers, (log_density, vectorized, is_scalar))
    log_here = evaluate(here)
    if not np.isfinite(log_here).all():
        at = int(np.isfinite(log_here).argmin())
        raise InputError(
            f"the log density is {log_here[at]} at the start {here[at].tolist()}; "
            "start where the density is positive and finite"
        )

    def run(block: Floats) -> int:
        nonlocal here, log_here
        thresholds = -generator.standard_exponential(block.shape[:2])
        drawn = moves.draw(generator, len(block), walkers)
        here, log_here, accepted, is_sound = advance(
            evaluate, propose, here, log_here, drawn, thresholds, block
        )
        if not is_sound:
            at = int((log_here < np.inf).argmin())
            raise InputError(
                f"the log density is {log_here[at]} at {here[at].tolist()}; "
                "give -inf where the density is 0"
            )
        crew.report(len(block))
        return int(accepted)

    draws, most = np.empty((steps, walkers, dim)), max(1, _NUMBERS_PER_BLOCK // here.size)
    with Crew(1, progress=progress, title="Sampling", total=warmup + steps) as crew:
        for done in range(0, warmup, _TUNING_BLOCK):
            block = np.empty((min(_TUNING_BLOCK, warmup - done), walkers, dim))
            moves.tune(block, run(block) / (len(block) * walkers), done / warmup)
        accepted = sum(run(draws[first : first + most]) for first in range(0, steps, most))
    size = moves.size if proposal is None else None
    result = Samples(draws.transpose(1, 0, 2), accepted / (steps * walkers), size)
    result.warn_if_untrustworthy()
    return result


def starting_points(start: Any, walkers: int, steps: int) -> tuple[Floats, bool]:
    """A point for each walker, and whether the user's points are plain numbers."""
    points, walkers = as_floats(start, "start"), whole_number("walkers", walkers, least=1)
    if points.size == 0 or points.ndim > 2 or (points.ndim == 2 and len(points) != walkers):
        raise InputError(
            f"start has shape {points.shape}; give a number, a point, or {walkers} points as rows"
        )
    if not np.isfinite(points).all():
        raise InputError("start must be finite")
    dim = points.shape[-1] if points.ndim else 1
    require_memory(24 * walkers * steps * dim, f"{walkers * steps:,} draws", "take fewer steps")
    return np.broadcast_to(points, (walkers, dim)).copy(), points.ndim == 0


def _advance(
    evaluate: Evaluate,
    propose: Propose,
    here: Floats,
    log_here: Floats,
    moves: Floats,
    thresholds: Floats,
    block: Floats,
) -> tuple[Floats, Floats, int, bool]:
    """Fill a block of draws. If a density is NaN or +inf, stop and return the points at fault."""
    accepted = 0
    for step in range(len(block)):
        there, log_hastings = propose(here, moves[step])
        log_there = evaluate(there)
        if not log_there.sum() < np.inf:
            return there, log_there, accepted, False
        accepts = thresholds[step] < log_acceptance(log_there, log_here, log_hastings)
        here = np.where(accepts.reshape(-1, 1), there, here)
        log_here = np.where(accepts, log_there, log_here)
        accepted += int(np.count_nonzero(accepts))
        block[step] = here
    return here, log_here, accepted, True


def _advance_on(
    remote: Remote,
    density: tuple[Any, bool, bool],
    evaluate: Evaluate,
    propose: Propose,
    *arrays: Floats,
) -> tuple[Floats, Floats, int, bool]:
    """Given their moves and thresholds, walkers are independent, so each worker takes some."""
    here, log_here, moves, thresholds, block = arrays
    parts = spans(len(here), -(-len(here) // remote.size))
    groups = [
        (here[at], log_here[at], moves[:, at].copy(), thresholds[:, at].copy()) for at in parts
    ]
    points, logs, accepted, sound, draws = zip(
        *remote.spread(_advance_group, density, groups), strict=True
    )
    block[:] = np.concatenate(draws, axis=1)
    return np.concatenate(points), np.concatenate(logs), sum(accepted), all(sound)


def _advance_group(density: tuple[Any, bool, bool], group: tuple[Floats, ...]) -> tuple[Any, ...]:
    is_compiled, block = numba.extending.is_jitted(density[0]), np.empty(group[2].shape)
    advance, evaluate, propose = (
        _compiled(*density) if is_compiled else (_advance, _in_python(*density), _displace)
    )
    arrays: Any = *map(np.array, group), block
    return *advance(evaluate, propose, *arrays), block


def _displace(here: Floats, moves: Floats) -> tuple[Floats, Any]:
    return here + moves, 0.0


def _users_own(
    proposal: Callable[..., Any], generator: np.random.Generator, is_scalar: bool
) -> Propose:
    def propose(here: Floats, _: Floats) -> tuple[Floats, Any]:
        answers = [
            proposal(point, generator)
            for point in (here[:, 0].tolist() if is_scalar else here.copy())
        ]
        if not all(isinstance(answer, tuple) and len(answer) == 2 for answer in answers):
            raise InputError(
                "proposal must give (y, log q(y → x) − log q(x → y)). The second item is 0 for a "
                "symmetric proposal, which a one-sided one such as x + U[0, 1] is not"
            )
        points, ratios = (as_floats(part, "the proposal") for part in zip(*answers, strict=True))
        if points.size != here.size or ratios.size != len(here) or not (ratios < np.inf).all():
            raise InputError("proposal must give a point like the start, and a log ratio below inf")
        return points.reshape(here.shape), ratios.reshape(-1)

    return propose


def _in_python(log_density: Callable[[Any], Any], vectorized: bool, is_scalar: bool) -> Evaluate:
    def evaluate(points: Floats) -> Floats:
        shown = points.copy()  # The density may change its argument.
        if vectorized:
            values = np.asarray(log_density(shown), np.float64)
        else:
            values = np.array(
                [log_density(x) for x in (shown[:, 0] if is_scalar else shown)], np.float64
            )
        if values.size != len(points):
            raise InputError(
                f"log_density must give one number for each point, and gave shape {values.shape} "
                f"for {len(points)} points"
            )
        return values.reshape(-1)

    return evaluate


@lru_cache(16)
def _compiled(log_density: Any, vectorized: bool, is_scalar: bool) -> tuple[Any, Evaluate, Propose]:
    """The loop is compiled afresh for each density, and so is not kept on disk."""

    at_point = numba.njit(lambda point: log_density(point[0])) if is_scalar else log_density

    def one_by_one(points: Floats) -> Floats:
        values = np.empty(len(points))
        for walker in range(len(points)):
            values[walker] = at_point(points[walker].copy())
        return values

    def together(points: Floats) -> Any:
        return log_density(points.copy()).reshape(len(points))

    evaluate = together if vectorized else one_by_one
    return numba.njit(_advance), numba.njit(evaluate), numba.njit(_displace)
