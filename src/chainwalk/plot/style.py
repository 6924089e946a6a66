"""The one style, which Okabe and Ito's colours keep readable to the colour-blind."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, cast

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.axes import Axes as Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

BLUE, ORANGE, GREEN, RED, PINK, SKY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
)
COLOURS = [BLUE, ORANGE, GREEN, RED, PINK, SKY]
INK, GREY, PALE = "#222222", "#777777", "#CCCCCC"
HEAT = "viridis"

_WIDE_FONTS = ["Noto Sans CJK JP", "Hiragino Sans", "PingFang SC", "Microsoft YaHei", "Symbola"]
_SETTINGS: dict[str, Any] = {
    "axes.prop_cycle": mpl.rcsetup.cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.size": 10,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "text.usetex": False,
    "text.parse_math": True,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
}


@contextmanager
def drawing(ax: Axes | None, width: float = 5.6, height: float = 3.6) -> Iterator[Axes]:
    """The given axes, or new ones of this size in inches. The user's settings are left alone."""
    with mpl.rc_context(cast(Any, _SETTINGS | {"font.family": _fonts()})):
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(figsize=(width, height), layout="constrained")[1]
        yield ax


@cache
def _fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *(name for name in _WIDE_FONTS if name in installed), "sans-serif"]


def legend_above(ax: Axes) -> None:
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, borderaxespad=0, columnspacing=1)


def legend_beside(ax: Axes, labels: list[str]) -> None:
    """Name the latest lines. A space stops a label that starts with _ from being dropped."""
    lines, names = ax.get_lines()[-len(labels) :], [f" {label}" for label in labels]
    ax.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), handlelength=1.5)


@contextmanager
def rows_for(ax: Axes | None, names: list[str]) -> Iterator[Axes]:
    """Axes with a named row for each item, from the top down."""
    with drawing(ax, 5.8, 1.1 + 0.2 * max(len(names), 3)) as ax:
        ax.set_yticks(range(len(names)), names)
        ax.grid(axis="y", color=PALE, linewidth=0.4)
        ax.set_axisbelow(True)
        yield ax
        ax.set_ylim(max(len(names), 1) - 0.4, -0.6)


def plain_ticks(*axes: Any) -> None:
    """On a logarithmic axis of under two decades, write a few plain numbers."""
    for axis in axes:
        low, high = sorted(axis.get_view_interval())
        if high < 200 * low:
            is_narrow = high < 3 * low
            axis.set_major_locator(
                MaxNLocator(5, steps=[1, 2, 5, 10]) if is_narrow else LogLocator(subs=(1, 2, 5))
            )
            axis.set_major_formatter("{x:g}")
            axis.set_minor_locator(NullLocator())
