"""GraphML, with nested graphs flattened.

Neither networkx nor igraph reads a file that mixes directed and undirected edges.
"""

from functools import partial
from typing import IO, NamedTuple

import numpy as np
import polars as pl

from chainwalk.io import xml_tree
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.records import Records, graph_from_records
from chainwalk.io.source import Source
from chainwalk.io.writable import Writable, write_lines
from chainwalk.io.xml_scan import Places
from chainwalk.io.xml_tree import Tree

_LABEL_KEYS = ("label", "name")
_ROOT = np.zeros(1, np.int64)


class _Key(NamedTuple):
    ids: list[str]
    default: str | None
    is_drawing: bool


def read(source: Source, options: Options) -> ParsedGraph:
    def interpret(tree: Tree) -> ParsedGraph:
        outermost = tree.named("graph", _ROOT)
        if not len(outermost):
            raise source.error("there is no <graph> element")
        graphs = tree.named("graph")
        graphs = graphs[graphs >= outermost[0]]
        graphs = graphs[graphs < outermost[1]] if len(outermost) > 1 else graphs
        if len(tree.named("hyperedge", graphs)):
            raise source.error("the graph has hyperedges, which a chain cannot hold")
        graph = graph_from_records(source, options, _records(tree, graphs))
        graph.notes += [f"the first of {len(outermost)} graphs in the file"] * (len(outermost) > 1)
        return graph

    return xml_tree.read_tree(source, "graphml", interpret)


def _records(tree: Tree, graphs: Places) -> Records:
    nodes, edges = tree.named("node", graphs), tree.named("edge", graphs)
    defaults = tree.attribute(graphs, "edgedefault")
    is_directed = (defaults.fill_null(defaults[0] or "") != "undirected").to_numpy()
    by_default = is_directed[np.searchsorted(graphs, tree.parents[edges])]

    def values(elements: Places, key: _Key) -> pl.Series:
        data = tree.named("data", elements)
        data = data[tree.attribute(data, "key").is_in(key.ids).fill_null(False).to_numpy()]
        return tree.spread(elements, tree.parents[data], tree.text(data), key.default)

    node_keys = {name.lower(): key for name, key in _keys(tree, "node").items()}
    if label_keys := [node_keys[name] for name in _LABEL_KEYS if name in node_keys]:
        labels = values(nodes, label_keys[0])
    else:  # yEd keeps labels among the drawing instructions. A node's first one counts.
        drawn = tree.named_anywhere("NodeLabel")[::-1] if "nodegraphics" in node_keys else nodes[:0]
        owners = tree.nearest_above(drawn, nodes)
        labels = tree.spread(nodes, owners, tree.text(drawn).str.strip_chars(), None)
    return Records(
        tree.attribute(nodes, "id"),
        labels,
        tree.attribute(edges, "source"),
        tree.attribute(edges, "target"),
        xml_tree.directions(tree.attribute(edges, "directed"), by_default, ["false", "0"]),
        {
            name: partial(values, edges, key)
            for name, key in _keys(tree, "edge").items()
            if not key.is_drawing
        },
    )


def _keys(tree: Tree, kind: str) -> dict[str, _Key]:
    keys = tree.named("key", _ROOT)
    stated = tree.named("default", keys)
    defaults = tree.spread(keys, tree.parents[stated], tree.text(stated), None)
    columns = (tree.attribute(keys, name) for name in ("for", "id", "attr.name", "yfiles.type"))
    found: dict[str, _Key] = {}
    for used_for, id, name, drawing, default in zip(*columns, defaults, strict=True):
        if used_for in (kind, "all", None):  # networkx declares a name once for each type.
            key = found.setdefault(name or drawing or id or "", _Key([], default, bool(drawing)))
            key.ids.append(id or "")
    return found


def write(writable: Writable, stream: IO[bytes]) -> None:
    ids = xml_tree.escaped(writable.labels(xml_tree.UNWRITABLE).cast(pl.String))
    stream.write(
        b'<?xml version="1.0" encoding="UTF-8"?>\n'
        b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        b'<key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n'
        b'<graph edgedefault="directed">\n'
    )
    write_lines(stream, '<node id="{}"/>', ids.to_frame())
    edge = '<edge source="{}" target="{}"><data key="weight">{}</data></edge>'
    write_lines(stream, edge, writable.arcs(ids))
    stream.write(b"</graph>\n</graphml>\n")
