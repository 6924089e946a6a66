"""Time every function, and every way in, on shapes that nothing was tuned to.

``python -m benchmarks.survey`` lists the calls on a ten-state chain that take over a millisecond,
and those that slow down by more than the job's size when a graph grows tenfold.
"""

import argparse
import time
import warnings

import networkx as nx
import numpy as np
import polars as pl

import chainwalk as cw
from benchmarks import calls, graphs

# Tenfold size may cost up to this much more, which allows for caches and logarithms.
MOST_GROWTH = 25
NOTICEABLE = 0.1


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
    "tiny classes": lambda n: graphs.unweighted(np.arange(n), np.arange(n) ^ 1, n),
    "dense": lambda n: np.random.default_rng(0).random((int((5 * n) ** 0.5),) * 2),
}


def seconds_for(call, make, repeats):
    """The least time, with a new argument for each run; None if the call is rightly refused."""
    times = []
    while len(times) < repeats and sum(times) < 1:
        argument, began = make(), time.perf_counter()
        try:
            call(argument)
        except cw.ChainwalkError:
            return None
        times.append(time.perf_counter() - began)
    return min(times)


def ways_in(chain):
    arcs = chain.weights.tocoo()
    frame = pl.DataFrame({"source": arcs.row, "target": arcs.col, "weight": arcs.data})
    text = frame.with_columns(pl.format("page-{}", end).alias(end) for end in ("source", "target"))
    graph = cw.to_networkx(chain)
    return {
        "from networkx": (cw.as_chain, graph),
        "from igraph": (cw.as_chain, cw.to_igraph(chain)),
        "from a polars frame of text": (cw.Chain.from_edges, text),
        "from a pandas frame of text": (cw.Chain.from_edges, text.to_pandas()),
        "from rows": (cw.Chain.from_edges, text.rows()),
        "networkx backend": (lambda graph: nx.pagerank(graph, backend="chainwalk"), graph),
    }


def tiny():
    matrix = weighted(both_ways(np.arange(10), np.arange(1, 11) % 10, 10)).toarray() + np.eye(10)
    jobs = {name: (call, None) for name, call in (calls.EXACT | calls.DENSE).items()}
    for name, (call, given) in (jobs | ways_in(cw.Chain.from_adjacency(matrix))).items():
        make = (
            (lambda: cw.Chain.from_adjacency(matrix))
            if given is None
            else (lambda given=given: given)
        )
        seconds_for(call, make, 1)
        if (seconds := seconds_for(call, make, 20) or 0) > 1e-3:
            print(f"ten states, {name}: {seconds * 1e3:.1f} ms", flush=True)


def growth(shape, states):
    times = []
    for n in (states // 100, states, 10 * states):  # The first only compiles.
        matrix = SHAPES[shape](n)
        times.append(
            {
                name: seconds_for(call, lambda matrix=matrix: cw.Chain.from_adjacency(matrix), 2)
                for name, call in (calls.EXACT | calls.OTHERS).items()
            }
        )
        for name, (call, given) in ways_in(cw.Chain.from_adjacency(matrix)).items():
            times[-1][name] = seconds_for(call, lambda given=given: given, 2)
    for name, large in times[2].items():
        if large and times[1][name] and large > max(NOTICEABLE, MOST_GROWTH * times[1][name]):
            print(f"{shape}, {name}: {times[1][name]:.3g} s grows to {large:.3g} s")
    slowest = sorted(times[2].items(), key=lambda item: -(item[1] or 0))[:4]
    print(
        f"{shape}, slowest:",
        ", ".join(f"{name} {took:.2g} s" for name, took in slowest),
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=f"any of {', '.join(SHAPES)}")
    parser.add_argument("--states", type=int, default=10_000, help="the smaller size")
    settings = parser.parse_args()
    warnings.simplefilter("ignore", cw.MixingWarning)
    tiny()
    for shape in settings.shapes or SHAPES:
        growth(shape, settings.states)


if __name__ == "__main__":
    main()
