"""From an edge list on disk to a graph, beside NetworKit and igraph."""

import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import igraph
import numpy as np
import polars as pl

import chainwalk as cw
from benchmarks import graphs
from benchmarks.harness import Missing, Row, best_time, peer, require_agreement


def jobs(settings):
    n = settings.states
    yield partial(compare, "integer edges in order", partial(graphs.web, n))
    yield partial(compare, "integer edges shuffled", partial(graphs.social, n), shuffled=True)
    yield partial(compare, "URL edges", partial(graphs.web, n * 3 // 10), urls=True)


def compare(name, load, urls=False, shuffled=False):
    arcs = load().tocoo()
    edges = pl.DataFrame({"source": arcs.row, "target": arcs.col})
    if shuffled:
        edges = edges[np.random.default_rng(0).permutation(len(edges))]
    if urls:
        address = "https://site{}.example.org/pages/{}.html"
        edges = edges.select(
            pl.format(address, pl.col(end) // 500, pl.col(end)).alias(end) for end in edges.columns
        )
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "edges.tsv"))
        edges.write_csv(path, separator="\t", include_header=False)
        seconds, chain = best_time(lambda _: cw.read(path))
        row = Row(f"Read {len(edges) / 1e6:.1f}M {name}", seconds, 2, "NetworKit")
        read = igraph.Graph.Read_Ncol if urls else igraph.Graph.Read_Edgelist
        row.peers["igraph"], graph = best_time(lambda _: read(path, directed=True))
        require_agreement("igraph", abs(graph.ecount() - chain.weights.nnz), 0)
        with suppress(Missing):
            reader = peer("networkit").graphio.EdgeListReader
            row.peers["NetworKit"], graph = best_time(
                lambda _: reader("\t", 0, continuous=not urls, directed=True).read(path)
            )
            require_agreement("NetworKit", abs(graph.numberOfEdges() - chain.weights.nnz), 0)
    return row
