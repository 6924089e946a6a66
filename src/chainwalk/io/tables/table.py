"""A table of cells, with its header set apart and a line number for every row."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice

import polars as pl

from chainwalk.core.errors import InputError
from chainwalk.core.numbering import holds_text
from chainwalk.core.threads import Crew
from chainwalk.core.wording import listed
from chainwalk.io.labels import PLAIN_INTEGER
from chainwalk.io.parsed import Options
from chainwalk.io.source import NoRowsError, Source
from chainwalk.io.tables.blocks import cut_blocks, parse_block
from chainwalk.io.tables.layout import HeaderTest, Layout, find_layout
from chainwalk.io.tables.numbers import parse_numbers
from chainwalk.io.tables.rows import (
    COMMENT_MARKS,
    WHITESPACE,
    Row,
    RowError,
    looks_numeric,
    split_plain,
    split_rows,
)

MOST_COLUMNS = 50_000
DOUBTFUL_COMMENTS = "taken as comments (quote a name that begins so)"
_SEPARATOR_NAMES = {"\t": "tabs", ",": "commas", ";": "semicolons", WHITESPACE: "white space"}


@dataclass
class Table:
    """Columns of text or numbers, null where a cell is empty. A name is "" without a header."""

    source: Source
    names: list[str]
    columns: list[pl.Series]
    notes: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    separator: str | None = None
    line_of: Callable[[int], int | None] = lambda row: None

    def __len__(self) -> int:
        return len(self.columns[0])

    def error(self, message: str, row: int | None = None) -> InputError:
        line = None if row is None else self.line_of(row)
        if row is not None and line is None:
            message = f"row {row} (counting from 0): {message}"
        return self.source.error(message, line)

    def numbers(self, column: int) -> pl.Series:
        """A column as floats, with null for an empty cell."""
        return parse_numbers(self.columns[column], self.separator, self.error)

    def holds_numbers(self, column: int) -> bool:
        """Whether at least half of a column's first cells are numbers."""
        cells = self.columns[column].drop_nulls().head(100)
        if not holds_text(cells):
            return cells.dtype.is_numeric()
        return 2 * sum(map(looks_numeric, cells)) >= len(cells) > 0


def read_layout(source: Source, options: Options, is_header: HeaderTest) -> Layout:
    """The layout of a text file. `is_header` knows the column names of this kind of table."""
    separator = {"\\t": "\t", "tab": "\t"}.get(options.separator or "", options.separator)
    if separator is not None and not (len(separator) == 1 and separator.isascii()):
        raise InputError(f"separator must be one ASCII character, not {separator!r}")
    try:
        layout = find_layout(source.text, is_header, separator)
    except RowError as fault:
        raise source.error(str(fault), _line_at(source.text, fault.offset)) from None
    if not layout.head:
        raise NoRowsError(source.place() + "the file is empty, apart from comments and blank lines")
    return layout


def has_header(layout: Layout, is_header: HeaderTest) -> bool:
    """Whether the first row has known names, or has only words where the rest have numbers."""
    first, body = layout.head[0].cells, layout.head[1:]
    if is_header(first):
        return True
    if not body or any(map(looks_numeric, first)):
        return False
    if {cell for row in body for cell in row.cells}.intersection(filter(None, first)):
        return False
    return any(_all_cells(body, column, looks_numeric) for column in range(len(first)))


def names_in_comments(layout: Layout, is_header: HeaderTest) -> list[str] | None:
    """The column names, where a comment gives them, as in ``# FromNodeId  ToNodeId``."""
    for comment in reversed(layout.comments):
        for separator in (layout.separator, "\t", ",", WHITESPACE):
            names = split_plain(comment.lstrip("".join(COMMENT_MARKS)).strip(), separator)
            if len(names) == layout.width and is_header(names):
                return names
    return None


def read_table(source: Source, layout: Layout, names: Sequence[str], body: list[Row]) -> Table:
    """Parse the whole text from the first row of `body`, which is the rest of `layout.head`."""
    text, width = layout.text, max(layout.width, len(names))
    if width > MOST_COLUMNS:
        raise source.error(f"the table has more than {MOST_COLUMNS:,} columns")
    if not body:
        raise NoRowsError(source.place() + "the file has a header and no rows")
    is_integer = re.compile(PLAIN_INTEGER).fullmatch
    integers = {column for column in range(width) if _all_cells(body, column, is_integer)}
    # Coding words a block at a time keeps one copy of each long label, not one for every row.
    coded = pl.Categorical(pl.Categories.random())
    words = [str(column) for column in range(width) if _mostly_words(body, column)]
    blocks = list(cut_blocks(text, body[0].start))

    def parse(block: slice) -> pl.DataFrame:
        return parse_block(layout, block, width, integers).cast(dict.fromkeys(words, coded))

    try:
        with Crew() as crew:
            frames = crew.run(parse, blocks)
    except RowError as fault:
        raise source.error(str(fault), _line_at(text, fault.offset)) from None
    first_rows = [0, *accumulate(map(len, frames))]

    def line_of(row: int) -> int:
        block = bisect_right(first_rows, row) - 1
        rows = split_rows(text, layout.separator, layout.is_comment, blocks[block].start)
        return _line_at(text, next(islice(rows, row - first_rows[block], None)).start)

    notes = [f"separated by {_SEPARATOR_NAMES.get(layout.separator, repr(layout.separator))}"]
    if layout.title:
        titles = [text[row.start : row.end].strip() for row in layout.title]
        notes.append(f"title skipped: {listed(titles, most=1)}")
    if doubtful := sorted(layout.doubtful_comments):
        notes.append(f"{DOUBTFUL_COMMENTS}: {listed(doubtful)}")
    columns = pl.concat(frames, how="vertical_relaxed", rechunk=False).get_columns()
    padded = [*names, *[""] * (width - len(names))]
    return Table(source, padded, columns, notes, layout.comments, layout.separator, line_of)


def read_ragged_rows(source: Source, options: Options, keep_empty: bool = False) -> list[list[str]]:
    """The cells of each row, where rows may have any length."""
    layout = read_layout(source, options, lambda cells: False)
    rows = split_rows(source.text, layout.separator, layout.is_comment)
    try:
        cells = [[cell for cell in row.cells if cell or keep_empty] for row in rows]
        return cells[bool(options.header) :]
    except RowError as fault:
        raise source.error(str(fault), _line_at(source.text, fault.offset)) from None


def _all_cells(rows: list[Row], column: int, test: Callable[[str], object]) -> bool:
    return all(column < len(row.cells) and test(row.cells[column]) for row in rows)


def _mostly_words(rows: list[Row], column: int) -> bool:
    cells = [row.cells[column] for row in rows if column < len(row.cells) and row.cells[column]]
    return 2 * sum(map(looks_numeric, cells)) < len(cells)


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
