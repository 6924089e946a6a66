"""GraphML, with nested graphs flattened.

Neither networkx nor igraph reads a file that mixes directed and undirected edges.
"""

from functools import partial
from typing import IO
from xml.etree.ElementTree import Element

import numpy as np
import polars as pl

from chainwalk.io import xml_tree
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.records import Records, graph_from_records
from chainwalk.io.source import Source
from chainwalk.io.writable import Writable, write_lines

_LABEL_KEYS = ("label", "name")


def read(source: Source, options: Options) -> ParsedGraph:
    def interpret(root: Element, space: str) -> ParsedGraph:
        graphs = root.findall(space + "graph")
        if not graphs:
            raise source.error("there is no <graph> element")
        if next(graphs[0].iter(space + "hyperedge"), None) is not None:
            raise source.error("the graph has hyperedges, which a chain cannot hold")
        graph = graph_from_records(source, options, _records(root, graphs[0], space))
        graph.notes += [f"the first of {len(graphs)} graphs in the file"] * (len(graphs) > 1)
        return graph

    return xml_tree.read_tree(source, "graphml", interpret)


def _records(root: Element, graph: Element, space: str) -> Records:
    nodes, edges, directed = list(graph.iter(space + "node")), [], []
    for part in graph.iter(space + "graph"):
        own = part.findall(space + "edge")
        default = part.get("edgedefault", graph.get("edgedefault")) != "undirected"
        stated = [edge.get("directed") for edge in own]
        directed.append(
            np.broadcast_to(xml_tree.directions(stated, default, ("false", "0")), len(own))
        )
        edges += own

    def keys_for(kind: str) -> dict[str, Element]:
        keys = (
            key for key in root.findall(space + "key") if key.get("for", "all") in (kind, "all")
        )
        return {
            key.get("attr.name") or key.get("yfiles.type") or key.get("id", ""): key for key in keys
        }

    def values(elements: list[Element], key: Element) -> list[str | None]:
        wanted, default = key.get("id"), key.findtext(space + "default")
        found: list[str | None] = [default] * len(elements)
        for at, element in enumerate(elements):
            for data in element:
                if data.get("key") == wanted:
                    found[at] = data.text
        return found

    node_keys = {name.lower(): key for name, key in keys_for("node").items()}
    if label_keys := [node_keys[name] for name in _LABEL_KEYS if name in node_keys]:
        labels = values(nodes, label_keys[0])
    elif "nodegraphics" in node_keys:  # yEd keeps labels among the drawing instructions.
        labels = [(node.findtext("./{*}data//{*}NodeLabel") or "").strip() for node in nodes]
    else:
        labels = [None] * len(nodes)
    return Records(
        [node.get("id") for node in nodes],
        labels,
        [edge.get("source") for edge in edges],
        [edge.get("target") for edge in edges],
        np.concatenate(directed),
        {
            name: partial(values, edges, key)
            for name, key in keys_for("edge").items()
            if "yfiles.type" not in key.attrib
        },
    )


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
