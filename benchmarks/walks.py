"""Walks beside QuantEcon and PecanPy. The peers' sampling tables are built before timing."""

from contextlib import suppress
from functools import partial

import numpy as np
import scipy.sparse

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


def jobs(settings):
    million, many = partial(graphs.expander, settings.states), partial(compare, settings, 80)
    walkers = settings.states // 2
    yield partial(many, walkers, "Many walks, expander", million, 20)
    yield partial(many, walkers // 2, "Many walks, weighted", partial(million, weighted=True), 6)
    yield partial(many, walkers, "Many walks, New York roads", graphs.roads, 10)
    one = partial(compare, settings, 10 * settings.states, 1)
    yield partial(one, "One long walk, 10,000 states", partial(graphs.expander, 10_000), 2)
    yield partial(one, "One long walk, expander", million, 2)
    for name, load in settings.files.items():
        yield partial(many, walkers, f"Many walks, {name}", load, None)


def compare(settings, steps, walkers, name, load, must):
    weights = load()
    matrix = cw.Chain.from_adjacency(weights).matrix.copy()
    seconds, walks = time_ours(lambda chain: cw.walk(chain, steps, walkers=walkers, rng=0), weights)
    row = Row(
        f"{name} ({seconds / (steps * walkers) * 1e9:.1f} ns a step)", seconds, must, "QuantEcon"
    )
    with suppress(Missing):
        chain = peer("quantecon").MarkovChain(scipy.sparse.csr_matrix(matrix))
        starts = walks.indices[:, 0].astype(int)
        row.peers["QuantEcon"], paths = best_time(
            lambda _: chain.simulate_indices(steps + 1, init=starts, random_state=0), slow=15
        )
        require_same_law("QuantEcon", matrix, walks.indices, paths)
    if walkers > 1 and (weights.data == 1).all() and np.diff(weights.indptr).all():
        with suppress(Missing):
            row.peers["PecanPy"], paths = run_elsewhere(
                settings.pecanpy, "pecanpy_walks", weights, steps=steps, walkers=walkers
            )
            require_same_law("PecanPy", matrix, walks.indices, paths)
    return row


def require_same_law(name, matrix, ours, theirs):
    """Both take only arcs that exist, and take likely ones equally often."""
    means, variance = [], 0
    for paths in (ours, theirs):
        steps = np.c_[paths[:200_000, :-1][:, -1], paths[:200_000, -1]]
        if len(paths) == 1:
            steps = np.c_[paths[0, :-1:50], paths[0, 1::50]]
        probabilities = matrix[steps[:, 0], steps[:, 1]]
        require_agreement(name, np.count_nonzero(probabilities == 0), 0)
        means.append(probabilities.mean())
        variance += probabilities.var() / len(steps)
    require_agreement(name, abs(means[0] - means[1]), 5 * variance**0.5 + 1e-12)
