"""GEXF, Gephi's format, in any version. networkx refuses version 1.3 and mixed directions."""

from collections.abc import Callable
from functools import partial
from typing import IO
from xml.etree.ElementTree import Element

import polars as pl

from chainwalk.io import xml_tree
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.records import Records, graph_from_records
from chainwalk.io.source import Source
from chainwalk.io.writable import Writable, write_lines


def read(source: Source, options: Options) -> ParsedGraph:
    def interpret(root: Element, space: str) -> ParsedGraph:
        graph = root.find(space + "graph")
        if graph is None:
            raise source.error("there is no <graph> element")
        nodes, edges = list(graph.iter(space + "node")), list(graph.iter(space + "edge"))

        def values(attribute: Element) -> list[str | None]:
            wanted, default = attribute.get("id"), attribute.findtext(space + "default")
            return [_value(source, edge, space, wanted, default) for edge in edges]

        declared = graph.iterfind(f"{space}attributes[@class='edge']/{space}attribute")
        attributes: dict[str, Callable[[], list[str | None]]] = {
            each.get("title") or each.get("id", ""): partial(values, each) for each in declared
        }
        weights = [edge.get("weight") for edge in edges]
        if any(weights):
            attributes["weight"] = weights.copy
        # The specification's default is undirected.
        default = graph.get("defaultedgetype", "").lower() == "directed"
        records = Records(
            [node.get("id") for node in nodes],
            [node.get("label") for node in nodes],
            [edge.get("source") for edge in edges],
            [edge.get("target") for edge in edges],
            xml_tree.directions(
                [edge.get("type") for edge in edges], default, ("undirected", "mutual")
            ),
            attributes,
        )
        return graph_from_records(source, options, records)

    return xml_tree.read_tree(source, "gexf", interpret)


def _value(
    source: Source, edge: Element, space: str, wanted: str | None, default: str | None
) -> str | None:
    entries = edge.iter(space + "attvalue")
    found = {entry.get("value") for entry in entries if entry.get("for", entry.get("id")) == wanted}
    if len(found) > 1:
        raise source.error(
            "an edge's weight changes over time; export one moment, or pass weight=None"
        )
    return found.pop() if found else default


def write(writable: Writable, stream: IO[bytes]) -> None:
    ids = xml_tree.escaped(writable.labels(xml_tree.UNWRITABLE).cast(pl.String))
    stream.write(
        b'<?xml version="1.0" encoding="UTF-8"?>\n'
        b'<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
        b'<graph defaultedgetype="directed">\n<nodes>\n'
    )
    write_lines(stream, '<node id="{}" label="{}"/>', pl.DataFrame({"id": ids, "label": ids}))
    stream.write(b"</nodes>\n<edges>\n")
    edge = '<edge id="{}" source="{}" target="{}" weight="{}"/>'
    write_lines(stream, edge, writable.arcs(ids).with_row_index())
    stream.write(b"</edges>\n</graph>\n</gexf>\n")
