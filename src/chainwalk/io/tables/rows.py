"""Cut text into rows of cells, forgiving what people type: padding, stray quotes, comments."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

WHITESPACE = " "  # As a separator: any run of spaces and tabs.
COMMENT_MARKS = ("#", "%")
LONGEST_LINE = 10_000_000

_NUMBER = re.compile(r"[-+]?(?:[.,]?\d++(?:[.,/]\d++)*+\.?(?:e[-+]?\d+)? ?%?|nan|inf)", re.I)


class Row(NamedTuple):
    """The cells of a row without any empty ones at its end, and where it stands in the text."""

    cells: list[str]
    start: int
    end: int


class RowError(Exception):
    """A fault in the row that starts at an offset; the table turns it into a line number."""

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset


def looks_numeric(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_marked(line: str) -> bool:
    """Whether a line starts as a comment does."""
    return line.lstrip(" \t").startswith(COMMENT_MARKS)


def split_rows(
    text: str,
    separator: str,
    is_comment: Callable[[str], bool] = is_marked,
    start: int = 0,
    stop: int | None = None,
) -> Iterator[Row]:
    """The rows that begin between two offsets, leaving out empty rows and comments."""
    stop = len(text) if stop is None else min(stop, len(text))
    while start < stop:
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        if end - start > LONGEST_LINE:
            raise RowError(f"the line is longer than {LONGEST_LINE:,} characters", start)
        line = text[start:end]
        if is_marked(line) and is_comment(line):
            cells: list[str] = []
        elif '"' in line:
            cells, end = _split_quoted(text, start, separator)
        else:
            cells = split_plain(line, separator)
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(cells, start, end + 1)
        start = end + 1


def split_plain(line: str, separator: str) -> list[str]:
    if separator != WHITESPACE:
        return [cell.strip(" \t") for cell in line.split(separator)]
    cells = [cell for cell in line.replace("\t", " ").split(" ") if cell]
    return cells[: cells.index("#", 2)] if "#" in cells[2:] else cells


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    """A quoted or a bare cell, and what ends it."""
    quoted = r'"((?:[^"]++|"")*+)"'
    if separator == WHITESPACE:
        return re.compile(rf"[ \t]*+(?:{quoted}|([^ \t\n]*+))([ \t\n]|\Z)")
    mark = re.escape(separator)
    return re.compile(rf"(?: *+{quoted} *+|([^{mark}\n]*+))([{mark}\n]|\Z)")


def _split_quoted(text: str, start: int, separator: str) -> tuple[list[str], int]:
    """The cells of a row that may run over several lines, and the offset of its end."""
    cells = []
    for match in _cell_pattern(separator).finditer(text, start):
        quoted, bare, ending = match.groups()
        if quoted is not None:
            cells.append(quoted.replace('""', '"'))
        else:
            cells.append(bare := bare.strip(" \t"))
            # Programs that write tabs seldom quote, so there a lone quote is part of a name.
            if bare.startswith('"') and bare.count('"') == 1 and separator != "\t":
                raise RowError("a quote is opened and never closed", start)
        if ending in ("\n", ""):
            break
    return cells, match.start(3)
