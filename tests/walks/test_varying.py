import numpy as np
import pytest
import scipy.stats

import chainwalk as cw

from samples import graph, tangle


def test_each_step_follows_its_own_chain_matched_by_label():
    first, second = tangle(6, seed=1), tangle(6, seed=2)
    shuffled = cw.Chain.from_adjacency(second.weights[::-1, ::-1], states=range(5, -1, -1))
    ends = cw.walk_varying([first, shuffled, first], start=0, walkers=100_000, rng=1).indices[:, -1]
    expected = (first.matrix @ second.matrix @ first.matrix).toarray()[0]
    assert scipy.stats.chisquare(np.bincount(ends), 100_000 * expected).pvalue > 0.001


def test_other_states_are_refused():
    with pytest.raises(cw.InputError, match="step 1"):
        cw.walk_varying([graph("a>b"), graph("a>c")])
