import networkx as nx
import numpy as np
import pytest
import scipy.stats

import chainwalk as cw

from samples import graph, tangle


def fit_of_triples(paths, weights, p, q):
    """The p-value of the paths under node2vec's law, which is written out for each pair."""
    before, _, after = np.indices((len(weights),) * 3)
    odds = np.where(after == before, 1 / p, np.where(weights[before, after] > 0, 1, 1 / q))
    law, counts = weights * odds, np.zeros(odds.shape)
    np.add.at(counts, (paths[:, :-2], paths[:, 1:-1], paths[:, 2:]), 1)
    expected = counts.sum(axis=2, keepdims=True) * law / law.sum(axis=2, keepdims=True)
    assert not counts[expected == 0].any()
    used = expected > 5
    statistic = ((counts - expected)[used] ** 2 / expected[used]).sum()
    return scipy.stats.chi2.sf(statistic, used.sum() - used.any(axis=2).sum())


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("p", "q"), [(0.5, 2), (4, 0.25), (0.01, 3), (np.inf, 1.5)])
def test_second_order_steps_follow_their_law_and_a_slight_bias_would_show(weighted, p, q):
    chain = tangle(9, degree=6, weighted=weighted)
    back = {"non_backtracking": True} if p == np.inf else {"p": p}
    paths = cw.walk(chain, 200, walkers=20_000, q=q, rng=0, **back).indices
    assert fit_of_triples(paths, chain.weights.toarray(), p, q) > 0.001
    assert fit_of_triples(paths, chain.weights.toarray(), p, 1.06 * q) < 0.001


def test_nearness_follows_the_arcs_direction():
    paths = cw.walk(graph("0>1 1>2 1>3 0>2 3>0"), 2, start=0, walkers=200_000, q=4, rng=0).indices
    assert np.mean(paths[paths[:, 1] == 1, 2] == 2) == pytest.approx(0.8, abs=0.005)


def test_a_non_backtracking_walker_turns_only_at_an_end():
    walks = cw.walk(nx.path_graph(4), 7, start=0, non_backtracking=True)
    assert walks.labels() == [[0, 1, 2, 3, 2, 1, 0, 1]]


def test_a_walk_with_restarts_visits_as_personalised_pagerank():
    chain = graph("0>1:3 0>2 1>2 1>0 2>3")
    paths = cw.walk(chain, 1_000_000, start=1, restart=0.2, at_dead_end="restart", rng=0).indices
    exact = cw.pagerank(chain, damping=0.8, teleport=1).values
    assert np.bincount(paths[0]) / paths.size == pytest.approx(exact, abs=0.002)
    stopped = cw.walk(graph("0>1"), 3, start=0, q=2, at_dead_end="stop")
    assert (stopped.labels(), stopped.n_met_dead_end) == ([[0, 1]], 1)


def test_a_seed_fixes_the_paths_for_any_workers():
    options = {"walkers": 200, "p": 0.3, "q": 2, "restart": 0.01, "rng": 1}
    first, second = (cw.walk(tangle(50), 20_000, workers=w, **options).indices for w in (1, 3))
    assert np.array_equal(first, second)
