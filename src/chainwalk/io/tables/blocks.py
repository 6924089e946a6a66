"""Turn the body of a table into columns, a block of rows at a time.

polars parses each block that is regular. It splits some irregular text wrongly without a word,
so any other block goes through `split_rows`, which also finds the line of a fault.
"""

import re
from collections.abc import Iterator, Set
from contextlib import suppress
from itertools import pairwise

import numpy as np
import polars as pl

from chainwalk.core.threads import spans
from chainwalk.core.wording import counted
from chainwalk.io.tables.layout import Layout
from chainwalk.io.tables.rows import COMMENT_MARKS, LONGEST_LINE, WHITESPACE, RowError, split_rows
from chainwalk.io.tables.writing import without_formula_guards

_BLOCK_CHARACTERS = 2**23
_MARKED_LINE = re.compile(r"\n([ \t]*[#%].*)")


def cut_blocks(text: str, start: int) -> Iterator[slice]:
    """Slices of the text that end at a line break outside quotes."""

    def line_end(offset: int) -> int:
        return text.find("\n", offset) + 1 or len(text)

    while start < len(text):
        stop = line_end(start + _BLOCK_CHARACTERS)
        quotes = text.count('"', start, stop) if text.find('"', start, stop) >= 0 else 0
        while quotes % 2 and (closing := text.find('"', stop)) >= 0:
            stop = line_end(closing)
            quotes += text.count('"', closing, stop)
        yield slice(start, stop)
        start = stop


def parse_block(layout: Layout, block: slice, width: int, integers: Set[int]) -> pl.DataFrame:
    """The block's rows as `width` columns of text, with null for an empty cell.

    The columns numbered in `integers` come as integers instead if each cell is a plain integer.
    """
    text = layout.text[block]
    frame = _parse_regular(layout, text, width, integers) if len(text) < LONGEST_LINE else None
    if frame is None:
        frame = _parse_by_rows(layout, block, width)
    return pl.DataFrame([*map(without_formula_guards, frame)]) if "'" in text else frame


def _parse_by_rows(layout: Layout, block: slice, width: int) -> pl.DataFrame:
    rows = []
    for row in split_rows(
        layout.text, layout.separator, layout.is_comment, block.start, block.stop
    ):
        if len(row.cells) > width:
            raise RowError(
                f"{counted(len(row.cells), 'field')}, where the table has {width}; "
                "quote a name that holds the separator, or for an adjacency list pass "
                "format='adjlist'",
                row.start,
            )
        rows.append([cell or None for cell in row.cells] + [None] * (width - len(row.cells)))
    return pl.DataFrame(rows, schema=dict.fromkeys(map(str, range(width)), pl.String), orient="row")


def _parse_regular(
    layout: Layout, text: str, width: int, integers: Set[int]
) -> pl.DataFrame | None:
    separator, has_quotes = layout.separator, '"' in text
    if any(mark in text for mark in COMMENT_MARKS):
        if any(map(layout.is_comment, _MARKED_LINE.findall("\n" + text))):
            return None
        if separator == WHITESPACE and (" #" in text or "\t#" in text):
            return None
    if has_quotes and not _quotes_are_regular(text, separator):
        return None
    if separator == WHITESPACE and not has_quotes:
        separator = " " if " " in text else "\t"
        text = text.replace("\t", separator)
    frame = _parse(text, separator, width, integers)
    if layout.separator == WHITESPACE and (frame is None or _has_gaps(frame)) and not has_quotes:
        frame = _parse(squeeze(text, separator), separator, width, integers)
    if frame is None or frame[:, -1].null_count() < len(frame):
        return None
    frame = frame[:, :-1]
    if not has_quotes and any(blank in text for blank in " \t" if blank != separator):
        frame = frame.with_columns(pl.col(pl.String).str.strip_chars(" \t"))
    if has_quotes or " " in text:
        frame = frame.with_columns(pl.col(pl.String).replace("", None))
    if frame[:, 0].has_nulls():
        frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
    return frame


def _parse(text: str, separator: str, width: int, integers: Set[int]) -> pl.DataFrame | None:
    """The rows with one spare column, which takes a trailing separator."""
    # A first line of our own stops polars from taking the width, or a compression, from the data.
    data = (separator.join(map(str, range(width + 1))) + "\n" + text).encode()
    kinds = [pl.Int32, pl.Int64] if integers and _integers_are_plain(data, separator) else []
    for kind in [*kinds, pl.String]:
        schema = {str(at): kind if at in integers else pl.String for at in range(width + 1)}
        with suppress(pl.exceptions.PolarsError):
            return pl.read_csv(data, separator=separator, schema=schema)
    return None


def _integers_are_plain(data: bytes, separator: str) -> bool:
    """Whether no cell is spelled like 007, +7 or -0, which polars would read as a number."""
    if b"+" in data or (b"-" in data and b"-0" in data):
        return False
    codes = np.frombuffer(data, np.uint8)
    for part in spans(len(codes), 2**17):  # So that the masks stay in the cache.
        near = codes[part.start : part.stop + 2]
        is_padded = (near[:-2] < ord(".")) | (near[:-2] == ord(separator))
        is_padded &= near[1:-1] == ord("0")
        if is_padded.any() and (is_padded & (near[2:] - np.uint8(ord("0")) < 10)).any():
            return False
    return True


def _quotes_are_regular(text: str, separator: str) -> bool:
    """Whether each cell is wholly quoted, or has neither quotes nor padding."""
    mark = f"\\x{ord(separator):02x}"
    edge, inner = f'[^"\\n\\t {mark}]', f'[^"\\n\\t{mark}]'
    cell = f'(?:"(?:[^"]|"")*"|{edge}(?:{inner}*{edge})?)' + ("" if separator == " " else "?")
    return bool(pl.Series([text]).str.contains(f"^(?:{cell}(?:{mark}|\\n+|$))*$").item())


def _has_gaps(frame: pl.DataFrame) -> bool:
    """Whether a cell follows an empty one, as it does where spaces are doubled."""
    columns = frame.get_columns()
    return any(
        left.has_nulls() and (left.is_null() & right.is_not_null()).any()
        for left, right in pairwise(columns)
    )


def squeeze(text: str, blank: str) -> str:
    while blank * 2 in text:
        text = text.replace(blank * 2, blank)
    return text.replace("\n" + blank, "\n").removeprefix(blank)
