"""Edge lists and matrices in delimited text: CSV, TSV, SNAP, KONECT and their kin."""

from functools import partial
from typing import IO

from chainwalk.core.column_names import find_numbered_ends
from chainwalk.io.edge_dialects import Preamble, followed_links, without_attribute_dicts
from chainwalk.io.edge_table import edges_of, graph_from_table, is_edge_header, refuse_if_ascending
from chainwalk.io.matrix_table import Grid, graph_from_matrix
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.source import Source
from chainwalk.io.tables.layout import Layout
from chainwalk.io.tables.table import has_header, names_in_comments, read_layout, read_table
from chainwalk.io.tables.writing import write_table
from chainwalk.io.writable import Writable


def read(source: Source, options: Options) -> ParsedGraph:
    source.text = without_attribute_dicts(source.text)
    is_header = partial(is_edge_header, options=options)
    layout = read_layout(source, options, is_header)
    preamble, grid = Preamble.of(layout.comments), Grid.of(layout, options.header)
    names = names_in_comments(layout, is_header) or (preamble.names or [])[: layout.width]
    is_said_to_be_edges = (
        options.format == "edgelist"
        or source.suffix in (".edges", ".edgelist")
        or bool(names or preamble.n_edges)
        or options.weight not in (..., None)
        or (options.source, options.target) != (None, None)
        or is_header(layout.head[0].cells)
        or _has_numbered_header(layout)
    )
    kind = "matrix" if options.format in ("matrix", "adjacency") or options.columns else "edges"
    if kind == "edges" and not is_said_to_be_edges:
        kind = grid.kind()
    if kind == "either":
        raise source.error(
            f"these {len(grid.rows) - grid.has_header} rows could be a matrix or as many edges; "
            "pass format='matrix' or format='edgelist'"
        )
    if kind == "edges":
        return _read_edges(source, options, layout, preamble, names)
    layout.width = max(map(len, grid.rows))
    body = layout.head[grid.has_header :]
    return graph_from_matrix(read_table(source, layout, grid.names, body), grid, options)


def write(writable: Writable, stream: IO[bytes]) -> None:
    # A reader takes a carriage return for the end of a line, even within quotes.
    edges = edges_of(writable, writable.labels(unwritable="[\x00\r]"))
    write_table(stream, edges, "," if writable.suffix == ".csv" else "\t")


def starts_with_header(layout: Layout, options: Options) -> bool:
    if options.header is not None:
        return options.header
    return has_header(layout, partial(is_edge_header, options=options)) or _has_numbered_header(
        layout
    )


def _read_edges(
    source: Source,
    options: Options,
    layout: Layout,
    preamble: Preamble,
    names: list[str],
) -> ParsedGraph:
    header = starts_with_header(layout, options)
    if not (header or names) and len({len(row.cells) for row in layout.head}) > 2:
        raise source.error(
            "the rows have many different lengths; if each is a state and its targets, pass "
            "format='adjlist'; if names hold the separator, quote them"
        )
    table = read_table(
        source, layout, layout.head[0].cells if header else names, layout.head[header:]
    )
    table = followed_links(table, options)
    graph = graph_from_table(table, options, directed=preamble.directed)
    preamble.apply(graph, table, options)
    refuse_if_ascending(graph, source, options)
    return graph


def _has_numbered_header(layout: Layout) -> bool:
    """Whether the first row is like 'node1, node2', over rows that are not like 'node2, node3'."""
    first = layout.head[0].cells
    if len(first) > 20 or (ends := find_numbered_ends(first)) is None or len(layout.head) == 1:
        return False
    stem = first[ends[0]][:-1]
    if stem + "3" in first or not any(map(str.isalpha, stem)):
        return False
    return not any(cell.startswith(stem) for row in layout.head[1:] for cell in row.cells)
