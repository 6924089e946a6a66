"""Rankings: their top, and how they compare with in-degree and with the exact answer."""

import numpy as np

from chainwalk.core.arrays import Floats
from chainwalk.core.chain import arcs_of
from chainwalk.core.checks import whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import values_of
from chainwalk.core.errors import InputError
from chainwalk.core.results import Estimate, StateVector, largest_first
from chainwalk.core.wording import counted
from chainwalk.plot.labels import tick_labels
from chainwalk.plot.style import (
    BLUE,
    GREY,
    HEAT,
    ORANGE,
    Axes,
    drawing,
    legend_above,
    plain_ticks,
    rows_for,
)
from chainwalk.ranking.exact import pagerank

MOST_ROWS = 100
_MOST_DOTS, _MOST_NAMED = 3_000, 6


def ranking(
    result: StateVector, top: int = 20, *, exact: StateVector | None = None, ax: Axes | None = None
) -> Axes:
    """The largest values, with an estimate's 95% intervals, and beside any `exact` ones."""
    if whole_number("top", top, least=1) > MOST_ROWS:
        raise InputError(f"a figure holds at most {MOST_ROWS} rows")
    shown = largest_first(result.values, top)
    values, labels = result.values[shown], result.states.take(shown)
    with rows_for(ax, tick_labels(labels)) as ax:
        rows = np.arange(len(shown))
        for row in rows[np.isinf(values)]:
            ax.text(1, row, "∞", transform=ax.get_yaxis_transform(), ha="right", va="center")
        finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.ones(1)
        if isinstance(result, Estimate):
            low, high = (end[shown] for end in result.interval())
            errors = np.array([values - low, high - values]).clip(0)
            ax.errorbar(
                values,
                rows,
                xerr=errors,
                fmt="o",
                color=BLUE,
                markersize=2.5,
                capsize=3,
                label="estimate and 95% interval",
            )
        else:
            ax.plot(values, rows, "o", color=BLUE, markersize=5)
        if exact is not None:
            ax.plot(
                [exact[label] for label in labels],
                rows,
                "o",
                color=ORANGE,
                fillstyle="none",
                markersize=8,
                label="exact",
            )
        if ax.get_legend_handles_labels()[0]:
            legend_above(ax)
        if 0 < 8 * finite.min() < finite.max():
            ax.set_xscale("log")
            plain_ticks(ax.xaxis)
        else:
            ax.set_xlim(min(0, finite.min()), max(ax.get_xlim()[1], 1.05 * finite.max()))
        ax.set_xlabel("score")
    return ax


def rank_against_degree(
    chain: ChainLike, ranks: StateVector | None = None, *, ax: Axes | None = None
) -> Axes:
    """Each state's PageRank, or other `ranks`, against the number of arcs into it."""
    chain = as_chain(chain)
    scores = pagerank(chain).values if ranks is None else values_of(chain.states, ranks)
    degrees = arcs_of(chain).in_degrees().astype(float)
    with drawing(ax, 5.2, 3.8) as ax:
        if degrees.max() < 20:
            ax.scatter(
                degrees,
                scores,
                s=22,
                color=BLUE,
                alpha=0.6,
                linewidths=0,
                rasterized=len(scores) > _MOST_DOTS,
            )
            ax.set(
                xlabel="in-degree", xlim=(-0.5, degrees.max() + 0.5), ylim=(0, 1.08 * scores.max())
            )
            ax.locator_params(axis="x", integer=True)
        else:
            _cloud(ax, degrees + (degrees.min() == 0), scores)
            ax.set_xlabel("in-degree" + " + 1" * bool(degrees.min() == 0))
        if chain.n_states <= _MOST_NAMED and degrees.max() < 20:
            _name_points(ax, tick_labels(chain.states, 16), degrees, scores)
        ax.set_ylabel("PageRank" if ranks is None else "score")
    return ax


def estimate_against_exact(
    estimate: Estimate, exact: StateVector, *, ax: Axes | None = None
) -> Axes:
    """Each estimate against its exact value, with how often the 95% intervals hold it."""
    truth, (low, high) = values_of(estimate.states, exact), estimate.interval()
    covered = np.mean((low <= truth * (1 + 1e-9)) & (truth * (1 - 1e-9) <= high))
    with drawing(ax, 5.2, 3.8) as ax:
        _cloud(ax, truth, estimate.values)
        ends = [truth[truth > 0].min(), truth.max()]
        ax.plot(ends, ends, color=GREY, linewidth=0.8, zorder=0)
        error = abs(estimate.values - truth).sum()
        ax.set(
            xlabel="exact",
            ylabel="estimate",
            title=f"L1 error {error:.2g}; {covered:.0%} of the intervals cover",
        )
    return ax


def _name_points(ax: Axes, names: list[str], across: Floats, up: Floats) -> None:
    """Points that nearly coincide share a label."""
    together: dict[tuple[float, int], list[int]] = {}
    for at in range(len(names)):
        together.setdefault((across[at], round(15 * up[at] / up.max())), []).append(at)
    for (x, _), members in together.items():
        text, y = ", ".join(names[at] for at in members), float(up[members].mean())
        ax.annotate(
            text, (x, y), (-6, 0), textcoords="offset points", size=9, ha="right", va="center"
        )


def _cloud(ax: Axes, across: Floats, up: Floats) -> None:
    """Points on logarithmic axes; where they are many, their density."""
    is_shown = (across > 0) & (up > 0)
    across, up = across[is_shown], up[is_shown]
    if hidden := len(is_shown) - len(up):
        note = f"{counted(hidden, 'state')} at 0 not shown"
        ax.text(1, 0.02, note, transform=ax.transAxes, ha="right", size=9, color=GREY)
    if len(across) > _MOST_DOTS and np.ptp(across) > 0 and np.ptp(up) > 0:
        cells = ax.hexbin(
            across,
            up,
            gridsize=60,
            xscale="log",
            yscale="log",
            bins="log",
            mincnt=1,
            cmap=HEAT,
            linewidths=0.1,
            rasterized=True,
        )
        ax.figure.colorbar(cells, ax=ax, label="states", shrink=0.8)
    else:
        size = 22 if len(across) < 200 else 9
        ax.scatter(
            across, up, s=size, color=BLUE, alpha=0.6, linewidths=0, rasterized=len(up) > 200
        )
        ax.set(xscale="log", yscale="log")
        for limit, values in ((ax.set_xlim, across), (ax.set_ylim, up)):
            if len(values) and values.max() < 1.01 * values.min():
                limit(values.min() / 1.1, values.max() * 1.1)
    plain_ticks(ax.xaxis, ax.yaxis)
