"""Implicit chains, through each function that takes one."""

import numpy as np
import pytest
import scipy.stats

import chainwalk as cw
from chainwalk import models

from samples import arcs, assert_close, graph

SITE = graph("a>b:3 a>c b>a b>c c>d e>a")
QUEUE_SHARES = 0.4 * 0.6 ** np.arange(4)


def implicit(chain, **options):
    weights = arcs(chain)
    return cw.ImplicitChain(lambda s: {v: w for (u, v), w in weights.items() if u == s}, **options)


def test_answers_are_cached_within_a_bound_counted_and_budgeted():
    for cache_size, calls in ((3, 3), (1, 30)):
        ring = cw.ImplicitChain(lambda n: [(n + 1) % 3], cache_size=cache_size)
        assert cw.walk(ring, 30, start=0).labels()[0][:4] == [0, 1, 2, 0]
        assert ring.calls == calls
    with pytest.raises(cw.BudgetError, match="budget of 5 calls"):
        cw.walk(cw.ImplicitChain(lambda n: [n + 1], budget=5), 9, start=0)


def test_a_walk_shows_a_dead_end():
    walks = cw.walk(implicit(SITE), 4, start="c", at_dead_end="stop")
    assert (walks.labels(), walks.n_met_dead_end) == ([["c", "d"]], 1)


def test_explore_says_when_it_had_to_stop():
    assert arcs(cw.explore(implicit(SITE), "e")) == arcs(SITE)
    with pytest.warns(cw.TruncationWarning, match="max_states=5"):
        assert cw.explore(models.integer_walk(), 0, max_states=5).states == range(-2, 3)
    with pytest.warns(cw.TruncationWarning):
        assert "the budget" in cw.explore(implicit(SITE, budget=2), "a").notes[0]


def test_propagation_is_binomial():
    counts = scipy.stats.binom.pmf(np.arange(61), 60, 0.3)
    assert_close(cw.propagate(models.unbounded_counter(0.3), 0, 60), counts)
    walk = cw.propagate(models.integer_walk(0.3), 0, 60)
    assert walk.states == range(-60, 61, 2)
    assert_close(walk, counts)
    dying = models.unbounded_population(0.3, 0.2, extinction=True)
    assert_close(cw.propagate(dying, 2, 3_000)[0], 4 / 9, rtol=1e-6)


@pytest.mark.parametrize(
    "options", [{"steps": 300_000}, {"method": "parallel", "steps": 200, "walkers": 3_000}]
)
def test_a_stable_queue_is_geometric(options):
    estimate = cw.estimate_stationary(
        models.unbounded_population(0.3, 0.5), start=0, rng=0, **options
    )
    assert (abs(estimate.values[:4] - QUEUE_SHARES) < 4 * estimate.stderr[:4]).all()
    assert estimate.stderr.max() < 0.01


def test_time_average_intervals_cover():
    queue = models.unbounded_population(0.2, 0.6)
    runs = [cw.time_average(queue, float, steps=8_000, start=0, rng=seed) for seed in range(150)]
    assert (
        0.9 <= np.mean([low <= 0.5 <= high for low, high in (r.interval() for r in runs)]) <= 0.99
    )


@pytest.mark.parametrize("p", [0.5, 0.6])
def test_a_chain_with_no_stationary_distribution_is_flagged(p):
    line = models.integer_walk(p, 0.9 - p + (p == 0.5) * 0.1)
    with pytest.warns(cw.MixingWarning):
        cw.estimate_stationary(line, steps=100_000, start=0, rng=0)
    with pytest.warns(cw.MixingWarning):
        cw.time_average(line, float, steps=100_000, start=0, rng=0)


def test_pagerank_from_seeds():
    seeds = {"a": 1, "e": 3}
    estimate, exact = (
        cw.pagerank_by_walking(implicit(SITE), teleport=seeds, rng=0),
        cw.pagerank(SITE, teleport=seeds),
    )
    errors = abs(estimate.values - [exact[state] for state in estimate.states])
    assert (errors < 4 * estimate.stderr).all()
    assert estimate.stderr.max() < 0.003


def test_recurrence():
    kinds = [models.recurrence(*rates) for rates in ((0.2, 0.3), (0.3, 0.3), (0.3, 0.2))]
    assert kinds == ["positive recurrent", "null recurrent", "transient"]


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (lambda: cw.walk(implicit(SITE), 3), "needs start="),
        (lambda: cw.pagerank_by_walking(implicit(SITE)), "needs teleport="),
        (lambda: cw.stationary(implicit(SITE)), "call explore"),
        (lambda: cw.estimate_stationary(implicit(SITE), start="a"), "dead end 'd'"),
        (lambda: cw.walk(cw.ImplicitChain(lambda n: {1: -2}), 3, start=0), "0 -> 1 is negative"),
        (lambda: cw.walk(cw.ImplicitChain(lambda n: None), 3, start=0), "gave None"),
        (
            lambda: cw.estimate_stationary(
                implicit(graph("0>1 1>0")), method="parallel", steps=4, start=0
            ),
            "period",
        ),
    ],
)
def test_refusals(request_, message):
    with pytest.raises(cw.ChainwalkError, match=message):
        request_()
