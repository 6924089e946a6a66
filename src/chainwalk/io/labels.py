"""Ids in a file are labels: ints when every one is a plainly written integer, and else text."""

import polars as pl

from chainwalk.core.numbering import Ends, holds_text, number_columns, number_objects

PLAIN_INTEGER = r"(?:0|-?[1-9][0-9]{0,99})"


def are_plain_integers(labels: pl.Series) -> bool:
    if labels.dtype.is_integer():
        return True
    pattern = f"^{PLAIN_INTEGER}$"
    return all(part.cast(pl.String).str.contains(pattern).all() for part in (labels[:64], labels))


def number_labels(sources: pl.Series, targets: pl.Series) -> Ends:
    """Number two columns of text or integers."""
    if not (are_plain_integers(sources) and are_plain_integers(targets)):
        if holds_text(sources) and holds_text(targets):
            return number_columns(sources, targets)
        return number_columns(sources.cast(pl.String), targets.cast(pl.String))
    sources, targets = (
        ends if ends.dtype.is_integer() else ends.cast(pl.String) for ends in (sources, targets)
    )
    try:
        return number_columns(sources.cast(pl.Int64), targets.cast(pl.Int64))
    except pl.exceptions.InvalidOperationError:  # Beyond 64 bits.
        return number_objects(list(map(int, sources)), list(map(int, targets)))
