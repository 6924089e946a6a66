"""An adjacency or transition matrix saved as a table, with or without labels."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from chainwalk.core.arrays import Floats
from chainwalk.core.numbering import Ends
from chainwalk.core.states import States
from chainwalk.core.wording import counted, listed, quoted
from chainwalk.io.labels import as_states
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.tables.layout import Layout
from chainwalk.io.tables.numbers import parse_numbers
from chainwalk.io.tables.rows import looks_numeric
from chainwalk.io.tables.table import Table

_WIDEST_EDGE_LIST = 4
_MOST_ROUNDING = 0.025


@dataclass
class Grid:
    """The first rows of a table seen as a matrix: whether it has a header and row labels."""

    rows: list[list[str]]
    is_whole: bool
    has_header: bool
    has_row_labels: bool

    @classmethod
    def of(cls, layout: Layout, header: bool | None) -> "Grid":
        rows = [row.cells for row in layout.head]
        first, below = rows[0], [row[0] for row in rows[1:]]
        end = layout.head[-1].end
        is_whole = not layout.text[end : end + 10_000].strip(" \t\n" + layout.separator)
        width = max(map(len, rows))
        labels_recur = len(set(below)) == len(below) > 1 and set(below) <= set(first[1 - width :])
        corner_is_free = len(first) < width or not looks_numeric(first[0])
        if header is None:
            counts_columns = any(
                first == [str(at + base) for at in range(width)] for base in (0, 1)
            )
            # Under '0 1 2', rows of three integers are more likely edges.
            could_be_numbered = width > 3 or (width == 3 and not all(map(str.isdecimal, below)))
            header = (
                not all(map(_is_entry, first[1:]))
                or (corner_is_free and labels_recur)
                or (
                    counts_columns
                    and could_be_numbered
                    and (len(rows) == width + 1 or not is_whole)
                )
            )
        has_words = not all(_is_entry(row[0]) for row in rows[header:])
        return cls(
            rows, is_whole, header, has_words or (header and corner_is_free and labels_recur)
        )

    @property
    def names(self) -> list[str]:
        """The header, with the corner that R leaves out."""
        if not self.has_header:
            return []
        first = self.rows[0]
        lacks_corner = self.has_row_labels and any(row[0] == first[0] for row in self.rows[1:])
        return [""] * lacks_corner + first

    def kind(self) -> str:
        """One of "matrix", "edges" and "either"."""
        body = self.rows[self.has_header :]
        entries = [row[self.has_row_labels :] for row in body]
        width = max([len(self.names), *map(len, body)])
        cells = [cell for row in entries for cell in row]
        numeric_share = sum(map(_is_entry, cells)) / max(len(cells), 1)
        if (
            self.has_row_labels
            and numeric_share > 0.5
            and {row[0] for row in body} <= set(self.names[1:])
        ):
            return "matrix"
        if numeric_share < 0.9:
            return "edges"
        is_square = self.is_whole and len(body) == width - self.has_row_labels
        could_be_ends = all(
            re.fullmatch(r"-?\d+", cell)
            for row in entries
            for cell in row[: 2 - self.has_row_labels]
        )
        if width > _WIDEST_EDGE_LIST:
            is_wide = not self.is_whole and width > len(body) // 2
            return (
                "matrix"
                if is_square or is_wide or not could_be_ends or len(body) < width
                else "edges"
            )
        if not is_square or width < 2:
            return "edges"
        if not could_be_ends:
            return "matrix"
        if width == _WIDEST_EDGE_LIST and (self.has_row_labels or set(cells) <= {"0", "1"}):
            return "matrix"
        return "edges" if len(body) <= 2 else "either"


def _is_entry(cell: str) -> bool:
    return cell in ("", "-") or looks_numeric(cell)


def graph_from_matrix(table: Table, grid: Grid, options: Options) -> ParsedGraph:
    first = int(grid.has_row_labels)
    row_labels = table.columns[0].cast(pl.String) if grid.has_row_labels else None
    n_rows, n_columns = len(table), len(table.columns) - first
    if row_labels is not None and row_labels.has_nulls():
        raise table.error("the row has no label", row_labels.is_null().arg_true()[0])
    if row_labels is not None and row_labels.n_unique() < n_rows:
        again = (~row_labels.is_first_distinct()).arg_true()[0]
        raise table.error(
            f"a second row is labelled {quoted(row_labels[again])}, so the file seems to hold "
            f"several tables, here with {n_columns} columns under {again} rows; "
            "keep one, and make it square",
            again,
        )
    if n_rows != n_columns:
        raise table.error(
            f"a matrix must be square, and this has {counted(n_rows, 'row')} and "
            f"{counted(n_columns, 'column')} of numbers; for edges, pass format='edgelist'"
        )
    states, values = _labelled(table, grid, row_labels, _entries(table, first))
    values = values.T if options.columns else values
    notes = [
        *table.notes,
        f"a matrix, from {'column to row' if options.columns else 'row to column'}",
    ]
    if options.format != "adjacency" and options.weight is not None and (values >= 0).all():
        _check_sums(table, states, values, options)
    sources, targets = np.nonzero(values)
    return ParsedGraph(
        Ends(states, sources, targets),
        values[sources, targets],
        directed=True,
        notes=notes,
        mirrors_merge=True,
        line_of=lambda edge: table.line_of(int((targets if options.columns else sources)[edge])),
    )


def _entries(table: Table, first: int) -> Floats:
    """The numbers, read together so that one decimal mark holds for all. A blank is 0."""
    n, columns = len(table), table.columns[first:]
    if all(column.dtype.is_integer() for column in columns):
        cells = pl.concat(columns)
    else:
        cells = pl.concat([column.cast(pl.String) for column in columns]).replace("-", None)
    numbers = parse_numbers(cells, table.separator, lambda fault, at: table.error(fault, at % n))
    is_blank = numbers.is_null().to_numpy().reshape(n, n).T
    # Among written zeros, blanks only at the end of a row are a row cut short.
    if is_blank.any() and not is_blank[:-1].any() and is_blank[-1, -1] and (numbers == 0).any():
        raise table.error("the last row is shorter than the others", n - 1)
    return numbers.fill_null(0).to_numpy().reshape(n, n).T


def _labelled(
    table: Table, grid: Grid, row_labels: pl.Series | None, values: Floats
) -> tuple[States, Floats]:
    """The states, and the values with their columns in the order of the rows."""
    names = table.names[grid.has_row_labels :]
    if not grid.has_header:
        return States.numbered(len(table)) if row_labels is None else as_states(row_labels), values
    if len(set(names)) < len(names) or "" in names:
        raise table.error("each column of a matrix needs a label of its own")
    if row_labels is None:
        return as_states(pl.Series(names)), values
    column_of = {name: column for column, name in enumerate(names)}
    if not set(row_labels) <= set(names) and len({name.casefold() for name in names}) == len(names):
        folded = {name.casefold(): column for name, column in column_of.items()}
        if sorted(folded) == sorted(label.casefold() for label in row_labels):
            column_of = {label: folded[label.casefold()] for label in row_labels}
    if stray := [label for label in row_labels if label not in column_of]:
        raise table.error(f"the matrix has a row but no column for {listed(stray)}")
    return as_states(row_labels), values[:, [column_of[label] for label in row_labels]]


def _check_sums(table: Table, states: States, values: Floats, options: Options) -> None:
    """Refuse what is nearly a transition matrix: it has a typo, or is transposed."""
    line, other = ("column", "row") if options.columns else ("row", "column")
    for unit in (100,) if (values % 1 == 0).all() else (1, 100):
        shares = values / unit
        decimals = next(
            (d for d in range(1, 7) if np.allclose(shares.round(d), shares, 0, 1e-12)), 7
        )
        rounding = min(len(values) * 0.5 * 10.0**-decimals, _MOST_ROUNDING) + 1e-6
        is_off, others_off = (abs(shares.sum(axis=axis) - 1) > rounding for axis in (1, 0))
        if is_off.any() and not others_off.any():
            raise table.error(
                f"each {other} sums to {unit} and the {line}s do not; pass "
                f"columns={not options.columns} if steps go from {other} to {line}, or "
                "format='adjacency' to take the numbers as weights"
            )
        if 0 < is_off.sum() <= max(1, len(values) // 4) < len(values):
            row = int(is_off.argmax())
            raise table.error(
                f"{line} {quoted(states[row])} sums to {values[row].sum():.9g}, where others sum "
                f"to {unit}; correct it, or pass format='adjacency' to take the numbers as weights",
                None if options.columns else row,
            )
