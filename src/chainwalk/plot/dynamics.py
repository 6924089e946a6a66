"""How a chain moves with time."""

from functools import reduce
from itertools import islice
from typing import Any

import numpy as np

from chainwalk.core.chain import Chain, transitions_of
from chainwalk.core.checks import whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, StateFunction, as_distribution, as_function
from chainwalk.core.results import largest_first
from chainwalk.core.streams import Seed
from chainwalk.exact.mixing import distance_to_stationary
from chainwalk.exact.propagation import require_steppable, trajectory
from chainwalk.exact.stationary import stationary
from chainwalk.plot.labels import tick_labels
from chainwalk.plot.style import COLOURS, GREY, INK, Axes, drawing, legend_above, legend_beside
from chainwalk.walks.paths import Walks, walk
from chainwalk.walks.stepping import STOPPED

_MOST_NAMED = 30
_MOST_WALKERS = 100
_MOST_TIMES = 10_000
_DASHES = ["-", "--", "-.", ":"]


def history(
    chain: ChainLike, start: Distribution = None, steps: int = 20, *, ax: Axes | None = None
) -> Axes:
    """The distribution over time, for the six states whose probability rises highest."""
    chain, steps = as_chain(chain), whole_number("steps", steps)
    arcs, first = transitions_of(chain), as_distribution(chain.states, start, "start")
    require_steppable(arcs, steps)
    peaks = reduce(np.maximum, islice(trajectory(arcs, first), steps + 1), np.zeros(len(first)))
    shown = largest_first(peaks, min(len(COLOURS), int(np.count_nonzero(peaks))))
    shown = np.sort(shown) if chain.n_states <= len(COLOURS) else shown
    # An odd stride keeps an oscillation of period 2 in view.
    times = range(0, steps + 1, steps // _MOST_TIMES | 1)
    rows = islice(trajectory(arcs, first), 0, times.stop, times.step)
    table = np.array([row[shown] for row in rows])
    with drawing(ax, 6.2) as ax:
        for number, column in enumerate(table.T):
            ax.plot(
                times,
                column,
                _DASHES[number % 4],
                color=COLOURS[number],
                marker="o" * (steps <= 30),
                markersize=3,
            )
        legend_beside(ax, tick_labels(chain.states.take(shown), 22))
        ax.set(xlabel="step", ylabel="probability", ylim=(0, 1.05 * table.max()))
        ax.set_title(_origin(chain, start))
        ax.locator_params("x", integer=True)
    return ax


def trajectories(walks: Walks, *, ax: Axes | None = None) -> Axes:
    """The paths of up to 100 walkers. Numbers are heights; other states come as they were met."""
    paths = walks.indices[:_MOST_WALKERS]
    met, firsts = np.unique(paths[paths != STOPPED], return_index=True)
    labels, heights = walks.states.take(met), np.full(len(walks.states) + 1, np.nan)
    is_numeric = all(type(label) in (int, float) for label in labels)
    if is_numeric:
        heights[met] = list(labels)
    else:
        order = np.argsort(firsts) if len(met) > _MOST_NAMED else np.arange(len(met))
        heights[met[order]] = np.arange(len(met))
    is_few = len(met) <= _MOST_NAMED
    with drawing(
        ax,
        6.2,
        float(np.clip(1.6 + 0.13 * len(met), 2.4, 5.2)) if is_few and not is_numeric else 3.6,
    ) as ax:
        for number, path in enumerate(paths):
            nudge = (
                0.3
                * ((number + 0.5) / len(paths) - 0.5)
                * (is_few and (not is_numeric or labels.are_integers))
            )
            look: dict[str, Any] = {
                "color": COLOURS[number % len(COLOURS)],
                "alpha": 1 if len(paths) <= 6 else 0.4,
            }
            ax.step(range(len(path)), heights[path] + nudge, where="post", linewidth=1.1, **look)
        if is_few and not is_numeric:
            ax.set_yticks(range(len(met)), tick_labels(labels, 22))
        else:
            ax.locator_params("y", integer=labels.are_integers or not is_numeric)
        ax.locator_params("x", integer=True)
        ax.set(
            xlabel="step", ylabel="state" if is_few or is_numeric else "states, in the order met"
        )
    return ax


def running_average(
    chain: ChainLike,
    g: StateFunction,
    *,
    steps: int = 10_000,
    walkers: int = 5,
    start: Distribution = None,
    rng: Seed = None,
    ax: Axes | None = None,
) -> Axes:
    """The average of g along each of a few walks, closing on its stationary mean."""
    chain, steps = as_chain(chain), whole_number("steps", steps, least=1)
    values = as_function(chain.states, g, "g")(np.arange(chain.n_states))
    limit = float(stationary(chain).values @ values)
    paths = walk(chain, steps, start=start, walkers=walkers, rng=rng).indices
    times = np.unique(np.geomspace(min(10, steps), steps, 1_000).round().astype(int))
    with drawing(ax) as ax:
        for number, path in enumerate(paths):
            ax.plot(
                times,
                values[path].cumsum()[times - 1] / times,
                linewidth=1,
                color=COLOURS[number % len(COLOURS)],
            )
        ax.axhline(
            limit, color=INK, linestyle="--", linewidth=1, label=f"stationary mean, {limit:.4g}"
        )
        legend_above(ax)
        ax.set(xscale="log", xlabel="steps", ylabel="average so far")
    return ax


def distance(
    chain: ChainLike, start: Distribution = None, steps: int = 50, *, ax: Axes | None = None
) -> Axes:
    """The total-variation distance from stationarity, until only rounding is left of it."""
    distances = distance_to_stationary(chain := as_chain(chain), start, steps)
    shown = distances[: max(2, int(np.count_nonzero(distances > 1e-13)))]
    with drawing(ax) as ax:
        ax.plot(shown, color=COLOURS[0], marker="o" * (len(shown) <= 60), markersize=3)
        ax.axhline(0.25, color=GREY, linestyle="--", linewidth=1, label="1/4: mixed")
        if 1e-13 < shown.min() < 0.02:
            ax.set_yscale("log")
        else:
            ax.set_ylim(0, 1.02)
        legend_above(ax)
        ax.set(xlabel="step", ylabel="distance from stationarity", title=_origin(chain, start))
        ax.locator_params("x", integer=True)
    return ax


def _origin(chain: Chain, start: Distribution) -> str:
    starts = np.flatnonzero(as_distribution(chain.states, start, "start"))
    if len(starts) > 1:
        return f"From {len(starts):,} states"
    return f"From {tick_labels(chain.states.take(starts))[0]}"
