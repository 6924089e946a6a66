import networkx as nx
import numpy as np
import pytest

import chainwalk as cw

from samples import PUBLIC, needs_public_data, tangle

TORUS = cw.ImplicitChain(
    lambda at: [((at[0] + x) % 40, (at[1] + y) % 40) for x, y in ((0, 1), (1, 0), (0, -1), (-1, 0))]
)


def coverage(runs, name, truth):
    return np.mean(
        [low <= truth <= high for low, high in (getattr(r, name).interval() for r in runs)]
    )


@pytest.mark.parametrize(
    "graph", [nx.barabasi_albert_graph(2_000, 3, seed=0), nx.les_miserables_graph()]
)
def test_intervals_cover(graph):
    chain, n, m = cw.as_chain(graph), len(graph), graph.number_of_edges()
    runs = [cw.measure_graph(chain, 50_000, rng=seed) for seed in range(200)]
    for name, truth in {
        "n_states": n,
        "n_edges": m,
        "n_edges_by_returns": m,
        "mean_degree": 2 * m / n,
    }.items():
        assert 0.9 <= coverage(runs, name, truth) <= 0.99, name
    share = np.mean([run.degree_distribution[3] for run in runs])
    assert share == pytest.approx(nx.degree_histogram(graph)[3] / n, abs=0.003)


def test_a_torus_is_measured_or_refused_but_not_underestimated():
    size = cw.measure_graph(TORUS, 200_000, start=(0, 0), rng=0).n_states
    assert abs(size.value - 1_600) < 4 * size.stderr < 50
    for seed in range(10):
        with pytest.raises(cw.ConvergenceError, match="too short"):
            cw.measure_graph(TORUS, 1_000, start=(0, 0), rng=seed)


def test_a_directed_graph_is_refused():
    with pytest.raises(cw.InputError, match="undirected"):
        cw.measure_graph(tangle(30), 10_000)


@needs_public_data
def test_a_real_network():
    votes = cw.largest_class(cw.read(PUBLIC / "graphs/wiki-Vote.txt", directed=False))
    runs = [cw.measure_graph(votes, 100_000, rng=seed) for seed in range(100)]
    assert 0.9 <= coverage(runs, "n_states", votes.n_states) <= 0.99


def test_a_one_way_path_into_an_undirected_corner_is_refused():
    implicit = cw.ImplicitChain(lambda n: [n + 1 if n < 100 else 99])
    for chain in (implicit, cw.explore(implicit, 0)):
        with pytest.raises(cw.InputError, match="undirected"):
            cw.measure_graph(chain, 10_000, start=0, rng=1)
