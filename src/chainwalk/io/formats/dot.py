"""Graphviz's DOT, read by Graphviz itself.

DOT's ``weight`` is a hint for the layout, so it is used only on request. We write weights as
``value``.
"""

import html
import re
from functools import partial
from typing import IO, Any

import numpy as np
import polars as pl

from chainwalk.core.extras import import_extra
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.records import Records, graph_from_records
from chainwalk.io.source import Source
from chainwalk.io.writable import Writable, write_lines

_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "&#13;", "&": "&amp;"}
_ESCAPED = re.compile(r"\\(.)|&#?\w{1,10};")
_CHARSET = re.compile(r'("(?:[^"\\]|\\.)*+")|\bcharset(?=\s*=)', re.S)


def read(source: Source, options: Options) -> ParsedGraph:
    pygraphviz = import_extra("pygraphviz", "dot")
    # The text is already decoded, so the file's own word on its encoding must not count.
    text = _CHARSET.sub(lambda found: found[1] or "original_charset", source.text)
    try:
        graph = pygraphviz.AGraph(string=text)
    except ValueError:
        raise source.error("the DOT is malformed or cut short") from None
    nodes, edges = graph.nodes(), graph.edges()

    def values(name: str) -> list[str | None]:
        return [edge.attr[name] for edge in edges]

    names = [name for name in graph.edge_attr if name != "weight" or options.weight == "weight"]
    # In a digraph, an edge drawn with two arrowheads or none goes both ways.
    arrows = values("dir") if "dir" in graph.edge_attr else []
    is_one_way = np.array([arrow not in ("both", "none") for arrow in arrows], bool)
    records = Records(
        list(map(str, nodes)),
        [_label(node) for node in nodes] if "label" in graph.node_attr else [None] * len(nodes),
        [str(edge[0]) for edge in edges],
        [str(edge[1]) for edge in edges],
        is_one_way if arrows and graph.is_directed() else graph.is_directed(),
        {name: partial(values, name) for name in names},
    )
    parsed = graph_from_records(source, options, records)
    if "back" in arrows:
        parsed.notes.append("dir=back only moves an arrowhead; each edge goes as it is written")
    if "weight" in graph.edge_attr and options.weight is ...:
        parsed.notes.append(
            "DOT's 'weight' guides the layout, and is unused (pass weight='weight')"
        )
    return parsed


def _label(node: Any) -> str:
    def meaning(found: re.Match[str]) -> str:
        if found[1] is None:
            return html.unescape(found[0])
        return {"N": str(node), "n": "\n", "l": "\n", "r": "\n"}.get(found[1], found[1])

    return _ESCAPED.sub(meaning, node.attr["label"] or "")


def write(writable: Writable, stream: IO[bytes]) -> None:
    labels = writable.labels().cast(pl.String).str.replace_many(_ESCAPES)
    stream.write(b"digraph {\n")
    write_lines(stream, '  {} [label="{}"];', labels.to_frame().with_row_index())
    edge = '  {} -> {} [value="{}"];' if writable.has_weights else "  {} -> {};"
    write_lines(stream, edge, writable.arcs())
    stream.write(b"}\n")
