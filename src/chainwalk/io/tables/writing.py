"""Write a table whose text stays text, in a spreadsheet and when chainwalk reads it back."""

from typing import IO

import polars as pl

from chainwalk.io.writable import pieces

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA = r"'*[=+\-@\t\r]"
_NEEDS_QUOTES = r'["\n\r\t,;| ]|^[#%]|^$'


def write_table(stream: IO[bytes], table: pl.DataFrame, separator: str) -> None:
    text = pl.col(pl.String).str.replace(f"^({_FORMULA})", "'$1")
    in_quotes = '"' + text.str.replace_all('"', '""', literal=True) + '"'
    cells = pl.when(text.str.contains(_NEEDS_QUOTES)).then(in_quotes).otherwise(text).name.keep()
    for number, piece in enumerate(pieces(table)):
        rows = piece.with_columns(cells)
        lines = rows.write_csv(separator=separator, quote_style="never", include_header=number == 0)
        stream.write(lines.encode())


def without_formula_guards(cells: pl.Series) -> pl.Series:
    """Undo what `write_table` does to text that a spreadsheet would run."""
    if cells.dtype != pl.String or not cells.str.starts_with("'").any():
        return cells
    return cells.str.replace(f"^'({_FORMULA})", "$1")
