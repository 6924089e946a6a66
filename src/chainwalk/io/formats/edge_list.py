"""Edge lists: SNAP, CSV and TSV."""

import re
from functools import partial

from chainwalk.core.column_names import find_numbered_ends
from chainwalk.io.edge_table import graph_from_table, is_edge_header, refuse_if_ascending
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.source import Source
from chainwalk.io.tables.layout import Layout
from chainwalk.io.tables.table import has_header, names_in_comments, read_layout, read_table

_STATED_DIRECTION = re.compile(r"[#%\s]*(un)?directed\b|.*\b(un)?directed (graph|network)", re.I)


def read(source: Source, options: Options) -> ParsedGraph:
    is_header = partial(is_edge_header, options=options)
    layout = read_layout(source, options, is_header)
    header = options.header
    if header is None:
        header = has_header(layout, is_header) or _has_numbered_header(layout)
    if header:
        table = read_table(source, layout, layout.head[0].cells, layout.head[1:])
    else:
        table = read_table(source, layout, names_in_comments(layout, is_header) or [], layout.head)
    graph = graph_from_table(table, options, directed=_stated_direction(table.comments))
    refuse_if_ascending(graph, table, options)
    return graph


def _has_numbered_header(layout: Layout) -> bool:
    """Whether the first row is like 'node1, node2', over rows that are not like 'node2, node3'."""
    first = layout.head[0].cells
    if (ends := find_numbered_ends(first)) is None or len(layout.head) == 1:
        return False
    stem = first[ends[0]][:-1]
    return not any(cell.startswith(stem) for row in layout.head[1:] for cell in row.cells)


def _stated_direction(comments: list[str]) -> bool | None:
    for comment in comments:
        if found := _STATED_DIRECTION.match(comment):
            return not (found[1] or found[2])
    return None
