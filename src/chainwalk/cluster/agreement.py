"""Pieces are read apart, so check that they were read alike, and add up to what is stated."""

from collections.abc import Sequence
from typing import NamedTuple

from chainwalk.core.errors import InputError
from chainwalk.core.wording import listed
from chainwalk.io.edge_table import require_direction_stated
from chainwalk.io.records import require_all_edges
from chainwalk.io.tables.table import DOUBTFUL_COMMENTS


class Reading(NamedTuple):
    """How one piece was read. `columns` has the position and name of each one that was used."""

    name: str
    columns: tuple[tuple[int, str], ...]
    direction: str
    n_rows: int
    n_stated: int
    mirrors_merge: bool
    may_be_undirected: bool
    has_marked_labels: bool
    notes: list[str]

    def describe_columns(self) -> str:
        return f"{self.name} gives {listed([name or at for at, name in self.columns])}"


def agreed_notes(readings: Sequence[Reading]) -> list[str]:
    """What was assumed of the whole. Pieces that would not make one table are refused."""
    named = next((each for each in readings if _names(each)), readings[0])
    nameless = next((each for each in readings if not _names(each)), None)
    for reading in readings:
        if _names(reading) and _names(reading) != _names(named):
            raise _columns_differ(named, reading)
        if nameless and _positions(reading) != _positions(nameless):
            raise _columns_differ(nameless, reading)
        if reading.direction != named.direction:
            raise InputError(
                f"{named.name} is read as {named.direction}, and {reading.name} as "
                f"{reading.direction}; give every file the same header, or if they differ only in "
                "direction pass directed=False or directed=True"
            )
    _require_comments_alike(readings)
    n_rows = sum(reading.n_rows for reading in readings)
    if all(reading.may_be_undirected for reading in readings):
        require_direction_stated(n_rows, InputError)
    # Files may each state their own count, or one or all of them that of the whole.
    stated = sum({reading.n_stated for reading in readings})
    fullest = max(readings, key=lambda reading: reading.n_stated)
    require_all_edges(
        lambda fault: InputError(f"{fullest.name}: {fault}"),
        n_rows,
        stated,
        undirected=named.direction != "directed",
    )
    alike = (each for each in readings if _names(each) == _names(named))
    return list(dict.fromkeys(note for reading in alike for note in reading.notes))[:20]


def _names(reading: Reading) -> list[str]:
    names = [name.casefold() for _, name in reading.columns]
    return names if any(names) else []


def _positions(reading: Reading) -> list[int]:
    return [at for at, _ in reading.columns]


def _columns_differ(first: Reading, second: Reading) -> InputError:
    return InputError(
        f"the columns differ: {first.describe_columns()}, and {second.describe_columns()}; "
        "give every file the same header, or pass source=, target= and weight="
    )


def _require_comments_alike(readings: Sequence[Reading]) -> None:
    """A row that begins with # is a comment only if no name anywhere begins so."""
    if marked := next((each for each in readings if each.has_marked_labels), None):
        for reading in readings:
            for note in reading.notes:
                if note.startswith(DOUBTFUL_COMMENTS):
                    raise InputError(
                        f"{marked.name} has names that begin with # or %, but in {reading.name} "
                        f"such rows would be {note}"
                    )
