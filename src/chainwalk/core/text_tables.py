"""Tables for a terminal and for a notebook. Users' labels stay harmless text in both."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

from chainwalk.core.wording import printable

Columns = Mapping[str, Sequence[Any]]

_LABEL_COLUMNS = ("state", "source", "target", "trap", "leader")


def aligned(columns: Columns, digits: int | None = None, labels_last: bool = True) -> list[str]:
    """The lines of a table. With the labels last, a long one displaces no number.

    Numbers have so many significant `digits`, or by default about ten decimal places.
    """
    padded = []
    for heading in sorted(columns, key=lambda name: labels_last and name in _LABEL_COLUMNS):
        texts = [heading.replace("_", "-"), *_texts(heading, columns[heading], digits)]
        is_text = heading in _LABEL_COLUMNS or any(isinstance(c, str) for c in columns[heading])
        width = max(map(len, texts))
        padded.append([text.ljust(width) if is_text else text.rjust(width) for text in texts])
    return ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]


def html_table(caption: str, columns: Columns) -> str:
    def row(tag: str, cells: Any) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    texts = [_texts(heading, cells, 6) for heading, cells in columns.items()]
    body = "".join(row("td", cells) for cells in zip(*texts, strict=True))
    return f"<table><caption>{html.escape(caption)}</caption>{row('th', columns)}{body}</table>"


def _texts(heading: str, cells: Sequence[Any], digits: int | None) -> list[str]:
    if heading in _LABEL_COLUMNS:
        return list(map(printable, cells))
    return [_cell(cell, digits) for cell in cells]


def _cell(value: Any, digits: int | None) -> str:
    if value is None or isinstance(value, str):
        return printable(value or "")
    if isinstance(value, int):
        return f"{value:,}"
    if digits is not None:
        return f"{value:.{digits}g}"
    if value == 0 or 1e-5 <= value <= 1:
        return f"{value:.10f}"
    return f"{value:#.10g}" if 1 < value < 1e9 else f"{value:.6e}"
