"""GEXF, Gephi's format, in any version. networkx refuses version 1.3 and mixed directions."""

from collections.abc import Callable
from functools import partial
from typing import IO

import numpy as np
import polars as pl

from chainwalk.io import xml_tree
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.records import Records, graph_from_records
from chainwalk.io.source import Source
from chainwalk.io.writable import Writable, write_lines
from chainwalk.io.xml_scan import Places
from chainwalk.io.xml_tree import Tree


def read(source: Source, options: Options) -> ParsedGraph:
    def interpret(tree: Tree) -> ParsedGraph:
        graph = tree.named("graph")[:1]
        if not len(graph):
            raise source.error("there is no <graph> element")
        nodes, edges = tree.named("node"), tree.named("edge")
        lists = tree.named("attributes", graph)
        is_for_edges = tree.attribute(lists, "class").eq_missing("edge").to_numpy()
        declared = tree.named("attribute", lists[is_for_edges])
        stated = tree.named("default", declared)
        defaults = tree.spread(declared, tree.parents[stated], tree.text(stated), None)
        names = (tree.attribute(declared, name) for name in ("title", "id"))
        attributes: dict[str, Callable[[], pl.Series]] = {
            title or id or "": partial(_values, source, tree, edges, id, default)
            for title, id, default in zip(*names, defaults, strict=True)
        }
        weights = tree.attribute(edges, "weight")
        if weights.null_count() < len(weights):
            attributes["weight"] = weights.clone
        # The specification's default is undirected.
        default = (tree.attribute(graph, "defaultedgetype")[0] or "").lower() == "directed"
        records = Records(
            tree.attribute(nodes, "id"),
            tree.attribute(nodes, "label"),
            tree.attribute(edges, "source"),
            tree.attribute(edges, "target"),
            xml_tree.directions(tree.attribute(edges, "type"), default, ["undirected", "mutual"]),
            attributes,
        )
        return graph_from_records(source, options, records)

    return xml_tree.read_tree(source, "gexf", interpret)


def _values(
    source: Source, tree: Tree, edges: Places, wanted: str | None, default: str | None
) -> pl.Series:
    entries = tree.named("attvalue", tree.named("attvalues", edges))
    keys = tree.attribute(entries, "for").fill_null(tree.attribute(entries, "id"))
    entries = entries[keys.eq_missing(wanted).to_numpy()]
    owners, values = tree.nearest_above(entries, edges), tree.attribute(entries, "value")
    if len(pl.DataFrame({"edge": owners, "value": values}).unique()) > len(np.unique(owners)):
        raise source.error(
            "an edge's weight changes over time; export one moment, or pass weight=None"
        )
    return tree.spread(edges, owners, values, default)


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
