"""A figure as a file."""

import io
import os
from pathlib import Path
from typing import Any, cast

import matplotlib as mpl
from matplotlib.axes import Axes

from chainwalk.core.errors import InputError
from chainwalk.io.atomic import replacing

FORMATS = ("png", "svg", "pdf")


def figure_format(path: str | os.PathLike[str]) -> str:
    if (suffix := Path(path).suffix.lower()[1:]) not in FORMATS:
        raise InputError(f"cannot draw to {path}; its name must end in .png, .svg or .pdf")
    return suffix


def rendered(ax: Axes, format: str, **settings: Any) -> bytes:
    """The figure's file. The figure is closed."""
    from matplotlib import pyplot

    figure, contents = ax.get_figure(root=True), io.BytesIO()
    assert figure is not None
    with mpl.rc_context(cast(Any, settings)):
        figure.savefig(contents, format=format, dpi=200, bbox_inches="tight", pad_inches=0.08)
    pyplot.close(figure)
    return contents.getvalue()


def save(ax: Axes, path: str | os.PathLike[str]) -> None:
    """Write the figure as PNG, SVG or PDF, whole or not at all, and close it."""
    contents = rendered(ax, figure_format(path))
    with replacing(path) as stream:
        stream.write(contents)
