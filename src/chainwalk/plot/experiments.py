"""One figure for each ranking experiment."""

from collections.abc import Callable

import numpy as np

from chainwalk.experiments import Experiment
from chainwalk.plot.labels import as_text, tick_labels
from chainwalk.plot.style import (
    BLUE,
    COLOURS,
    GREY,
    ORANGE,
    PALE,
    Axes,
    drawing,
    legend_above,
    plain_ticks,
    rows_for,
)

_MOST_ROWS = 20


def experiment(result: Experiment, *, ax: Axes | None = None) -> Axes:
    """The figure that suits this experiment."""
    if result.table.is_empty():
        with drawing(ax, 5.6, 1) as ax:
            ax.text(0.5, 0.5, as_text(result.findings[-1]), ha="center", va="center", wrap=True)
            ax.set_axis_off()
        return ax
    return _FIGURES[result.name](result, ax)


def _compare(result: Experiment, ax: Axes | None) -> Axes:
    curves = result.tables["depths"]
    with drawing(ax) as ax:
        for number, ((name,), rows) in enumerate(curves.group_by("against", maintain_order=True)):
            ax.plot(
                rows["top"],
                rows["share"],
                "-" * (1 + number),
                color=COLOURS[number],
                marker="o",
                markersize=3,
                label=f"against {name}",
            )
        ax.set(xscale="log", xlabel="k", ylabel="share of the top k in common", ylim=(0, 1.04))
        plain_ticks(ax.xaxis)
        legend_above(ax)
    return ax


def _convergence(result: Experiment, ax: Axes | None) -> Axes:
    steps = result.table["steps"].to_numpy()
    errors = result.table["l1_error"].to_numpy().clip(1e-17)
    with drawing(ax) as ax:
        ax.loglog(steps, errors, "o-", color=BLUE, label="measured")
        ax.loglog(
            steps, np.median(errors * steps**0.5) / steps**0.5, "--", color=GREY, label="1/√steps"
        )
        ax.set(xlabel="steps walked", ylabel="L1 error")
        plain_ticks(ax.yaxis)
        legend_above(ax)
    return ax


def _damping(result: Experiment, ax: Axes | None) -> Axes:
    """A table of places, since lines for tied states would hide one another."""
    dampings = result.tables["overlaps"]["damping"].to_numpy()
    places = result.table["place"].to_numpy().reshape(-1, len(dampings))[:_MOST_ROWS]
    names = tick_labels(result.table["state"].to_list()[:: len(dampings)][:_MOST_ROWS])
    with rows_for(ax, names) as ax:
        ax.grid(False)
        shades = np.log(places) / np.log(max(places.max(), 2))
        ax.imshow(shades, "Blues_r", vmin=-0.25, vmax=1.05, aspect="auto")
        for (row, column), place in np.ndenumerate(places):
            colour = "white" if shades[row, column] < 0.3 else "black"
            ax.text(
                column, row, f"{place:,}", color=colour, size=8, ha="center", va="center_baseline"
            )
        ax.set_xticks(range(len(dampings)), [f"{damping:g}" for damping in dampings])
        ax.set(xlabel="damping", title="Place in the ranking")
        ax.spines[:].set_visible(False)
    return ax


def _crawl_budget(result: Experiment, ax: Axes | None) -> Axes:
    groups = result.table.group_by("strategy", maintain_order=True)
    with drawing(ax, 6) as ax:
        for ((name,), rows), colour, marker in zip(groups, COLOURS, "os^", strict=False):
            ax.plot(
                rows["pages"],
                rows["top_by_solving"],
                color=colour,
                marker=marker,
                markersize=4,
                label=name,
            )
            if not rows["top_by_visits"].has_nulls():
                ax.plot(rows["pages"], rows["top_by_visits"], ":", color=colour, label="its visits")
        ax.set(
            xlabel="pages fetched",
            ylabel=f"found of the true top {result.table['top'][0]:,}",
            ylim=(0, None),
        )
        ax.locator_params(integer=True)
        legend_above(ax)
    return ax


def _what_if(result: Experiment, ax: Axes | None) -> Axes:
    changes = result.table.select("state", "teleport", "gain").rows()
    size = {state: abs(gain) for state, _, gain in sorted(changes, key=lambda row: abs(row[2]))}
    kept = set(sorted(size, key=size.__getitem__)[-_MOST_ROWS:])
    row = {
        state: at
        for at, state in enumerate(dict.fromkeys(each[0] for each in changes if each[0] in kept))
    }
    rules = result.table["teleport"].unique(maintain_order=True).to_list()
    with rows_for(ax, tick_labels(row)) as ax:
        for number, rule in enumerate(rules):
            bars = np.array(
                [
                    (row[state], gain)
                    for state, used, gain in changes
                    if used == rule and state in row
                ]
            ).reshape(-1, 2)
            height = 0.8 / len(rules)
            label = f"jumps to {'all' if rule == 'uniform' else rule} pages"
            ax.barh(
                bars[:, 0] + (number + 0.5) * height - 0.4,
                bars[:, 1],
                height,
                color=COLOURS[number],
                label=label,
            )
        ax.axvline(0, color=GREY, linewidth=0.8)
        ax.set_xlabel("change in PageRank")
        ax.locator_params(axis="x", nbins=5)
        if len(rules) > 1:
            legend_above(ax)
    return ax


def _best_links(result: Experiment, ax: Axes | None) -> Axes:
    sources, targets, gains = (
        result.table[name].to_list()[:_MOST_ROWS] for name in ("source", "target", "gain")
    )
    ends = list(dict.fromkeys(sources + targets))
    name = dict(zip(ends, tick_labels(ends, 24), strict=True))
    with rows_for(
        ax, [f"{name[s]} → {name[t]}" for s, t in zip(sources, targets, strict=True)]
    ) as ax:
        ax.barh(range(len(gains)), gains, 0.7, color=BLUE)
        ax.set_xlabel("gain in PageRank")
        ax.locator_params(axis="x", nbins=4)
    return ax


def _traps(result: Experiment, ax: Axes | None) -> Axes:
    rows = result.table.head(_MOST_ROWS)
    names = [
        name + f" +{pages - 1:,}" * (pages > 1)
        for name, pages in zip(tick_labels(rows["state"].to_list()), rows["pages"], strict=True)
    ]
    with rows_for(ax, names) as ax:
        for kind, colour in (
            ("closed group", BLUE),
            ("dead end", ORANGE),
            ("unfetched page", PALE),
        ):
            if len(places := (rows["kind"] == kind).arg_true()):
                ax.barh(
                    places, 100 * rows["rank_share"].gather(places), 0.7, color=colour, label=kind
                )
        ax.set_xlabel("share of all PageRank (%)")
        legend_above(ax)
    return ax


_FIGURES: dict[str, Callable[[Experiment, Axes | None], Axes]] = {
    "compare": _compare,
    "convergence": _convergence,
    "damping": _damping,
    "crawl-budget": _crawl_budget,
    "what-if": _what_if,
    "best-links": _best_links,
    "traps": _traps,
}
