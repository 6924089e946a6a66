import math
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
import scipy.special
import scipy.stats
from hmmlearn.hmm import GaussianHMM
from hypothesis import given
from hypothesis import strategies as st

import chainwalk as cw
from chainwalk import hmm
from chainwalk.exact.passes import flows_of
from chainwalk.exact.solving.wide import pack_logs
from chainwalk.hmm import evidence
from chainwalk.hmm.inference import forward_backward

from samples import graph, tangle

STICKY = [[0.9, 0.1], [0.1, 0.9]]


def logs(values):
    with np.errstate(divide="ignore"):
        return np.log(np.asarray(values, float))


def every_path(chain, table, start):
    step, first = logs(chain.matrix.toarray()), logs(np.divide(start, sum(start)))
    return {
        path: first[path[0]]
        + sum(step[arc] for arc in pairwise(path))
        + table[range(len(table)), path].sum()
        for path in product(range(chain.n_states), repeat=len(table))
    }


def marginal(paths, time, n):
    scores = [
        scipy.special.logsumexp([s for path, s in paths.items() if path[time] == k])
        for k in range(n)
    ]
    return scipy.special.softmax(scores)


def rows_of(values, count):
    return st.lists(
        st.lists(st.sampled_from(values), min_size=3, max_size=3),
        min_size=count[0],
        max_size=count[1],
    )


@given(rows_of([0, 1, 2, 1e-120], (3, 3)), rows_of([0, -1, 3, -200, -900, -math.inf], (1, 5)))
def test_against_every_path(weights, table):
    chain, table, start = (
        cw.Chain.from_adjacency(weights),
        np.array(table, float),
        [0.25, 0.75, 0.0],
    )
    paths = every_path(chain, table, start)
    if max(paths.values()) == -math.inf:
        prefixes = (
            max(every_path(chain, table[: t + 1], start).values()) for t in range(len(table))
        )
        time = list(prefixes).index(-math.inf)
        for function in (hmm.filter, hmm.smooth, hmm.viterbi, hmm.log_likelihood, hmm.sample_paths):
            with pytest.raises(cw.InputError, match=f"time {time} "):
                function(chain, table, start=start)
        return
    total = scipy.special.logsumexp(list(paths.values()))
    smoothed, filtered = (
        hmm.smooth(chain, table, start=start),
        hmm.filter(chain, table, start=start),
    )
    for found in (smoothed.log_likelihood, filtered.log_likelihood):
        assert found == pytest.approx(total, rel=1e-12, abs=1e-12)
    for time in range(len(table)):
        so_far = every_path(chain, table[: time + 1], start)
        for found, known in ((smoothed, paths), (filtered, so_far)):
            np.testing.assert_allclose(
                found[time], marginal(known, time, 3), rtol=1e-9, atol=1e-300
            )
    best = hmm.viterbi(chain, table, start=start)
    assert [paths[tuple(best.path)], best.log_probability] == pytest.approx(
        [max(paths.values())] * 2
    )
    arcs, counts = flows_of(chain).arcs, np.zeros(chain.matrix.nnz)
    forward_backward(chain, table, start, counts)
    uses = Counter()
    for path, score in paths.items():
        for arc in pairwise(path):
            uses[arc] += math.exp(score - total)
    assert counts == pytest.approx(
        [uses[arc] for arc in zip(arcs.sources(), arcs.targets, strict=True)]
    )


def test_a_small_case_by_hand():
    model = hmm.Model(STICKY, hmm.Categorical([[0.75, 0.25], [0.25, 0.75]]))
    assert model.filter([0, 1, 1])[0][0] == pytest.approx(3 / 4)
    assert model.smooth([0, 1, 1])[0][0] == pytest.approx(3 / 7)
    assert math.exp(model.log_likelihood([0, 1, 1])) == pytest.approx(21 / 200)
    best = model.viterbi([0, 1, 1])
    assert (best.path, math.exp(best.log_probability)) == ([1, 1, 1], pytest.approx(729 / 12800))
    assert model.predict([0], 2)[0] == pytest.approx(0.66)


def test_an_impossible_observation_names_its_time():
    with pytest.raises(cw.InputError, match="time 2 "):
        hmm.Model([[0.5, 0.5], [0, 1]], hmm.Categorical(np.eye(2)), start=0).viterbi([0, 1, 0])


def test_a_state_whose_share_underflows_comes_back():
    model = hmm.Model(np.eye(2), hmm.Categorical([[0.9, 0.1], [0.1, 0.9]]))
    seen = [0] * 400 + [1] * 800
    smoothed = model.smooth(seen)
    assert smoothed.log_likelihood == pytest.approx(-1006.015596904439, rel=1e-13)
    assert smoothed.probabilities[:, 1] == pytest.approx(1)
    assert (
        set(model.viterbi(seen).path)
        == set(model.sample_paths(seen, 5, rng=1).indices.ravel())
        == {1}
    )


@pytest.mark.parametrize("degree", [3, 40])
def test_against_hmmlearn(degree, monkeypatch):
    monkeypatch.setattr(evidence, "_WORK_PER_BLOCK", 50_000)
    chain, means = tangle(20, degree), np.random.default_rng(0).normal(size=(20, 2)) * 9
    model = hmm.Model(chain, hmm.Gaussian(means, 1.5))
    seen = model.simulate(3_000, rng=1)[1]
    peer = GaussianHMM(20)
    peer.startprob_, peer.transmat_ = model.start.values, chain.matrix.toarray()
    peer.means_, peer.covars_ = means, np.full((20, 2), 1.5**2)
    total, probabilities = peer.score_samples(seen)
    np.testing.assert_allclose(model.smooth(seen).probabilities, probabilities, atol=1e-9)
    assert model.log_likelihood(seen) == pytest.approx(total, rel=1e-12)
    assert model.viterbi(seen).path == peer.predict(seen).tolist()


def test_every_way_of_giving_rows_and_conditional_agree():
    chain = cw.models.weather()
    table = logs([[1, 0, 0], [1, 1, 1], [1, 0, 1], [0, 1, 0]])

    def reusing_one_array():
        row = np.empty(3)
        for each in table:
            row[:] = each
            yield row

    mixed = [{"rain": 0}, None, {"rain", "grey"}, lambda state: logs(state == "drizzle")]
    frame = pd.DataFrame(table, columns=chain.states)[["grey", "rain", "drizzle"]]
    exact = cw.conditional(chain, 1, {0: "rain", 2: {"rain", "grey"}, 3: "drizzle"}).values
    for rows in (table, reusing_one_array(), mixed, frame, [table[0], table[1:]]):
        assert hmm.smooth(chain, rows)[1].values == pytest.approx(exact)


@pytest.mark.parametrize("rows", [[], [[0, math.nan]], [[0, 0, 0]], [0.0, 0.0], [{"x"}], 5])
def test_bad_rows(rows):
    with pytest.raises(cw.InputError, match="log_emissions"):
        hmm.filter(STICKY, rows)


def test_one_observation_at_a_time_survives_an_impossible_one():
    table, tracker = logs([[0.7, 0.1], [0.2, 0.9], [0.5, 0.4]]), hmm.OnlineFilter(STICKY)
    whole = hmm.filter(STICKY, table)
    for time, row in enumerate(table):
        with pytest.raises(cw.InputError, match=f"time {time} "):
            tracker.update(logs([0, 0]))
        assert tracker.update(row).values == pytest.approx(whole.probabilities[time])
    assert tracker.log_likelihood == pytest.approx(whole.log_likelihood)


def test_sampled_paths_follow_the_posterior():
    chain = graph("0>1:3 0>2 1>0 1>1 1>2:2 2>0 2>2")
    table = np.random.default_rng(0).normal(size=(4, 3))
    paths = {path: s for path, s in every_path(chain, table, [1, 1, 1]).items() if s > -math.inf}
    drawn = Counter(map(tuple, hmm.sample_paths(chain, table, 200_000, rng=1).labels()))
    expected = 200_000 * scipy.special.softmax(list(paths.values()))
    assert scipy.stats.chisquare([drawn[path] for path in paths], expected).pvalue > 0.001


def test_particles_agree_with_the_exact_filter_within_their_errors():
    model = hmm.Model(tangle(12), hmm.Gaussian(np.arange(12.0), 2))
    table = model.log_emissions(model.simulate(15, rng=1)[1])
    exact, states, totals = hmm.filter(model.chain, table), [], []
    for seed in range(100):
        found = hmm.particle_filter(model.chain, table, particles=4_000, rng=seed)
        truth, (low, high) = (
            np.array([exact[-1][s] for s in found[-1].states]),
            found[-1].interval(),
        )
        states += list(((low <= truth) & (truth <= high))[truth > 0.01])
        low, high = found.log_likelihood.interval()
        totals.append(low <= exact.log_likelihood <= high)
    assert abs(found.probabilities - exact.probabilities).max() < 0.06
    assert 0.9 <= np.mean(states) <= 0.99
    assert 0.9 <= np.mean(totals) <= 0.99


def test_particles_on_the_integers():
    rows = [lambda n, seen=seen: -((n - seen) ** 2) / 4 for seen in (0, 1, 3, 2, 4)]
    line = cw.models.integer_walk(0.4, 0.3)
    found = hmm.particle_filter(line, rows, start=0, rng=1)
    with pytest.warns(cw.TruncationWarning):
        exact = hmm.filter(cw.explore(line, 0, max_states=21), rows, start=0)
    for (state, share), stderr in zip(found[4].items(), found[4].stderr, strict=True):
        assert abs(share - exact[4][state]) < 5 * stderr
    with pytest.raises(cw.ConvergenceError, match="time 1"):
        hmm.particle_filter(line, [None, {5}], start=0)


def test_the_vectorised_exponential_is_right_to_rounding():
    values = np.linspace(-177, 0, 100_001)
    expected = np.exp(values)
    pack_logs(values)
    np.testing.assert_allclose(values, expected, rtol=5e-16)


def test_particles_find_a_walker_whom_few_of_them_began_near():
    n, covered = 1_000, []
    ring = cw.Chain.from_edges(
        [(i, (i + hop) % n, w) for i in range(n) for hop, w in ((0, 1), (1, 19))]
    )
    model = hmm.Model(ring, hmm.Gaussian(np.random.default_rng(2).normal(size=n), 2))
    table = model.log_emissions(model.simulate(60, rng=2)[1])
    exact = hmm.filter(ring, table)
    best = exact.probabilities[-1].argmax()
    for seed in range(40):
        found = hmm.particle_filter(ring, table, rng=seed)
        low, high = found.log_likelihood.interval()
        covered.append(low <= exact.log_likelihood <= high)
        assert found[-1][best] == pytest.approx(exact[-1][best], abs=0.25)
    assert np.mean(covered) >= 0.85


def test_labels_on_emissions_and_booleans_in_rows_mean_what_they_say():
    chain = cw.Chain.from_matrix(STICKY, states=["sun", "rain"])
    for rates in ({"rain": 20, "sun": 1}, pd.Series({"rain": 20, "sun": 1})):
        assert hmm.Model(chain, hmm.Poisson(rates)).online().update(20).top(1)[0][0] == "rain"
    assert hmm.filter(chain, [lambda state: state == "sun"])[0].values.tolist() == [1, 0]
