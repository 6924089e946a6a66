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
from chainwalk.io.dot_limits import COMMENT, QUOTED, require_within_limits
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.records import Records, graph_from_records
from chainwalk.io.source import Source
from chainwalk.io.writable import Writable, write_lines

_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "&#13;", "&": "&amp;"}
_ESCAPED = re.compile(r"\\(.)|&#?\w{1,10};")
_TOKEN = re.compile(rf"{QUOTED}|{COMMENT}|\bcharset(?=\s*=)", re.S)
_SHIELD = "\ufdd0"  # Unicode keeps this code for a program's own use.


def read(source: Source, options: Options) -> ParsedGraph:
    pygraphviz = import_extra("pygraphviz", "dot")
    require_within_limits(source)
    try:
        graph = pygraphviz.AGraph(string=_TOKEN.sub(_prepared, source.text))
        nodes = graph.nodes()
        ends = [(_restored(tail), _restored(head)) for tail, head in graph.edges_iter()]
    except (ValueError, TypeError):
        raise source.error("the DOT is malformed or cut short") from None

    def values(name: str) -> list[str | None]:
        return [_restored(edge.attr[name] or "") or None for edge in graph.edges_iter()]

    names = [name for name in graph.edge_attr if name != "weight" or options.weight == "weight"]
    # In a digraph, an edge drawn with two arrowheads or none goes both ways.
    arrows = values("dir") if "dir" in graph.edge_attr else []
    is_one_way = np.array([arrow not in ("both", "none") for arrow in arrows], bool)
    records = Records(
        list(map(_restored, nodes)),
        [_label(node) for node in nodes] if "label" in graph.node_attr else [None] * len(nodes),
        [tail for tail, _ in ends],
        [head for _, head in ends],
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


def _prepared(found: re.Match[str]) -> str:
    if found[0] == "charset":  # The text is already decoded, whatever the file says.
        return "original_charset"
    if found[0] == '""' or found[0].startswith('"%'):  # Graphviz would forget such a name.
        return '"' + _SHIELD + found[0][1:]
    return found[0]


def _restored(text: str) -> str:
    return str(text).replace(_SHIELD, "")


def _label(node: Any) -> str:
    def meaning(found: re.Match[str]) -> str:
        if found[1] is None:
            return html.unescape(found[0])
        return {"N": str(node), "n": "\n", "l": "\n", "r": "\n"}.get(found[1], found[1])

    return _restored(_ESCAPED.sub(meaning, node.attr["label"] or ""))


def write(writable: Writable, stream: IO[bytes]) -> None:
    labels = writable.labels().cast(pl.String).str.replace_many(_ESCAPES)
    stream.write(b"digraph {\n")
    write_lines(stream, '  {} [label="{}"];', labels.to_frame().with_row_index())
    edge = '  {} -> {} [value="{}"];' if writable.has_weights else "  {} -> {};"
    write_lines(stream, edge, writable.arcs())
    stream.write(b"}\n")
