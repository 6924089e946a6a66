"""Graphs that list their vertices and edges as records, as GraphML, GEXF, GML and JSON do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from chainwalk.core.arrays import Flags, Floats, Integers
from chainwalk.core.column_names import find_weight, is_never_weight, is_weight
from chainwalk.core.errors import InputError
from chainwalk.core.memory import available_memory
from chainwalk.core.numbering import Ends
from chainwalk.core.states import States
from chainwalk.core.wording import counted, listed, quoted
from chainwalk.io.labels import as_states
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.source import Source
from chainwalk.io.tables.numbers import parse_numbers

Texts = Sequence[str | None] | pl.Series

MOST_NESTING = 100
_BYTES_PER_VERTEX = 200


@dataclass
class Records:
    """Vertices and edges, in text. Each edge attribute is fetched only if it is used."""

    ids: Texts
    labels: Texts
    sources: Texts
    targets: Texts
    directed: bool | Flags | None
    attributes: Mapping[str, Callable[[], Texts]] = field(default_factory=dict)


def graph_from_records(source: Source, options: Options, records: Records) -> ParsedGraph:
    ids, labels = as_texts(records.ids), as_texts(records.labels)
    ends = pl.concat([as_texts(records.sources), as_texts(records.targets)])
    if ids.has_nulls():
        raise source.error(f"vertex {ids.is_null().arg_max()} (counting from 0) has no id")
    if ends.has_nulls():
        edge = ends.is_null().arg_true()[0] % len(records.sources)
        raise source.error(f"edge {edge} (counting from 0) lacks a source or a target")
    if ids.n_unique() < len(ids):
        raise source.error(f"two vertices have the id {quoted(ids.filter(ids.is_duplicated())[0])}")
    notes = []
    positions = ends.cast(pl.Enum(ids), strict=False)
    if positions.has_nulls():
        unlisted = ends.filter(positions.is_null()).unique(maintain_order=True)
        notes.append(f"ids that only edges mention are states too: {listed(unlisted.to_list())}")
        ids, labels = pl.concat([ids, unlisted]), labels.extend_constant(None, len(unlisted))
        positions = ends.cast(pl.Enum(ids))
    states = name_vertices(ids, labels, notes)
    numbers = positions.to_physical().cast(pl.Int32).to_numpy()
    weights = _weights(source, options, records, notes)
    return ParsedGraph(Ends(states, *np.split(numbers, 2)), weights, records.directed, notes)


def as_texts(values: Texts) -> pl.Series:
    return pl.Series("", values, pl.String)


def name_vertices(ids: pl.Series, labels: pl.Series, notes: list[str]) -> States:
    """Display labels where there are any. Vertices that share one are told apart by their ids."""
    names = labels.zip_with(labels.fill_null("") != "", ids)
    if (is_shared := names.is_duplicated()).any():
        shared = listed(names.filter(is_shared).unique(maintain_order=True).to_list())
        notes.append(f"vertices that share a label have their id added: {shared}")
        names = (names + " (" + ids + ")").zip_with(is_shared, names)
    return as_states(ids if names.is_duplicated().any() else names)


def numbered_vertices(source: Source, count: int) -> States:
    """The states 1 to `count`, for a format that states a count."""
    require_vertices(source, count)
    return States(np.arange(1, count + 1))


def require_vertices(source: Source, count: int) -> None:
    most = min(available_memory() // _BYTES_PER_VERTEX, 2**31 - 1)
    if count > most:
        raise source.error(f"the file claims {count:,} vertices, and memory holds {most:,}")


def vertex_positions(
    source: Source, cells: pl.Series, count: int, line_of: Callable[[int], int | None]
) -> Integers:
    """Vertex numbers from 1 to `count`, as positions from 0."""
    numbers = cells.cast(pl.Int64, strict=False)
    is_valid = numbers.is_between(1, count).fill_null(False)
    if not is_valid.all():
        row = (~is_valid).arg_true()[0]
        found = "nothing" if cells[row] is None else quoted(cells[row])
        raise source.error(f"expected a vertex from 1 to {count:,}, found {found}", line_of(row))
    return (numbers - 1).to_numpy()


def require_all_edges(
    error: Callable[[str], InputError], found: int, stated: int, *, undirected: bool
) -> None:
    """Some publishers count an undirected edge from both of its ends."""
    if found < stated and not (undirected and 2 * found == stated):
        raise error(
            f"the header announces {counted(stated, 'edge')}, and the file has {found:,}, so it "
            "looks cut short; if edges were removed on purpose, correct the count"
        )


def attribute_of(rows: Sequence[Mapping[str, Any]], name: str) -> Callable[[], Texts]:
    return lambda: [None if (value := row.get(name)) is None else str(value) for row in rows]


def _weights(source: Source, options: Options, records: Records, notes: list[str]) -> Floats | None:
    names = list(records.attributes)
    if options.weight is None:
        return None
    if options.weight is ...:
        known = [at for at, name in enumerate(names) if is_weight(name)]
        unused = [name for name in names if not (is_weight(name) or is_never_weight(name))]
        if (column := find_weight(names, known)) is None:
            notes += [f"edge attributes not taken as weights: {listed(unused)}"] * bool(unused)
            return None
        name = names[column]
    elif (name := str(options.weight)) not in names:
        raise source.error(f"no edge has the attribute {name!r}; there are: {listed(names, 12)}")
    cells = as_texts(records.attributes[name]()).str.strip_chars().replace("", None)
    if cells.null_count() == len(cells):
        return None

    def error(message: str, edge: int) -> Any:
        ends = f"{quoted(records.sources[edge])} -> {quoted(records.targets[edge])}"
        return source.error(f"the {name!r} of the edge {ends}: {message}")

    missing = f", and 1 for {counted(cells.null_count(), 'edge')} without" * cells.has_nulls()
    notes.append(f"weights from {name!r}{missing}")
    return parse_numbers(cells, None, error).fill_null(1).to_numpy(writable=True)
