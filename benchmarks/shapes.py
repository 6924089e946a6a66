"""Graphs of awkward shapes, and the forms in which users hold them."""

from functools import cached_property

import igraph
import networkx as nx
import numpy as np
import polars as pl
import scipy.sparse

import chainwalk as cw
from benchmarks import graphs


def both_ways(sources, targets, n):
    return graphs.unweighted(np.r_[sources, targets], np.r_[targets, sources], n)


def weighted(matrix):
    matrix.data[:] = np.random.default_rng(0).lognormal(size=matrix.nnz)
    return matrix


def grid(n):
    cells = np.arange(int(n**0.5) ** 2).reshape(int(n**0.5), -1)
    sources, targets = (
        np.r_[a.ravel(), b.ravel()]
        for a, b in ((cells[1:], cells[:, 1:]), (cells[:-1], cells[:, :-1]))
    )
    return weighted(both_ways(sources, targets, cells.size))


def dag(n):
    sources = np.arange(n - 1).repeat(4)
    targets = np.minimum(sources + np.random.default_rng(0).integers(1, 100, len(sources)), n - 1)
    return graphs.unweighted(sources, targets, n)


def shuffled_path(n):
    ids = np.random.default_rng(0).permutation(n)
    return weighted(both_ways(ids[:-1], ids[1:], n))


SHAPES = {
    "star": lambda n: both_ways(np.zeros(n - 1, int), np.arange(1, n), n),
    "shuffled path": shuffled_path,
    "grid": grid,
    "DAG": dag,
    "expander": lambda n: graphs.expander(n, 5, weighted=True),
    "tiny classes": lambda n: graphs.unweighted(np.arange(n), np.arange(n) ^ 1, n),
    "dense": lambda n: np.random.default_rng(0).random((int((5 * n) ** 0.5) + 3,) * 2),
}


class Forms:
    """One graph in every form. `chain` is new each time, so that nothing is remembered."""

    def __init__(self, matrix, folder):
        self.matrix, self.folder = cw.Chain.from_adjacency(matrix).weights.copy(), folder
        self.n = self.matrix.shape[0]

    @property
    def chain(self):
        return cw.Chain.from_adjacency(self.matrix)

    @cached_property
    def transitions(self):
        return self.chain.matrix.copy()

    @cached_property
    def networkx(self):
        return nx.from_scipy_sparse_array(self.matrix, create_using=nx.DiGraph)

    @cached_property
    def igraph(self):
        return igraph.Graph.Weighted_Adjacency(scipy.sparse.csr_matrix(self.matrix))

    @cached_property
    def numbers(self):
        """A frame of edges in no order, whose ids are far apart."""
        arcs = self.matrix.tocoo()
        ids = np.random.default_rng(0).permutation(self.n) * 1_000_003
        frame = pl.DataFrame(
            {"source": ids[arcs.row], "target": ids[arcs.col], "weight": arcs.data}
        )
        return frame.sample(fraction=1, shuffle=True, seed=0)

    @cached_property
    def text(self):
        return self.numbers.with_columns(
            pl.format("p{}", end).alias(end) for end in ("source", "target")
        )

    @cached_property
    def pandas(self):
        return self.text.to_pandas()

    @cached_property
    def rows(self):
        return self.text.rows()

    @cached_property
    def file(self):
        self.text.write_csv(path := self.folder / "edges.txt", separator=" ", include_header=False)
        return path

    @cached_property
    def path(self):
        """The states of one long walk, as text."""
        return [f"p{at}" for at in cw.walk(self.chain, 10 * self.n, restart=0.1, rng=0).indices[0]]

    @cached_property
    def log(self):
        times = np.datetime64("2020-01-01T00:00:00") + np.arange(len(self.path)).astype("m8[s]")
        frame = pl.DataFrame({"time": times.astype(str), "state": self.path})
        frame.write_csv(path := self.folder / "log.csv")
        return path

    @cached_property
    def series(self):
        return np.random.default_rng(0).normal(size=10 * self.n)
