import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

import chainwalk as cw

from samples import PUBLIC, arcs, assert_close, needs_public_data, tangle


def test_states_never_left_are_unknown_and_stay_dead_ends():
    fitted = cw.fit(list("xyxxyz"), states="xyzw")
    assert_close(fitted.chain.matrix.toarray()[:2], [[1 / 3, 2 / 3, 0, 0], [1 / 2, 0, 1 / 2, 0]])
    assert fitted.unknown == fitted.chain.dead_ends == ["z", "w"]
    assert "'z', 'w'" in repr(fitted)
    assert fitted.transition("z", "x")[1:] == (0, 1)
    assert fitted.log_likelihood == pytest.approx(math.log(1 / 27))
    assert (fitted.aic, fitted.bic) == pytest.approx(
        2 * math.log(27) + 6 * np.array([2, math.log(5)])
    )


GAPPED = [0, 0, 1, None, 1, 1, 0]


@pytest.mark.parametrize(
    "data",
    [
        [[0, 0, 1], [1, 1, 0]],
        np.array([[0, 0, 1], [1, 1, 0]]),
        [np.array([0, 0, 1]), np.array([], int), np.array([1, 1, 0])],
        [0, 0, 1, math.nan, 1, 1, 0],
        iter(GAPPED),
        np.array(GAPPED, float),
        np.ma.masked_equal([0, 0, 1, 9, 1, 1, 0], 9),
        pd.Series(GAPPED),
        pd.Series(GAPPED, dtype="Int64"),
        pd.Series(GAPPED, dtype="category"),
        pl.Series(GAPPED),
        pd.DataFrame(
            {"user_id": list("bababa"), "t": [3, 1, 1, 2, 2, 3], "state": [0, 0, 1, 0, 1, 1]}
        ),
        pl.DataFrame({"day": [1, 2, 3, 5, 6, 7], "mood": [0, 0, 1, 1, 1, 0]}),
        pd.DataFrame(
            {"mood": [0, 0, 1, 1, 1, 0]}, pd.to_datetime([f"2024-0{m}" for m in "123567"])
        ),
        pl.DataFrame({"id": [7, 8], "wave1": [0, 1], "wave2": [0, 1], "wave3": [1, 0]}),
    ],
)
def test_nothing_is_counted_across_a_gap(data):
    fitted = cw.fit(data)
    assert (fitted.chain.states, fitted.counts.toarray().tolist()) == ([0, 1], [[1, 1], [1, 1]])


LABELS = st.sampled_from(["a", "NA", 7, (0, 1), 2.5, None])


@given(st.lists(st.lists(LABELS, max_size=12), min_size=1, max_size=3), st.integers(1, 3))
def test_counts_of_any_order_agree_with_counting_by_hand(sequences, order):
    runs = [tuple(s[at : at + order + 1]) for s in sequences for at in range(len(s) - order)]
    steps = [(run[:-1], run[1:]) if order > 1 else run for run in runs if None not in run]
    if not steps:
        with pytest.raises(cw.InputError):
            cw.fit(sequences, order=order)
        return
    fitted = cw.fit(sequences, order=order)
    assert arcs(fitted.chain) == Counter(steps)
    assert cw.log_likelihood(fitted, sequences) == pytest.approx(fitted.log_likelihood)


def test_a_long_walk_is_counted_as_a_short_one_is():
    walks = cw.walk(tangle(20), 200_000, rng=1)
    assert arcs(cw.fit(walks).chain) == Counter(pairwise(walks.labels()[0]))


def test_order_zero_and_the_initial_distribution():
    fitted = cw.fit([list("aab"), [None, "b"], list("ba")], order=0)
    assert cw.is_independent(fitted.chain)
    assert (fitted.counts.toarray().tolist(), fitted.n_parameters) == ([[3, 3]], 1)
    assert fitted.initial.to_dict() == pytest.approx({"a": 1 / 3, "b": 2 / 3})


def test_a_prior():
    fitted = cw.fit("xyxxyz", prior=0.5)
    assert_close(fitted.chain.matrix.toarray()[[0, 2]], [[3 / 9, 5 / 9, 1 / 9], [1 / 3] * 3])
    assert fitted.unknown == ["z"]
    assert fitted.transition("x", "z")[1:] == pytest.approx(scipy.stats.beta(0.5, 4).interval(0.95))
    assert arcs(cw.fit("aab", order=2, prior=1).chain)[("b", "a"), ("a", "b")] == 1
    graph = cw.Chain.from_edges([("b", "a"), ("a", "b"), ("b", "c")])
    assert arcs(cw.fit("ab", prior=graph).chain) == {("b", "a"): 1, ("a", "b"): 2, ("b", "c"): 1}


def test_intervals_cover():
    chain, covered = cw.models.weather(), []
    for seed in range(200):
        low, high = cw.fit(cw.walk(chain, 300, rng=seed)).interval()
        truth = chain.matrix.toarray()
        covered += list(((low.toarray() <= truth) & (truth <= high.toarray()))[truth > 0])
    assert 0.93 <= np.mean(covered) <= 0.97


def test_log_likelihood():
    chain = cw.models.weather()
    assert cw.log_likelihood(chain, ["grey", "rain"]) == -math.inf
    assert cw.log_likelihood(
        chain, ["rain", "grey"], start={"rain": 1, "grey": 3}
    ) == pytest.approx(math.log(0.05))
    with pytest.raises(cw.InputError, match="'sun'"):
        cw.log_likelihood(chain, ["rain", "sun"])


@pytest.mark.parametrize(("n_states", "steps"), [(3, 2_000), (8, 120)])
def test_the_order_test_rejects_a_true_order_as_often_as_it_says(n_states, steps):
    chain = tangle(n_states, degree=20)
    tests = [cw.order_test(cw.walk(chain, steps, rng=seed), rng=seed) for seed in range(150)]
    assert 0.01 <= np.mean([test.p_value < 0.05 for test in tests]) <= 0.1
    assert scipy.stats.kstest([test.p_value for test in tests], "uniform").pvalue > 0.001


def test_the_order_test_finds_memory():
    path = cw.walk(cw.models.two_state(0.3, 0.3), 2_000, rng=1).indices[0]
    table = cw.fit(path).counts.toarray()
    assert cw.order_test(path, 0).statistic == pytest.approx(
        scipy.stats.chi2_contingency(table, False)[0]
    )
    assert cw.order_test(path.cumsum() % 2).p_value < 1e-6 < cw.order_test(path).p_value


@needs_public_data
def test_rain_in_alofi():
    fitted = cw.fit(cw.read_sequences(PUBLIC / "sequences/rain.csv"), states=["0", "1-5", "6+"])
    assert fitted.chain.matrix.toarray()[0] == pytest.approx(
        [0.6605839, 0.2299270, 0.1094891], abs=1e-7
    )
    assert cw.stationary(fitted).values == pytest.approx(
        [0.5008871, 0.2693656, 0.2297473], abs=1e-7
    )


@needs_public_data
@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("holson.csv", (3, 10_000)),
        ("seattle-weather.csv", (5, 1_460)),
        ("earthquakes.txt", (31, 106)),
    ],
)
def test_other_public_files(name, size):
    fitted = cw.fit(cw.read_sequences(PUBLIC / "sequences" / name))
    assert (fitted.chain.n_states, fitted.n_transitions) == size


def test_bic_compares_orders_on_short_sequences():
    flips = np.random.default_rng(0).integers(0, 2, (5_000, 4))
    assert np.argmin([cw.fit(flips, order=order).bic for order in range(3)]) == 0
    sums = (flips * [1, 1, 1, 0]).cumsum(axis=1) % 2
    assert np.argmin([cw.fit(sums, order=order).bic for order in range(2)]) == 1


def test_a_fit_scores_only_what_it_has_learnt():
    with pytest.raises(cw.InputError, match="never saw a step from 'b'"):
        cw.log_likelihood(cw.fit("aab"), "bbb")
    fitted = cw.fit("aabbab", order=0)
    assert cw.log_likelihood(fitted, "aabbab") == pytest.approx(fitted.log_likelihood)


def test_a_series_is_ordered_by_its_dates_through_a_change_of_the_clocks():
    days = pd.date_range("2024-03-28", periods=7, tz="Europe/Paris").delete(3)
    assert cw.fit(pd.Series([0, 0, 1, 1, 1, 0], days)[::-1]).counts.toarray().tolist() == [
        [1, 1],
        [1, 1],
    ]
