"""Adjacency lists: each row is a state, and then its targets."""

import re

import numpy as np
import polars as pl

from chainwalk.io.edge_table import refuse_if_ascending
from chainwalk.io.labels import number_labels
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.source import Source
from chainwalk.io.tables.table import read_ragged_rows

# Every row begins as 'a: b, c' or 'a -> b c' does.
_PUNCTUATED = re.compile(r"(?:\s|#.*|\S+(?::|[ \t]->)(?=\s|$).*)*+")


def read(source: Source, options: Options) -> ParsedGraph:
    if options.separator is None and _PUNCTUATED.fullmatch(source.text):
        source.text = re.sub(r"(?m)(?::|[ \t]->|,)(?=\s|$)", " ", source.text)
    rows = read_ragged_rows(source, options)
    # Pairing each row's first cell with all its cells also numbers a state that has no targets.
    lengths = pl.Series([len(row) for row in rows])
    cells = pl.Series([cell for row in rows for cell in row], dtype=pl.String)
    firsts = (lengths.cum_sum() - lengths).to_numpy()
    ends = number_labels(cells.gather(firsts.repeat(lengths)), cells)
    sources, targets = (np.delete(end, firsts) for end in (ends.sources, ends.targets))
    edges = ends._replace(sources=sources, targets=targets)
    graph = ParsedGraph(edges, notes=["an adjacency list"], mirrors_merge=True)
    refuse_if_ascending(graph, source, options)
    return graph
