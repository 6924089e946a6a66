import networkx as nx
import numpy as np
import pytest

import chainwalk as cw

from samples import graph, tangle

STICKY = cw.Chain.from_matrix([[0.97, 0.02, 0.01], [0.05, 0.95, 0], [0, 0.1, 0.9]])
STICKY_STATIONARY = np.array([10, 6, 1]) / 17


def coverage(estimate_with, exact, seeds=150):
    intervals = [estimate_with(seed).interval() for seed in range(seeds)]
    return np.mean([(low <= exact) & (exact <= high) for low, high in intervals])


@pytest.mark.parametrize(
    "options", [{"steps": 50_000}, {"method": "parallel", "steps": 400, "walkers": 500}]
)
def test_stationary_intervals_cover_despite_autocorrelation(options):
    def estimate_with(seed):
        return cw.estimate_stationary(STICKY, rng=seed, **options)

    assert 0.9 <= coverage(estimate_with, STICKY_STATIONARY) <= 0.99


def test_time_average_intervals_cover():
    def estimate_with(seed):
        return cw.time_average(STICKY, lambda state: state**2, steps=50_000, rng=seed)

    assert 0.9 <= coverage(estimate_with, 10 / 17) <= 0.99


def test_histogram_intervals_cover_on_a_reducible_chain():
    chain = graph("0>0 0>1:2 0>2:0.01 1>0 1>3")
    exact = np.linalg.matrix_power(chain.matrix.toarray(), 3)[0]

    def estimate_with(seed):
        return cw.estimate_distribution(chain, 0, 3, walkers=600, rng=seed)

    assert 0.9 <= coverage(estimate_with, exact) <= 0.99


def test_the_forms_of_a_function_of_the_state_agree():
    forms = [lambda state: 2 * (state == 1), {1: 2}, [0, 2, 0]]
    assert len({cw.time_average(STICKY, g, steps=50_000, rng=1).value for g in forms}) == 1


def test_a_bipartite_graph_has_time_averages_but_no_last_states():
    star = nx.star_graph(3)
    assert not cw.classify(star).is_ergodic
    estimate = cw.estimate_stationary(star, rng=0)
    assert estimate.values == pytest.approx([1 / 2, 1 / 6, 1 / 6, 1 / 6], abs=0.002)
    with pytest.raises(cw.NoLimitError, match="period 2"):
        cw.estimate_stationary(star, method="parallel")


@pytest.mark.parametrize(
    ("arcs", "message"), [("0>1 1>0 1>2", r"1 dead end \(2\)"), ("0>0 1>1", "2 recurrent classes")]
)
def test_meaningless_estimates_are_refused(arcs, message):
    with pytest.raises(cw.NotUniqueError, match=message):
        cw.estimate_stationary(graph(arcs))
    with pytest.raises(cw.NotUniqueError, match=message):
        cw.time_average(graph(arcs), float)


@pytest.mark.parametrize("method", ["ergodic", "parallel"])
@pytest.mark.parametrize(
    "chain",
    [
        nx.cycle_graph(2001),
        nx.barbell_graph(60, 10),
        graph("0>0 0>1 1>0 1>2:1e-9 2>1:1e-9 2>3 3>2 3>3"),
        graph("0>0 0>1:1e-9 1>1"),
    ],
)
def test_a_run_too_short_to_mix_is_flagged(chain, method):
    with pytest.warns(cw.MixingWarning, match="too short to mix"):
        cw.estimate_stationary(chain, method=method, steps=2_000, start=0, rng=0)


def test_a_short_run_on_a_large_expander_is_not_flagged_and_ignores_workers():
    chain = tangle(20_000)
    runs = [
        cw.estimate_stationary(chain, steps=5_000, walkers=300, rng=0, workers=w) for w in (1, 3)
    ]
    assert np.array_equal(runs[0].values, runs[1].values)


def test_an_event_too_rare_for_the_run_is_flagged_and_not_called_certain():
    with pytest.warns(cw.MixingWarning, match="where g differs"):
        average = cw.time_average(cw.models.queue(60, 0.3, 0.4), {60: 1}, start=0, rng=0)
    assert average.interval()[1] > cw.stationary(cw.models.queue(60, 0.3, 0.4))[60]
    assert cw.time_average(STICKY, lambda state: 3, rng=0).stderr < 1e-14


@pytest.mark.parametrize("method", ["ergodic", "parallel"])
def test_a_run_that_would_never_end_is_refused(method):
    with pytest.raises(cw.InputError, match="at most 1e\\+15"):
        cw.estimate_stationary(cw.models.weather(), method=method, steps=10**30)
