"""GML: nested lists of keys and values.

networkx refuses repeated edges and vertices without labels. igraph refuses text ids, and leaves
the character references that networkx writes undecoded.
"""

import html
import re
from functools import partial

import numpy as np
import polars as pl

from chainwalk.core.arrays import Integers
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.records import MOST_NESTING, Records, graph_from_records
from chainwalk.io.source import Source

_TOKEN = r'"[^"]*"|#.*|[\[\]]|[^\s\[\]]+'
_REFERENCE = re.compile(r"&#?\w{1,10};")  # With its semicolon, so that a URL keeps its &copy=1.
_TRUE = ["1", '"1"', "true", "True", '"true"', '"True"']


def read(source: Source, options: Options) -> ParsedGraph:
    keys, values, depths = _pairs(source)
    opens = (values == "[").to_numpy()
    graphs = np.flatnonzero(opens & (depths == 0) & (keys == "graph").to_numpy())
    if len(graphs) == 0:
        raise source.error("there is no 'graph [' list")
    first = graphs[0] + 1
    inside = slice(first, first + int(np.argmin(np.append(depths[first:], 0) > 0)))
    pairs = pl.DataFrame({"key": keys, "value": values, "depth": depths})[inside]
    is_item = pl.col("depth") == 1
    pairs = pairs.with_columns(item=is_item.cum_sum() - 1)
    items = pairs.filter(is_item)
    fields = pairs.filter((pl.col("depth") == 2) & (pl.col("value") != "["))

    def field(kind: str, key: str) -> pl.Series:
        found = fields.filter(pl.col("key") == key)
        column = pl.Series([None], dtype=pl.String).new_from_index(0, len(items))
        return _unquoted(column.scatter(found["item"], found["value"]).filter(items["key"] == kind))

    directed = bool(items.filter(pl.col("key") == "directed")["value"].is_in(_TRUE).any())
    edge_keys = (
        fields["key"].filter((items["key"] == "edge").gather(fields["item"])).unique().sort()
    )
    labels = field("node", "label")
    records = Records(
        field("node", "id"),
        field("node", "name") if labels.is_null().all() else labels,
        field("edge", "source"),
        field("edge", "target"),
        directed,
        {key: partial(field, "edge", key) for key in edge_keys if key not in ("source", "target")},
    )
    graph = graph_from_records(source, options, records)
    graph.notes += [f"the first of {len(graphs)} graphs in the file"] * (len(graphs) > 1)
    return graph


def _pairs(source: Source) -> tuple[pl.Series, pl.Series, Integers]:
    """Every key, its value ("[" for a list), and how many lists it is inside."""
    tokens = pl.Series([source.text]).str.extract_all(_TOKEN).explode().drop_nulls()
    if "#" in source.text:
        tokens = tokens.filter(~tokens.str.starts_with("#"))
    closes = (tokens == "]").to_numpy()
    depths = np.cumsum((tokens == "[").to_numpy().view(np.int8) - closes.view(np.int8))
    if depths.max(initial=0) > MOST_NESTING:
        raise source.error(f"lists are nested more than {MOST_NESTING} deep")
    if len(depths) == 0 or depths[-1] != 0 or depths.min() < 0:
        raise source.error("the brackets do not match, so the GML is malformed or cut short")
    tokens = tokens.filter(~closes)
    keys, values = tokens.gather_every(2), tokens.gather_every(2, offset=1)
    if len(keys) != len(values) or not keys.unique().str.contains(r"^[^\W\d]").all():
        raise source.error("a key has no value, or a text has no quotes, so the GML is malformed")
    return keys, values, depths[~closes][::2]


def _unquoted(values: pl.Series) -> pl.Series:
    values = values.str.strip_chars('"')
    if values.str.contains("&", literal=True).any():
        return pl.Series(
            [
                value and _REFERENCE.sub(lambda found: html.unescape(found[0]), value)
                for value in values
            ],
            dtype=pl.String,
        )
    return values
