import numpy as np
import pytest
from hmmlearn.hmm import PoissonHMM

import chainwalk as cw
from chainwalk import hmm

from samples import PUBLIC, arcs, graph, needs_public_data

MATRIX = np.array([[0.9, 0.1], [0.3, 0.7]])
KINDS = {
    "poisson": (hmm.Poisson([2, 9]), "rates"),
    "gaussian": (hmm.Gaussian([[0, 5], [2, 4]], [[1, 0.5], [0.7, 1]]), "sigmas"),
    "categorical": (
        hmm.Categorical([[0.85, 0.1, 0.05], [0.05, 0.25, 0.7]], [1, 2, 3]),
        "probabilities",
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_is_recovered_with_labels_and_without(kind):
    emissions, name = KINDS[kind]
    truth = hmm.Model(MATRIX, emissions)
    tracks, seen = map(
        list, zip(*(truth.simulate(5_000, rng=seed) for seed in range(3)), strict=True)
    )
    seen = [part.astype(float) for part in seen]
    seen[0][::7] = np.nan
    learnt = hmm.baum_welch(seen, 2, kind, restarts=3, tol=1e-7, rng=1)
    assert learnt.log_likelihood == pytest.approx(sum(map(learnt.model.log_likelihood, seen)))
    assert learnt.log_likelihood > sum(map(truth.log_likelihood, seen))
    for model in (hmm.fit_labelled(tracks, seen, kind), learnt.model):
        assert model.chain.matrix.toarray() == pytest.approx(MATRIX, abs=0.03)
        assert getattr(model.emissions, name) == pytest.approx(getattr(emissions, name), abs=0.1)


def test_each_iteration_is_hmmlearns():
    model = hmm.Model(MATRIX, hmm.Poisson([2, 9]), [0.4, 0.6])
    seen, peer = model.simulate(200, rng=1)[1], PoissonHMM(2, n_iter=3, tol=0, init_params="")
    peer.startprob_, peer.transmat_, peer.lambdas_ = [0.4, 0.6], MATRIX, np.array([[2.0], [9]])
    peer.fit(seen[:, None])
    with pytest.warns(cw.MixingWarning, match="still rising"):
        ours = hmm.baum_welch(seen, model, max_iterations=4).model
    assert ours.chain.matrix.toarray() == pytest.approx(peer.transmat_)
    assert ours.emissions.rates == pytest.approx(peer.lambdas_.ravel())


def test_a_given_model_keeps_its_labels_and_its_missing_arcs():
    model = hmm.Model(graph("a>a a>b b>b b>c c>c"), hmm.Poisson([1, 10, 30]), "a")
    learnt = hmm.baum_welch([1, 2, 0, 12, 9, 33, 28, 29], model).model
    assert set(arcs(learnt.chain)) == set(arcs(model.chain))
    assert learnt.viterbi([0, 11, 30]).path == ["a", "b", "c"]


def test_a_state_never_visited_is_reported():
    model = hmm.fit_labelled("aab", "xxy", states="abc", emission_prior=1)
    assert model.emissions.probabilities[0].tolist() == [0.75, 0.25]
    assert "assumed emissions: 'c'" in model.chain.notes[-1]
    with pytest.raises(cw.InputError, match="for each state"):
        hmm.fit_labelled([list("ab"), list("aab")], [list("xxy"), list("xy")])


def test_a_variance_that_collapses_is_no_answer():
    with pytest.raises(cw.ConvergenceError, match="single value"):
        hmm.baum_welch([0, 0, 0, 0, 5, 5, 5, 5], 2, "gaussian", rng=1)


@needs_public_data
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("n_states", "published"), [(2, 341.8787), (3, 328.5275)])
def test_earthquakes(n_states, published, seed):
    counts = np.loadtxt(PUBLIC / "sequences/earthquakes.txt", delimiter=",")
    learnt = hmm.baum_welch(counts, n_states, "poisson", rng=seed)
    assert -learnt.log_likelihood == pytest.approx(published, abs=5e-5)


def test_states_far_apart_keep_their_own_spread():
    seen = np.random.default_rng(0).normal(size=400) + np.repeat([0, 1e6], 200)
    expected = [seen[:200].std(), seen[200:].std()]
    assert hmm.baum_welch(seen, 2, "gaussian", rng=1).model.emissions.sigmas == pytest.approx(
        expected
    )
    assert hmm.fit_labelled(seen > 9, seen, "gaussian").emissions.sigmas == pytest.approx(expected)
