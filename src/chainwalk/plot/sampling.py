"""Check a sampler by eye. `dim` is the coordinate shown."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from chainwalk.core.arrays import Floats
from chainwalk.core.checks import whole_number
from chainwalk.core.errors import InputError
from chainwalk.mcmc.samples import Samples
from chainwalk.plot.style import BLUE, COLOURS, GREY, ORANGE, SKY, Axes, drawing, legend_above

_MOST_POINTS = 1_500


def trace(run: Samples, dim: int = 0, *, ax: Axes | None = None) -> Axes:
    """The draws of up to six walkers in order, thinned if they are many."""
    draws = _coordinate(run, dim)
    times = np.arange(0, draws.shape[1], -(-draws.shape[1] // _MOST_POINTS))
    with drawing(ax, 6.2, 3) as ax:
        for walker, colour in zip(draws, COLOURS, strict=False):
            ax.plot(times, walker[times], color=colour, linewidth=0.5, alpha=0.75)
        ax.set(xlabel="step", ylabel=_name(run, dim), title=f"R-hat {run.r_hat[dim]:.3f}")
    return ax


def histogram(
    run: Samples,
    log_density: Callable[[Any], Any] | None = None,
    dim: int = 0,
    *,
    ax: Axes | None = None,
) -> Axes:
    """The draws against a target: the log density of this coordinate alone, up to a constant."""
    draws = _coordinate(run, dim).ravel()
    low, high = np.quantile(draws, [0.0005, 0.9995])
    bins = int(np.clip(np.nan_to_num(run.ess[dim]) ** 0.5, 15, 70))
    with drawing(ax) as ax:
        edges = ax.hist(draws, bins, range=(low, high), density=True, color=SKY, label="draws")[1]
        if log_density is not None:
            grid = np.linspace(edges[0], edges[-1], 400)
            heights = scipy.special.softmax(
                [np.asarray(log_density(x), float).item() for x in grid]
            )
            ax.plot(
                grid,
                heights / np.trapezoid(heights, grid),
                color=ORANGE,
                linewidth=2,
                label="target",
            )
            legend_above(ax)
        ax.set(xlabel=_name(run, dim), ylabel="density")
    return ax


def autocorrelation(
    run: Samples, dim: int = 0, *, lags: int | None = None, ax: Axes | None = None
) -> Axes:
    """The correlation of each draw with later ones; by default until it has died away."""
    draws = _coordinate(run, dim) - run.mean[dim]
    steps = draws.shape[1]
    covariance = np.fft.irfft(abs(np.fft.rfft(draws, 2 * steps)) ** 2).sum(axis=0)[:steps]
    memory = draws.size / np.nan_to_num(run.ess[dim], nan=1)
    lags = int(max(4 * memory, 10)) if lags is None else whole_number("lags", lags)
    shown = covariance[: lags + 1] / (covariance[0] or 1)
    with drawing(ax, 5.6, 3.2) as ax:
        ax.axhline(0, color=GREY, linewidth=0.8)
        ax.plot(shown, color=BLUE, marker="o" * (len(shown) <= 60), markersize=3)
        ax.locator_params(axis="x", integer=True)
        title = f"{draws.size:,} draws are worth {run.ess[dim]:,.0f} independent ones"
        ax.set(xlabel="lag", ylabel="autocorrelation", title=title)
    return ax


def _coordinate(run: Samples, dim: int) -> Floats:
    if whole_number("dim", dim) >= run.samples.shape[2]:
        raise InputError(f"dim must be below {run.samples.shape[2]}")
    return run.samples[..., dim]


def _name(run: Samples, dim: int) -> str:
    return "x" if run.samples.shape[2] == 1 else f"x[{dim}]"
