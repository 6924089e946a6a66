import numpy as np
import pytest
import scipy.stats

import chainwalk as cw
from chainwalk.core.threads import Crew
from chainwalk.walks import corpus, engine

from samples import tangle


@pytest.fixture(autouse=True)
def leap_on_small_graphs(monkeypatch):
    monkeypatch.setattr(engine, "_FEWEST_ARCS_TO_LEAP", 0)


@pytest.mark.parametrize("chain", [tangle(5_000), cw.models.ring_walk(5_000, 0.55, 0.45)])
def test_a_lone_walker_takes_each_arc_as_often_as_chance_allows(chain):
    path = cw.walk(chain, 2_000_000, rng=1).indices[0]
    counts = cw.Chain.from_edges(np.c_[path[:-1], path[1:]], states=chain.states).weights
    expected = chain.matrix.multiply(counts.sum(axis=1)[:, None]).tocoo()
    observed = counts[expected.row, expected.col]
    assert observed.sum() == 2_000_000
    # Pearson's statistic needs a fair count for each arc.
    is_busy = counts.sum(axis=1)[expected.row] > 100
    statistic = ((observed - expected.data)[is_busy] ** 2 / expected.data[is_busy]).sum()
    freedom = is_busy.sum() - len(set(expected.row[is_busy]))
    assert 0.001 < scipy.stats.chi2.sf(statistic, freedom) < 0.999


def test_the_path_does_not_depend_on_how_it_is_cut_up(monkeypatch):
    chain = tangle(5_000)
    monkeypatch.setattr(corpus, "_STATES_AT_ONCE", 1_001)
    for walkers in (1, 2):
        words = list(map(str, chain.states))
        text = corpus.Corpus(chain, 9_000, walkers=walkers, rng=1).text(words, " ", " ", Crew(1))
        paths = cw.walk(chain, 9_000, walkers=walkers, rng=1).indices
        assert list(map(int, b"".join(text).split())) == paths.ravel().tolist()
