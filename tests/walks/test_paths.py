import numpy as np
import pytest
import scipy.stats

import chainwalk as cw
from chainwalk.core.threads import Crew
from chainwalk.walks.corpus import Corpus

from samples import graph, tangle


def fit_of_steps(paths, matrix):
    """The p-value of the transitions in these paths under a transition matrix."""
    counts = np.zeros(matrix.shape)
    np.add.at(counts, (paths[:, :-1], paths[:, 1:]), 1)
    assert not counts[matrix == 0].any()
    expected = (counts.sum(axis=1, keepdims=True) * matrix)[matrix > 0]
    return scipy.stats.chisquare(counts[matrix > 0], expected, ddof=len(matrix) - 1).pvalue


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("walkers", "steps"), [(1, 2_000_000), (20_000, 100)])
def test_steps_follow_the_matrix_and_a_slight_bias_would_show(weighted, walkers, steps):
    chain = tangle(12, degree=7, weighted=weighted)
    paths, matrix = cw.walk(chain, steps, walkers=walkers, rng=0).indices, chain.matrix.toarray()
    assert paths.shape == (walkers, steps + 1)
    assert fit_of_steps(paths, matrix) > 0.001
    matrix[:, ::2] *= 1.02
    assert fit_of_steps(paths, matrix / matrix.sum(axis=1, keepdims=True)) < 0.001


@pytest.mark.parametrize("weighted", [False, True])
def test_a_seed_fixes_each_walkers_path_whatever_runs_beside_it(weighted):
    chain = tangle(50, weighted=weighted)
    paths = cw.walk(chain, 100_000, walkers=30, rng=5, workers=1).indices
    assert np.array_equal(paths, cw.walk(chain, 100_000, walkers=30, rng=5, workers=3).indices)
    assert np.array_equal(paths[:1], cw.walk(chain, 100_000, rng=5).indices)
    assert not np.array_equal(paths[0], paths[1])


@pytest.mark.parametrize(
    ("rule", "path"),
    [("stay", [0, 1, 2, 2, 2, 2]), ("stop", [0, 1, 2]), ("restart", [0, 1, 2, 0, 1, 2])],
)
def test_dead_ends(rule, path):
    walks = cw.walk(graph("0>1 1>2"), 5, start=0, at_dead_end=rule)
    assert (walks.labels(), walks.n_met_dead_end) == ([path], 1)
    assert cw.walk(graph("0>1 1>2"), 1, start=0, at_dead_end=rule).n_met_dead_end == 0


def test_no_walk_crosses_an_edge_of_weight_zero():
    paths = cw.walk(graph("0>1 0>2 1>0 2>0:0"), 50, start=2, walkers=100).indices
    assert (paths == 2).all()


def test_float32_rows_never_draw_past_the_last_state():
    paths = cw.walk(np.array([[0.1, 0.2, 0.7]] * 3, np.float32), 1_000_000, rng=0).indices
    assert set(np.unique(paths)) == {0, 1, 2}


def test_starts_are_drawn_from_the_distribution():
    starts = cw.walk(graph("a>b b>c"), 0, start={"a": 1, "c": 3}, walkers=100_000, rng=0).indices
    assert np.bincount(starts[:, 0]) / 100_000 == pytest.approx([0.25, 0, 0.75], abs=0.005)


@pytest.mark.parametrize(("walkers", "steps"), [(3, 1_200_000), (200_000, 5)])
def test_a_corpus_spells_out_the_same_walks(walkers, steps):
    chain = graph("a>bb bb>a:2 bb>bb bb>é:1e-5")
    options = {"walkers": walkers, "at_dead_end": "stop", "rng": 3}
    walks, corpus = cw.walk(chain, steps, **options), Corpus(chain, steps, **options)
    with Crew() as crew:
        text = b"".join(corpus.text(chain.states, " ", "\n", crew)).decode()
    assert text == "\n".join(map(" ".join, walks.labels()))
    assert corpus.n_met_dead_end == walks.n_met_dead_end


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"steps": 10**9, "walkers": 10**6}, "GB of memory"),
        ({"steps": -1}, "steps must be"),
        ({"steps": 1, "walkers": 0}, "walkers must be"),
        ({"steps": 1, "start": "z"}, "unknown state 'z'"),
        ({"steps": 1, "at_dead_end": "jump"}, "at_dead_end must be"),
        ({"steps": 1, "rng": "seed"}, "rng must be"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(cw.InputError, match=message):
        cw.walk(graph("0>1"), **options)
