import numpy as np
import pytest

import chainwalk as cw

from samples import MANUAL, PUBLIC, graph, needs_public_data


def covered(estimate, exact):
    low, high = estimate.interval()
    return (low <= exact.values) & (exact.values <= high)


def test_weights_teleport_and_dead_ends_and_a_slight_bias_would_show():
    chain, teleport = graph("0>1:9 0>2 1>0 1>1:2 2>3 4>0"), {0: 1, 2: 2}
    estimate = cw.pagerank_by_walking(chain, teleport=teleport, walks=2_000_000, rng=0)

    def deviation(damping):
        exact = cw.pagerank(chain, teleport=teleport, damping=damping)
        return (abs(estimate.values - exact.values) / estimate.stderr.clip(1e-12)).max()

    assert deviation(0.85) < 4 < deviation(0.845)
    assert estimate[4] == 0


def test_intervals_cover_on_the_postgresql_manual():
    chain = cw.read(MANUAL)
    exact = cw.pagerank(chain)
    hits = [covered(cw.pagerank_by_walking(chain, walks=20_000, rng=s), exact) for s in range(20)]
    assert 0.93 <= np.mean(hits) <= 0.99


def test_a_seed_gives_one_result_for_any_workers():
    runs = [cw.pagerank_by_walking(cw.read(MANUAL), rng=4, workers=workers) for workers in (1, 3)]
    assert np.array_equal(runs[0].values, runs[1].values)


@needs_public_data
def test_error_and_coverage_on_a_real_crawl():
    chain = cw.read(PUBLIC / "graphs/cnr-2000.txt.gz")
    exact = cw.pagerank(chain)
    estimates = [cw.pagerank_by_walking(chain, rng=seed) for seed in range(6)]
    hits = np.array([covered(estimate, exact) for estimate in estimates])
    assert max(abs(estimate.values - exact.values).sum() for estimate in estimates) < 0.03
    assert 0.93 <= hits.mean() <= 0.99
    assert 0.93 <= hits[:, np.argsort(-exact.values)[:1000]].mean() <= 0.99


def test_too_few_walks_for_an_error_are_refused():
    with pytest.raises(cw.InputError, match="walks must be a whole number, 16 or more"):
        cw.pagerank_by_walking(graph("0>1"), walks=3)
