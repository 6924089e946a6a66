"""Ids in a file are labels: ints when every one is a plainly written integer, and else text."""

import json
from typing import Any

import polars as pl

from chainwalk.core.errors import InputError
from chainwalk.core.numbering import Ends, holds_text, number_columns, number_objects
from chainwalk.core.states import States, plain
from chainwalk.core.wording import quoted
from chainwalk.io.source import Source

PLAIN_INTEGER = r"(?:0|-?[1-9][0-9]{0,99})"


def are_plain_integers(labels: pl.Series) -> bool:
    if labels.dtype.is_integer():
        return True
    pattern = f"^{PLAIN_INTEGER}$"
    return all(part.cast(pl.String).str.contains(pattern).all() for part in (labels[:64], labels))


def number_labels(sources: pl.Series, targets: pl.Series) -> Ends:
    """Number two columns of text or integers."""
    sources, targets = _without_points(sources, targets), _without_points(targets, sources)
    if not (are_plain_integers(sources) and are_plain_integers(targets)):
        if holds_text(sources) and holds_text(targets):
            return number_columns(sources, targets)
        return number_columns(sources.cast(pl.String), targets.cast(pl.String))
    sources, targets = (
        ends if ends.dtype.is_integer() else ends.cast(pl.String) for ends in (sources, targets)
    )
    if sources.dtype == targets.dtype == pl.Int32:
        return number_columns(sources, targets)
    try:
        return number_columns(sources.cast(pl.Int64), targets.cast(pl.Int64))
    except pl.exceptions.InvalidOperationError:  # Beyond 64 bits.
        return number_objects(list(map(int, sources)), list(map(int, targets)))


def _without_points(labels: pl.Series, other_ends: pl.Series) -> pl.Series:
    """Undo a data frame's habit of saving one column of ids as 1.0, 2.0 beside another's 1, 2."""
    if labels.dtype == pl.String and labels[0].endswith(".0") and are_plain_integers(other_ends):
        whole = labels.str.strip_suffix(".0")
        return whole if are_plain_integers(whole) else labels
    return labels


def as_states(labels: pl.Series) -> States:
    """Distinct text labels as states, in their order."""
    if not are_plain_integers(labels):
        return States(labels.to_numpy())
    numbers = labels.cast(pl.Int64, strict=False)
    return (
        States.distinct(list(map(int, labels)))
        if numbers.has_nulls()
        else States(numbers.to_numpy())
    )


def encode_labels(states: States, *, relabel: bool) -> str:
    """Labels as JSON, which holds text, numbers, None and tuples of them."""

    def unknown(label: object) -> object:
        if plain(label) is not label:
            return plain(label)
        if relabel:
            return str(label)
        raise InputError(
            f"no file can hold the label {quoted(label)}; pass relabel=True to write it as text"
        )

    return json.dumps(list(states), default=unknown)


def decode_labels(source: Source, text: str, count: int) -> States:
    def as_tuple(label: Any) -> Any:
        return tuple(map(as_tuple, label)) if type(label) is list else label

    try:
        states = States.of(map(as_tuple, json.loads(text)))
    except (ValueError, TypeError, RecursionError) as error:
        raise source.error(f"the list of states is damaged ({error})") from None
    if len(states) != count:
        raise source.error(f"{len(states):,} labels are listed for {count:,} states")
    return states
