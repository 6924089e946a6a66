"""Node-link JSON, as networkx and D3 write it."""

import json
from typing import Any

from chainwalk.core.column_names import find_ends
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.records import Records, attribute_of, graph_from_records
from chainwalk.io.source import Source


def read(source: Source, options: Options) -> ParsedGraph:
    document = _parse(source)
    nodes, edges = document.get("nodes", []), document.get("links", document.get("edges"))
    if not (isinstance(nodes, list) and isinstance(edges, list)):
        raise source.error('node-link JSON needs a list of "nodes", and of "links" or "edges"')
    if not all(type(edge) is dict for edge in edges):
        raise source.error('each link must be an object with a "source" and a "target"')
    nodes = [node if type(node) is dict else {"id": node} for node in nodes]
    names = sorted(set().union(*edges))
    ends = [names[end] for end in find_ends(names) or ()] or ["source", "target"]
    for edge in edges if edges and type(edges[0].get(ends[0])) is dict else ():
        # D3's simulation replaces each end by its node.
        edge.update(
            {
                end: edge[end].get("id", edge[end].get("index"))
                for end in ends
                if type(edge.get(end)) is dict
            }
        )
    sources, targets = (attribute_of(edges, end)() for end in ends)
    ids, labels = attribute_of(nodes, "id")(), attribute_of(nodes, "label")()
    if not any(labels):
        labels = attribute_of(nodes, "name")()
    # D3's links may give each end's place in the list of nodes.
    by_place = bool(edges) and type(edges[0].get(ends[0])) is int
    if (
        by_place
        and not any(type(node.get("id")) is int for node in nodes)
        and sources[0] not in ids
    ):
        ids, labels = list(map(str, range(len(nodes)))), labels if any(labels) else ids
    elif not any(ids):
        ids = labels
    attributes = {name: attribute_of(edges, name) for name in names if name not in ends}
    records = Records(
        ids,
        labels,
        sources,
        targets,
        str(document.get("directed")).lower() in ("true", "1"),
        attributes,
    )
    graph = graph_from_records(source, options, records)
    graph.is_direction_assumed = "directed" not in document
    return graph


def _parse(source: Source) -> dict[str, Any]:
    try:
        document = json.loads(source.text)
    except json.JSONDecodeError as error:
        raise source.error(
            f"the JSON is malformed or cut short ({error.msg})", error.lineno
        ) from None
    except (RecursionError, ValueError):
        raise source.error("the JSON is nested too deeply, or has an enormous number") from None
    return document if isinstance(document, dict) else {}
