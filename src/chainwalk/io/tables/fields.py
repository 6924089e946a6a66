"""The first fields of each line, for DIMACS and Pajek, whose lines may end in anything."""

import polars as pl

from chainwalk.io.tables.blocks import squeeze


def leading_fields(
    text: str, count: int, first_line: int, comments: tuple[str, ...]
) -> pl.DataFrame:
    """The number of each line that is no comment, in a last column, after its first fields."""
    names = [str(column) for column in range(count)]
    data = (" ".join(names) + "\n" + squeeze(text.replace("\t", " "), " ")).encode()
    fields = pl.read_csv(
        data, separator=" ", quote_char=None, infer_schema=False, truncate_ragged_lines=True
    )
    is_comment = pl.any_horizontal(pl.col("0").str.starts_with(mark) for mark in comments)
    return fields.with_columns(line=pl.int_range(first_line, first_line + len(fields))).filter(
        ~is_comment
    )
