"""Heat maps: a transition matrix, and a posterior."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm, PowerNorm
from matplotlib.patches import Rectangle
from matplotlib.ticker import EngFormatter

from chainwalk.core.arrays import Floats
from chainwalk.core.chain import transitions_of
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.errors import InputError
from chainwalk.core.results import largest_first
from chainwalk.core.states import State, States
from chainwalk.plot.labels import tick_labels
from chainwalk.plot.style import HEAT, INK, ORANGE, RED, Axes, drawing, legend_above
from chainwalk.structure.components import components_of

_MOST_PIXELS = 200
_MOST_NAMED = 40
_MOST_NUMBERED = 10


def matrix(chain: ChainLike, *, ax: Axes | None = None) -> Axes:
    """Π with its states in order of class, so that arcs between classes lie above the diagonal.

    Classes are outlined. In a large chain, a pixel is the mean chance of a step between two runs.
    """
    chain = as_chain(chain)
    n, arcs, (class_of, sizes, *_) = chain.n_states, transitions_of(chain), components_of(chain)
    order, pixels = np.argsort(class_of, kind="stable"), min(n, _MOST_PIXELS)
    pixel = np.argsort(order) * pixels // n
    cells: Any = np.bincount(
        pixel[arcs.sources()] * pixels + pixel[arcs.targets], arcs.weights, pixels**2
    )
    cells = cells.reshape(pixels, pixels) / np.bincount(pixel)[:, None]
    is_log = n > _MOST_NAMED
    scale = (
        LogNorm(max(cells[cells > 0].min(), 1e-6) / 2, 1)
        if is_log
        else PowerNorm(1, 0, cells.max())
    )
    side = 3.0 if n <= 5 else 4.6 if n <= 15 or is_log else 6.4
    with drawing(ax, side + 0.9, side) as ax:
        extent = -0.5, n - 0.5, n - 0.5, -0.5
        image = ax.imshow(
            np.ma.masked_equal(cells, 0),
            f"{HEAT}_r" if is_log else "Blues",
            scale,
            extent=extent,
            interpolation="nearest",
        )
        ax.figure.colorbar(image, ax=ax, label="probability", shrink=0.75)
        firsts = np.cumsum(sizes) - sizes
        for at in np.flatnonzero(sizes >= n / _MOST_PIXELS * 2) if len(sizes) > 1 else ():
            corner = (firsts[at] - 0.5,) * 2
            ax.add_patch(
                Rectangle(corner, sizes[at], sizes[at], fill=False, edgecolor=RED, clip_on=False)
            )
        for row, column in np.argwhere(cells) if n <= _MOST_NUMBERED else ():
            colour = "white" if cells[row, column] > 0.6 * cells.max() else INK
            ax.text(
                column,
                row,
                f"{cells[row, column]:.2g}",
                color=colour,
                size=9 - n // 5,
                ha="center",
                va="center",
            )
        if n <= _MOST_NAMED:
            names, size = tick_labels(chain.states.take(order), 26), 9 if n <= 15 else 7
            ax.set_yticks(range(n), names, size=size)
            ax.set_xticks(
                range(n), names, size=size, rotation=90 * (n * max(map(len, names)) > 9 * side - 5)
            )
        else:
            for axis in (ax.xaxis, ax.yaxis):
                axis.set_major_formatter(EngFormatter(sep=""))
        ax.spines[:].set_visible(True)
        ax.set(xlabel="to" + ", in order of class" * is_log, ylabel="from")
    return ax


def heat_map(
    posterior: Any,
    path: Any = None,
    *,
    truth: Sequence[State] | None = None,
    shape: tuple[int, int] | None = None,
    time: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A posterior from `hmm`, with a `path` such as Viterbi's and perhaps the `truth`.

    If the states are (row, column) pairs, or fill a grid of this `shape` row by row, it is a map:
    at one `time`, or averaged over all. Otherwise the states are drawn against time.
    """
    states, table = posterior.states, posterior.probabilities
    tracks = {"path": getattr(path, "path", path), "truth": truth}
    walked = {
        name: states.positions(list(each)) for name, each in tracks.items() if each is not None
    }
    cells = _cells(states, shape)
    if time is not None and time not in range(-len(table), len(table)):
        raise InputError(f"time must be from 0 to {len(table) - 1:,}, not {time!r}")
    with drawing(ax, *((6.4, 3.2) if cells is None else (5.2, 4.4))) as ax:
        if cells is None:
            row = _against_time(ax, states, table)
            lines = {name: (np.arange(len(each)), row[each]) for name, each in walked.items()}
        else:
            grid, corner = np.full(np.ptp(cells, axis=0) + 1, np.nan), cells.min(axis=0)
            grid[tuple((cells - corner).T)] = table.mean(axis=0) if time is None else table[time]
            (top, left), (bottom, right) = corner - 0.5, corner + grid.shape - 0.5
            ax.imshow(grid, "Blues", PowerNorm(0.5, 0), extent=(left, right, bottom, top))
            ax.set(xlabel="column", ylabel="row")
            ax.locator_params(integer=True)
            until = len(table) if time is None else time % len(table) + 1
            lines = {
                name: cells[each[:until]].T[::-1] + 0.12 * number
                for number, (name, each) in enumerate(walked.items())
            }
        label = "probability" if cells is None or time is not None else "expected share of time"
        ax.figure.colorbar(ax.images[-1], ax=ax, label=label, shrink=0.8)
        for (name, line), colour in zip(lines.items(), (ORANGE, INK), strict=False):
            style = "steps-mid" if cells is None else "default"
            ax.plot(
                *line,
                color=colour,
                linewidth=1.4 if name == "path" else 0.7,
                label=name,
                drawstyle=style,
            )
        if lines:
            legend_above(ax)
        ax.spines[:].set_visible(True)
    return ax


def _cells(states: States, shape: tuple[int, int] | None) -> Any:
    if shape is not None:
        if shape[0] * shape[1] != len(states):
            raise InputError(f"a grid of shape {shape} does not have {len(states):,} cells")
        return np.c_[np.divmod(np.arange(len(states)), shape[1])]
    if all(type(state) is tuple and list(map(type, state)) == [int, int] for state in states):
        cells = np.array(list(states))
        return cells if np.prod(np.ptp(cells, axis=0) + 1.0) <= 100 * len(cells) else None
    return None


def _against_time(ax: Axes, states: States, table: Floats) -> Floats:
    """The likeliest states. Gives the row of each state, or NaN."""
    shown = np.sort(largest_first(table.max(axis=0), _MOST_NAMED))
    ax.imshow(
        table[:, shown].T,
        "Blues",
        vmin=0,
        vmax=1,
        aspect="auto",
        origin="lower",
        interpolation_stage="data",
    )
    ax.set_yticks(
        range(len(shown)), tick_labels(states.take(shown), 18), size=9 if len(shown) <= 16 else 5.5
    )
    ax.locator_params("x", integer=True)
    ax.set(
        xlabel="time",
        ylabel="state" if len(shown) == len(states) else f"{len(shown)} likeliest states",
    )
    row = np.full(len(states), np.nan)
    row[shown] = np.arange(len(shown))
    return row
