"""Peers that need their own environment, or a time limit. This imports nothing of chainwalk."""

import json
import sys
import time

import numpy as np


def pecanpy_walks(indptr, indices, data, steps, walkers, p=1, q=1):
    from numba_progress import ProgressBar
    from pecanpy import pecanpy

    kind = pecanpy.FirstOrderUnweighted if p == q == 1 else pecanpy.SparseOTF
    graph = kind(p=p, q=q)
    graph.indptr, graph.indices = indptr.astype(np.uint32), indices.astype(np.uint32)
    graph.data = data.astype(np.float32)
    starts = np.random.default_rng(0).integers(len(indptr) - 1, size=walkers).astype(np.uint32)
    helpers = graph.get_has_nbrs(), graph.get_move_forward()

    def run():
        with ProgressBar(total=walkers, disable=True) as bar:
            return graph._random_walks(walkers, steps, 0, starts, *helpers, bar)[:, : steps + 1]

    return run


def graph_tool_pagerank(indptr, indices, data, damping, epsilon):
    import graph_tool
    from graph_tool.centrality import pagerank

    graph = graph_tool.Graph(len(indptr) - 1)
    graph.add_edge_list(np.c_[np.repeat(np.arange(len(indptr) - 1), np.diff(indptr)), indices])
    return lambda: np.array(pagerank(graph, damping=damping, epsilon=epsilon).a)


def igraph_pagerank(indptr, indices, data, damping):
    import igraph

    sources = np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))
    edges = zip(sources.tolist(), indices.tolist(), strict=True)
    graph = igraph.Graph(len(indptr) - 1, edges, directed=True)
    weights = None if (data == 1).all() else data.tolist()
    return lambda: graph.pagerank(damping=damping, weights=weights)


def deeptime_stationary(indptr, indices, data):
    from deeptime.markov.tools.analysis import stationary_distribution
    from scipy.sparse import csr_matrix

    return lambda: stationary_distribution(csr_matrix((data, indices, indptr)))


def main(job, graph_path, answer_path, settings):
    run = globals()[job](**np.load(graph_path), **json.loads(settings))
    times = []
    while len(times) < 4 and (len(times) < 2 or sum(times[1:]) < 6) and sum(times) < 30:
        started = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - started)
    np.savez(answer_path, seconds=min(times), result=result)


if __name__ == "__main__":
    main(*sys.argv[1:])
