import numba
import numpy as np
import pytest
import scipy.stats

import chainwalk as cw


def normal(x):
    return -(x**2) / 2


def covers(interval, truth):
    return (interval[0] <= truth) & (truth <= interval[1])


@pytest.mark.parametrize("displacement", ["gaussian", "uniform"])
def test_draws_are_normal_and_a_slight_bias_would_show(displacement):
    run = cw.metropolis(
        normal, 0.0, 20_000, walkers=100, vectorized=True, displacement=displacement, rng=0
    )
    draws = run.samples[:, ::25].ravel()
    assert (
        scipy.stats.kstest(draws, "norm").pvalue
        > 0.001
        > scipy.stats.kstest(draws * 1.05, "norm").pvalue
    )
    assert run.acceptance_rate == pytest.approx(0.44, abs=0.04)


def test_plain_vectorised_and_compiled_densities_give_one_run():
    def plain(x):
        return -(x[0] ** 2) - (x[1] - x[0]) ** 2

    runs = [
        cw.metropolis(plain, [0, 0], 2_000, rng=0),
        cw.metropolis(lambda x: plain(x.T), [0, 0], 2_000, vectorized=True, rng=0),
        cw.metropolis(numba.njit(plain), [0, 0], 2_000, rng=0),
    ]
    assert runs[0].samples.shape == (4, 2_000, 2)
    for run in runs[1:]:
        np.testing.assert_allclose(run.samples, runs[0].samples)


def test_intervals_cover():
    def exponential(x):
        return np.where(x > 0, -x, -np.inf)

    runs = [
        cw.metropolis(exponential, 1.0, 1_500, walkers=8, warmup=300, vectorized=True, rng=s)
        for s in range(150)
    ]
    assert 0.9 <= np.mean([covers(run.interval(), 1) for run in runs]) <= 0.99


def test_the_warm_up_finds_scales_far_from_one():
    centre, scales = np.array([5e-4, 2e3, 0]), np.array([1e-4, 1e3, 1])
    run = cw.metropolis(
        lambda x: normal((x - centre) / scales).sum(axis=1),
        np.zeros(3),
        5_000,
        vectorized=True,
        rng=0,
    )
    assert (abs(run.mean - centre) < 4 * run.stderr).all()
    assert run.ess.min() > 500


def test_an_asymmetric_proposal_with_its_ratio():
    def scale(x, rng):
        y = x * np.exp(rng.normal())
        return y, np.log(y / x)

    run = cw.metropolis(lambda x: 2 * np.log(x) - x, 1.0, 5_000, proposal=scale, rng=0)
    assert abs(run.mean[0] - 3) < 4 * run.stderr[0] < 0.2


def test_stuck_and_disagreeing_walkers_are_flagged():
    with pytest.warns(cw.MixingWarning, match="stuck"):
        run = cw.metropolis(normal, 0.0, 200, proposal=lambda x, rng: (x + rng.random(), -np.inf))
    assert run.ess[0] == 1
    with pytest.warns(cw.MixingWarning, match="disagree"):
        cw.metropolis(
            lambda x: normal(abs(x[0]) - 50), [[-50], [50]], 500, walkers=2, step_size=1, rng=0
        )


@pytest.mark.parametrize(
    ("density", "options", "message"),
    [
        (lambda x: -np.inf, {}, "-inf at the start"),
        (lambda x: np.nan, {}, "nan at the start"),
        (lambda x: normal(x) if x < 1 else np.nan, {}, "give -inf where"),
        (normal, {"proposal": lambda x, rng: x + rng.random()}, r"U\[0, 1\]"),
        (normal, {"displacement": (0, 1)}, "not symmetric"),
        (lambda x: 0.0, {"vectorized": True}, "one number for each point"),
    ],
)
def test_refusals(density, options, message):
    with pytest.raises(cw.InputError, match=message):
        cw.metropolis(density, 0.0, 100, rng=0, **options)


def test_a_users_own_chain_has_errors_that_allow_for_its_memory():
    run = cw.simulate(lambda x, rng: 0.9 * x + rng.normal(), 0.0, 20_000, rng=0)
    assert run.ess[0] == pytest.approx(80_000 / 19, rel=0.15)
    assert abs(run.mean[0]) < 4 * run.stderr[0]


def test_independent_draws():
    runs = [cw.monte_carlo(lambda rng, n: rng.random(n), 200, rng=seed) for seed in range(300)]
    assert 0.9 <= np.mean([covers(run.interval(), 0.5) for run in runs]) <= 0.99
    assert (
        scipy.stats.kstest(
            cw.sample_by_inversion(lambda u: -np.log(u), 50_000, rng=0), "expon"
        ).pvalue
        > 0.001
    )
    counts = np.bincount(cw.sample_by_inversion([1, 0, 3], 100_000, rng=0))
    assert counts / 100_000 == pytest.approx([0.25, 0, 0.75], abs=0.005)
