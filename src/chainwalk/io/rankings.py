"""A ranking in a file, such as ``chainwalk rank -o`` writes: a table of states and scores."""

import json
from collections.abc import Sequence
from contextlib import suppress
from math import isclose

import polars as pl

from chainwalk.core.column_names import find_ends
from chainwalk.core.errors import InputError
from chainwalk.core.paths import user_path
from chainwalk.core.results import StateVector
from chainwalk.core.states import States
from chainwalk.core.wording import quoted
from chainwalk.io.formats.parquet import table_of
from chainwalk.io.labels import as_states
from chainwalk.io.parsed import Options
from chainwalk.io.source import Location, Source
from chainwalk.io.tables.table import read_layout, read_table
from chainwalk.io.tables.writing import without_formula_guards

_STATES = {"state", "page", "url", "address", "node", "id", "label", "name"}
_SCORES = {"score", "pagerank", "probability", "value"}
_PLACES = {"rank", "place", "position"}
_TOTALS = {"total", "totals", "grand total", "sum"}


def read_ranking(location: Location) -> StateVector | None:
    """The scores, or None if the file is not a ranking."""
    if isinstance(location, str) and (parts := sorted(user_path(location).glob("ranks-*.parquet"))):
        whole = pl.concat(pl.DataFrame(table_of(Source(part)).columns[:2]) for part in parts)
        return StateVector(States.of(whole[:, 0]), whole[:, 1].to_numpy().astype(float), "reading")
    source = Source(location)
    if source.opening.startswith("{") and '"ranking"' in source.opening:
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            rows = json.loads(source.text)["ranking"]
            scores = pl.Series([row["score"] for row in rows], dtype=pl.Float64).to_numpy()
            return StateVector(States.of(row["state"] for row in rows), scores, "reading")
        raise source.error("the JSON is cut short, or its ranking is not of states and scores")
    try:
        layout = read_layout(source, Options(), lambda cells: _columns(cells) is not None)
    except InputError:
        return None
    if (columns := _columns(layout.head[0].cells)) is None:
        return None
    table = read_table(source, layout, layout.head[0].cells, layout.head[1:])
    labels = without_formula_guards(table.columns[columns[0]].cast(pl.String))
    numbers = table.numbers(columns[1]).cast(pl.Float64).fill_nan(None)
    if (is_lacking := labels.is_null() | numbers.is_null()).any():
        raise table.error("a state or its score is missing", is_lacking.arg_true()[0])
    if labels[-1].casefold() in _TOTALS and isclose(numbers[-1], numbers[:-1].sum(), rel_tol=0.01):
        labels, numbers = labels[:-1], numbers[:-1]
    if not (is_first := labels.is_first_distinct()).all():
        row = (~is_first).arg_true()[0]
        raise table.error(f"{quoted(labels[row])} is listed twice", row)
    # A column named 'rank' holds places if they are whole numbers, and else scores.
    are_places = table.names[columns[1]].casefold() in _PLACES and (numbers % 1 == 0).all()
    return StateVector(
        as_states(labels), (-numbers if are_places else numbers).to_numpy(), "reading"
    )


def _columns(cells: Sequence[str]) -> tuple[int, int] | None:
    names = [cell.strip().casefold() for cell in cells]
    kinds = _STATES, _SCORES if _SCORES.intersection(names) else _PLACES
    found = [[at for at, name in enumerate(names) if name in kind] for kind in kinds]
    is_graph = find_ends(cells) is not None or any("next" in name or name == "to" for name in names)
    return (found[0][0], found[1][0]) if all(found) and not is_graph else None
