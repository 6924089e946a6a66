"""PageRank beside igraph, NetworKit and graph-tool, at an L1 error of 1e-10.

NetworKit and graph-tool stop on the size of their last change. Each gets the loosest tolerance,
in powers of ten from 1e-10 down, at which its answer is that accurate.
"""

import subprocess
import sys
from contextlib import suppress
from functools import partial

import numpy as np

import chainwalk as cw
from benchmarks import graphs
from benchmarks.harness import (
    Missing,
    Row,
    best_time,
    peer,
    require_agreement,
    run_elsewhere,
    time_ours,
)

ERROR = 1e-10
PATIENCE = 90


def jobs(settings):
    loaders = {
        "cnr-2000": graphs.cnr,
        "New York roads": graphs.roads,
        "web-like": partial(graphs.web, settings.states),
        "social": partial(graphs.social, settings.states),
        **settings.files,
    }
    for damping, must in ((0.85, 2), (0.99, 4)):
        for name, load in loaders.items():
            yield partial(compare, settings, name, load, damping, must)


def compare(settings, name, load, damping, must):
    matrix = load()
    seconds, ranks = time_ours(lambda chain: cw.pagerank(chain, damping=damping), matrix)
    row = Row(f"PageRank {damping}, {name}", seconds, must)
    try:  # At a high damping, igraph's solver may never stop.
        row.peers["igraph"], theirs = run_elsewhere(
            sys.executable, "igraph_pagerank", matrix, timeout=PATIENCE, damping=damping
        )
        require_agreement("igraph", abs(ranks.values - theirs).sum(), 10 * ERROR / (1 - damping))
        if damping > 0.9 and not settings.every_peer:
            row.against = "igraph"
            return row
    except subprocess.TimeoutExpired:
        row.remark = f"igraph gave no answer in {PATIENCE} s"
    with suppress(Missing):
        row.peers["NetworKit"] = at_equal_accuracy(networkit(matrix, damping), ranks.values)
    with suppress(Missing):
        if (matrix.data == 1).all():
            job = partial(run_elsewhere, settings.graph_tool, "graph_tool_pagerank", matrix)
            row.peers["graph-tool"] = at_equal_accuracy(
                lambda tolerance: job(damping=damping, epsilon=tolerance), ranks.values
            )
    return row


def at_equal_accuracy(timed, exact):
    for tolerance in ERROR * 10.0 ** np.arange(0, -4, -1):
        seconds, theirs = timed(tolerance)
        if (error := abs(exact - theirs).sum()) <= 2 * ERROR:
            return seconds
    return require_agreement("a peer's PageRank", error, 2 * ERROR)


def networkit(matrix, damping):
    library, arcs = peer("networkit"), matrix.tocoo()
    ends = arcs.row.astype(np.uint64), arcs.col.astype(np.uint64)
    weighted = not (matrix.data == 1).all()
    graph = library.Graph(matrix.shape[0], weighted=weighted, directed=True)
    graph.addEdges((arcs.data, ends) if weighted else ends)

    def run(tolerance):
        sinks = library.centrality.SinkHandling.DistributeSinks
        solver = library.centrality.PageRank(graph, damping, tolerance, distributeSinks=sinks)
        solver.norm = library.centrality.Norm.L1_NORM
        return solver.run()

    def timed(tolerance):
        seconds, solver = best_time(lambda _: run(tolerance))
        return seconds, np.array(solver.scores())

    return timed
