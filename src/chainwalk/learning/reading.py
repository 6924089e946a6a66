"""Read sequences from a file, through the table reader that graphs use."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal
from unicodedata import normalize

import numpy as np
import polars as pl

from chainwalk.core.checks import one_of
from chainwalk.core.wording import quoted
from chainwalk.io.labels import are_plain_integers
from chainwalk.io.parsed import Options
from chainwalk.io.registry import recognize
from chainwalk.io.source import Location, Source
from chainwalk.io.tables.layout import Layout
from chainwalk.io.tables.numbers import with_decimal_points
from chainwalk.io.tables.rows import looks_numeric
from chainwalk.io.tables.table import Table, has_header, read_layout, read_ragged_rows, read_table
from chainwalk.learning.roles import Column, Columns, numbered_run, role_of
from chainwalk.learning.sequences import GAP, Sequences, encode
from chainwalk.learning.tables import from_columns

Arrangement = Literal["columns", "lines"]

_ALWAYS_MISSING = ["NaN", "nan", "NAN"]
_MISSING_NUMBERS = ["NA", "N/A", "#N/A", "na", "n/a", "NULL", "null", "None", "?", ".", "-"]
_DATE = re.compile(r"\d+[-/.]\w+[-/.]\d+|\d:\d\d|\d{4}[-/]\d\d$|[A-Za-z]{3}.* \d{4}")


def read_sequences(
    path: Location,
    *,
    state: Column = None,
    id: Columns = None,
    time: Columns = None,
    regular: bool | None = None,
    day_first: bool | None = None,
    layout: Arrangement | None = None,
    missing: Iterable[str | float] = (),
    ignore_case: bool | None = None,
    header: bool | None = None,
    separator: str | None = None,
    sheet: str | None = None,
) -> Sequences:
    """Read observations for `fit` from delimited text, a workbook or Parquet.

    No option is needed unless the file is ambiguous. The result's `notes` say what was assumed.

    Parameters
    ----------
    state, id, time
        The columns of the states, of what tells sequences apart, and of their order: by name, or
        by position from 0. They are recognised by their usual names; "none" turns that off.
        An id or a time may be several columns, such as a date and a time of day.
    regular
        Whether observations are due at equal steps of time, so that a skipped one is a gap. By
        default they are, if every wait is a multiple of the usual one.
    day_first
        How to read a date such as 01/02/2024, where no other date settles it.
    layout
        "columns", or "lines" for one sequence on each line.
    missing
        Further spellings of a missing value. An empty cell and NaN always are; NA and its kin
        are only among numbers.
    ignore_case
        Whether 'Sun' and 'sun' are one state. A file that has both must be told.
    header, separator, sheet
        As for `read`.

    Examples
    --------
    >>> import io
    >>> read_sequences(io.StringIO("day,sky\\n1,sun\\n2,rain\\n4,sun\\n")).notes[-1]
    'a step is 1 unit, and nothing is counted across 1 longer one'
    """
    source, options = Source(path), Options(header=header, separator=separator, sheet=sheet)
    gaps = [*_ALWAYS_MISSING, *map(str, [missing] if np.isscalar(missing) else missing)]
    roles: dict[str, Any] = {"state": state, "id": id, "time": time}
    if layout is not None:
        one_of("layout", layout, Arrangement)
    if (kind := recognize(source)) == "parquet":
        from chainwalk.io.formats.parquet import table_of

        table = table_of(source)
    else:
        if kind == "xlsx":
            from chainwalk.io.formats.spreadsheet import load_as_text

            load_as_text(source, sheet)
            options = replace(options, separator=",")
        wanted = [name for name in roles.values() if isinstance(name, str)]

        def is_header(cells: Sequence[str]) -> bool:
            return any(name in cells for name in wanted) or _has_known_names(cells)

        found = read_layout(source, options, is_header)
        header = (
            _has_header(source, found, is_header)
            if header is None and layout != "lines"
            else header
        )
        if layout is None and not header and roles == dict.fromkeys(roles):
            layout = _arrangement(source, found)
        if layout == "lines":
            rows = read_ragged_rows(source, options, keep_empty=True)
            return _with_case_settled(_from_lines(rows, gaps), ignore_case, source)
        names = found.head[0].cells if header else []
        table = read_table(source, found, names, found.head[bool(header) :])
        if not header and time is None and found.width > 1:
            dated = [at for at, cell in enumerate(found.head[0].cells) if _DATE.search(cell)]
            roles["time"] = dated[0] if dated else None
        table.notes += (
            [f"{quoted(names[0])} taken as a header"] * (len(names) == 1) if names else []
        )

    def as_labels(columns: list[pl.Series]) -> pl.Series:
        return _typed(pl.concat([each.cast(pl.String) for each in columns]), gaps)

    timing: dict[str, Any] = {"regular": regular, "day_first": day_first}
    columns = [_without_decimal_commas(column, table) for column in table.columns]
    read = from_columns(table.names, columns, table.error, as_labels, **roles, **timing)
    return _with_case_settled(replace(read, notes=(*table.notes, *read.notes)), ignore_case, source)


def _with_case_settled(read: Sequences, ignore_case: bool | None, source: Source) -> Sequences:
    """A state keeps its first spelling. Single letters are told apart unless asked otherwise."""
    if ignore_case is False or not all(type(state) is str for state in read.states):
        return read
    first: dict[str, str] = {}
    spellings = [first.setdefault(normalize("NFKC", each).casefold(), each) for each in read.states]
    if ignore_case:
        states, position = encode(spellings)
        return replace(read, states=states, codes=np.append(position, np.int32(GAP))[read.codes])
    for state, spelling in zip(read.states, spellings, strict=True):
        if state != spelling and len(state) > 1:
            raise source.error(
                f"{quoted(spelling)} and {quoted(state)} may be one state or two; "
                "pass ignore_case=True or ignore_case=False"
            )
    return read


def _has_known_names(cells: Sequence[str]) -> bool:
    """Two different roles, or one name alone: 'page' and 'event' could also be states."""
    roles = {role_of(cell) for cell in cells if len(cell.split()) <= 2} - {None}
    is_few = len(set(cells)) == len(cells)
    return is_few and (
        len(roles) > 1 or (len(cells) == 1 and cells[0].lower() in ("state", "states"))
    )


def _has_header(source: Source, found: Layout, is_header: Any) -> bool:
    first, body = found.head[0].cells, found.head[1:]
    below = {cell for row in body for cell in row.cells}
    if not below.isdisjoint(filter(None, first)) or not body:
        return not body and len(first) <= 4 and is_header(first)
    if has_header(found, is_header) or (numbered_run(first) and any(map(str.isalpha, first[0]))):
        return True
    if any(map(looks_numeric, first)) or any(map(_DATE.search, first)) or len(first) != found.width:
        return False
    if any(map(role_of, first)) or any(map(_DATE.search, body[0].cells)):
        return True
    if found.width > 1 or f"\n{first[0]}\n" in found.text[found.head[0].end - 1 :]:
        return False
    if len(body) >= 5 * len(below):
        return True
    raise source.error(
        f"{quoted(first[0])} occurs only in the first row, so it may be a header or a state; "
        "pass header=True or header=False"
    )


def _arrangement(source: Source, found: Layout) -> Arrangement:
    """Without a header, lines are sequences unless their columns hold different kinds of thing."""
    rows = [row.cells for row in found.head]
    if max(map(len, rows)) == 1 or (len(rows) > 1 and any(map(_DATE.search, rows[0]))):
        return "columns"
    is_even = sum(len(row) == max(map(len, rows)) for row in rows) >= len(rows) / 2
    firsts, rest = [row[0] for row in rows], {cell for row in rows for cell in row[1:]}
    if is_even and len(rows) > 3 and len(set(firsts) - rest) > max(1, len(set(firsts)) / 2):
        raise source.error(
            "the first column is unlike the others, so it may be an id or a time; name the columns "
            "with state=, id= and time= (counting from 0), or for a sequence on each line pass "
            "layout='lines'"
        )
    return "lines"


def _from_lines(rows: list[list[str]], missing: list[str]) -> Sequences:
    cells = pl.Series([cell or None for row in rows for cell in (*row, "")][:-1], dtype=pl.String)
    firsts = np.cumsum([0, *(len(row) + 1 for row in rows[:-1])])
    return Sequences(*encode(_typed(cells, missing)), firsts, ("a sequence on each line",))


def _without_decimal_commas(cells: pl.Series, table: Table) -> pl.Series:
    if table.separator == "," or cells.dtype != pl.String:
        return cells
    is_number = cells.str.contains(r"^-?\d[\d.]*,[\d.,]+$")
    numbers, rows = cells.filter(is_number), is_number.arg_true()
    numbers = with_decimal_points(
        numbers, table.separator, lambda fault, at: table.error(fault, rows[at])
    )
    return cells.clone().scatter(rows, numbers) if len(rows) else cells


def _typed(cells: pl.Series, missing: list[str]) -> pl.Series:
    """Integers if all are plainly written or end in .0; other numbers only if some have a point."""
    cells = cells.replace(missing, None)
    numbers = cells.replace(_MISSING_NUMBERS, None).str.replace(r"^(-?\d+)\.0+$", "$1")
    numbers = numbers.replace(missing, None)
    if (distinct := numbers.drop_nulls().unique()).is_empty():
        return cells
    if are_plain_integers(distinct):
        typed = numbers.cast(pl.Int64, strict=False)
    elif distinct.str.contains(".", literal=True).any():
        typed = numbers.cast(pl.Float64, strict=False)
    else:
        return cells
    return typed if typed.null_count() == numbers.null_count() else cells
