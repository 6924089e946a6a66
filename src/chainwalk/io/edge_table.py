"""A table with one edge in each row: which columns are the ends, and which is the weight."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from chainwalk.core.arrays import Flags
from chainwalk.core.chain import arcs_of
from chainwalk.core.column_names import find_column, find_ends, find_numbered_ends, find_weight
from chainwalk.core.errors import InputError
from chainwalk.core.numbering import holds_text
from chainwalk.core.wording import listed, quoted
from chainwalk.io.labels import are_plain_integers, number_labels
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.source import Source
from chainwalk.io.tables.rows import WHITESPACE, looks_numeric
from chainwalk.io.tables.table import Table
from chainwalk.io.writable import Writable

# With this many edges, all ascending, chance is no explanation.
_SUSPICIOUSLY_MANY = 50
_UNIX_SECONDS = 3e8, 4.2e9  # The years 1979 to 2103.


def is_edge_header(cells: Sequence[str], options: Options) -> bool:
    """Whether these cells name the columns of a table of edges."""
    asked = [options.source, options.target, options.weight]
    wanted = {name.casefold() for name in asked if isinstance(name, str) and not name.isdecimal()}
    if wanted and wanted <= {cell.casefold() for cell in cells}:
        return True
    return not any(map(looks_numeric, cells)) and find_ends(cells) is not None


def graph_from_table(
    table: Table, options: Options, *, directed: bool | None = None
) -> ParsedGraph:
    """The edges of a table. `directed` is what the file says outside the table, if anything."""
    if len(table.columns) < 2:
        raise table.error("an edge needs a source and a target, and this row has one field", 0)
    try:
        source, target = _choose_ends(table, options)
        weight = _choose_weight(table, options, (source, target))
    except InputError as error:
        raise table.error(str(error)) from None
    for column, role in ((source, "source"), (target, "target"), (weight, "weight")):
        if column is not None and table.columns[column].has_nulls():
            cure = "; fill it in, or pass weight=None" if role == "weight" else ""
            if role == "target":
                cure = "; for an adjacency list, pass format='adjlist'"
            row = table.columns[column].is_null().arg_true()[0]
            raise table.error(f"the {role} is missing{cure}", row)
    graph = ParsedGraph(
        number_labels(table.columns[source], table.columns[target]),
        directed=_directions(table, directed),
        notes=[*table.notes],
        mirrors_merge=weight is None,
        line_of=table.line_of,
        columns=tuple((at, table.names[at]) for at in (source, target, weight) if at is not None),
    )
    if any(table.names):
        graph.notes.append(f"edges from {_title(table, source)} to {_title(table, target)}")
    else:
        graph.notes.append("no header")
    if weight is not None:
        graph.weights = table.numbers(weight).to_numpy(writable=True)
        graph.notes.append(f"weights from {_title(table, weight)}")
    return graph


def refuse_if_ascending(graph: ParsedGraph, source: Source, options: Options) -> None:
    """Undirected graphs are published with the smaller end first, and often say nothing more."""
    states, sources, targets = graph.ends
    if graph.directed is not None or options.directed is not None or not states.are_integers:
        return
    if not options.is_part and (sources < targets).all():
        require_direction_stated(len(sources), source.error)


def require_direction_stated(n_ascending: int, error: Callable[[str], InputError]) -> None:
    if n_ascending >= _SUSPICIOUSLY_MANY:
        raise error(
            f"all {n_ascending:,} edges go from a smaller number to a larger, which is how "
            "undirected graphs are often listed; pass directed=False or directed=True"
        )


def edges_of(writable: Writable, labels: pl.Series) -> pl.DataFrame:
    """A chain as a table that reads back without options. A lone state is a loop of weight 0."""
    arcs, edges = arcs_of(writable.chain), writable.arcs()
    is_lone = arcs.out_degrees() == 0
    is_lone[arcs.targets] = False
    lone = np.flatnonzero(is_lone).astype(np.uint32)
    edges.vstack(
        pl.DataFrame({"source": lone, "target": lone, "weight": 0.0 * lone}), in_place=True
    )
    # Text is numbered as it appears, so keep the states' order if some order of the edges does.
    newest = np.maximum.accumulate(edges[:, :2].to_numpy().ravel())
    if not labels.dtype.is_integer() and (np.diff(newest.astype(int), prepend=-1) > 1).any():
        ends = "source", "target"
        keys = pl.max_horizontal(ends), pl.min_horizontal(ends), "source"
        edges = edges.sort(keys, descending=[False, True, False])
    edges = edges.with_columns(labels.gather(edges[end]).alias(end) for end in ("source", "target"))
    if not (writable.has_weights or len(lone)):
        edges = edges.drop("weight")
    if len(edges) >= _SUSPICIOUSLY_MANY and are_plain_integers(labels):
        source, target = (pl.col(end).cast(pl.Float64) for end in ("source", "target"))
        if edges.select((source <= target).all()).item():
            edges = edges.with_columns(type=pl.lit("Directed"))
    return edges


def _title(table: Table, column: int) -> str:
    return quoted(table.names[column]) if table.names[column] else f"column {column}"


def _choose_ends(table: Table, options: Options) -> tuple[int, int]:
    names = table.names
    usual = find_ends(names) or find_numbered_ends(names)
    if usual is None:
        # A data frame saved with its index has an unnamed first column.
        has_index = len(names) > 2 and not names[0] and bool(names[1])
        filled = [at for at, cells in enumerate(table.columns) if names[at] or cells.count()]
        filled = filled[1:] if has_index and filled[0] == 0 else filled
        usual = (filled[0], filled[1]) if len(filled) > 1 else (0, 1)
    source, target = (
        default if asked is None else find_column(names, asked, option)
        for default, asked, option in zip(
            usual, (options.source, options.target), ("source", "target"), strict=True
        )
    )
    if source == target:
        raise InputError(f"{_title(table, source)} is both ends; pass source= and target=")
    return source, target


def _choose_weight(table: Table, options: Options, ends: tuple[int, int]) -> int | None:
    if options.weight is None:
        return None
    if options.weight is not ...:
        return find_column(table.names, options.weight, "weight")
    further = [
        column
        for column, cells in enumerate(table.columns)
        if column not in ends and cells.null_count() < len(cells)
    ]
    numeric = [column for column in further if table.holds_numbers(column)]
    if any(table.names[column] for column in further):
        # Text under the name 'weight' is a fault to report, not a column to pass over.
        named = [column for column in further if table.names[column].casefold() == "weight"]
        return find_weight(table.names, named or numeric)
    if any(table.names) and further == [0]:
        return None
    if further[:1] != numeric[:1] and table.separator == WHITESPACE:
        first_row = listed([column[0] for column in table.columns], most=6)
        raise InputError(
            f"the rows have words after the second field ({first_row}); if names hold spaces, "
            "quote them; otherwise pass weight=None, with source= and target= if need be"
        )
    if not numeric:
        return None
    if _holds_unix_times(table, numeric[0]):
        fault = f"column {numeric[0]} looks like Unix times"
    elif not all(_holds_unix_times(table, column) for column in numeric[1:]):
        fault = f"the columns {listed(numeric)} all hold numbers, and have no names"
    else:
        return numeric[0]
    raise InputError(
        f"{fault}; pass weight={numeric[0]} (columns count from 0) to use it as weights, "
        "or weight=None for none"
    )


def _holds_unix_times(table: Table, column: int) -> bool:
    cells = table.columns[column].head(1000).cast(pl.String)
    values = cells.cast(pl.Float64, strict=False).drop_nulls().to_numpy()
    earliest, latest = _UNIX_SECONDS
    return len(values) > 0 and any(
        np.mean((earliest * unit <= values) & (values <= latest * unit)) >= 0.9
        for unit in (1, 1e3, 1e6, 1e9)
    )


def _directions(table: Table, otherwise: bool | None) -> bool | Flags | None:
    """Gephi's edge tables say of each edge whether it is directed, in a column called Type."""
    for name, cells in zip(table.names, table.columns, strict=True):
        if name.casefold() == "type" and holds_text(cells):
            kinds = cells.cast(pl.String).str.to_lowercase()
            if kinds.is_in(["directed", "undirected", "mutual"]).any():
                return ~kinds.is_in(["undirected", "mutual"]).fill_null(False).to_numpy()
    return otherwise
