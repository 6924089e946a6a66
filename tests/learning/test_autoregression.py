import numpy as np
import pytest
import scipy.stats

import chainwalk as cw

SERIES = [0, 2, 3, 3, 5, 4, 3, 4]
SPIRAL = cw.AR1([1, -2], [[0.6, -0.5], [0.3, 0.8]], covariance=[[1, 0.4], [0.4, 0.5]])


def test_the_intercept_is_not_the_mean():
    model, line = cw.fit_ar1(SERIES), scipy.stats.linregress(SERIES[:-1], SERIES[1:])
    assert (model.intercept, model.slope, model.mean) == pytest.approx((31 / 13, 19 / 52, 124 / 33))
    assert (model.stderr["slope"], model.stderr["intercept"]) == pytest.approx(
        (line.stderr, line.intercept_stderr)
    )
    expected = model.intercept + model.slope * np.array(SERIES[:-1])
    assert model.sigma == pytest.approx(np.std(SERIES[1:] - expected))
    assert model.log_likelihood == pytest.approx(
        scipy.stats.norm(expected, model.sigma).logpdf(SERIES[1:]).sum()
    )


def test_gaps_and_a_large_offset():
    assert cw.fit_ar1([*SERIES[:4], None, *SERIES[3:]]).slope == pytest.approx(19 / 52)
    assert cw.fit_ar1(np.add(SERIES, 1e12)).slope == pytest.approx(19 / 52, rel=1e-6)


@pytest.mark.parametrize(
    "series", [[1, 1, 1, 1, 1], [1, 2, 3], [1, 2, np.inf, 4, 5], [[1, 2], [2, 4]] * 4]
)
def test_what_cannot_be_fitted(series):
    with pytest.raises(cw.InputError):
        cw.fit_ar1(series)


def test_an_explosive_model_has_no_mean():
    model = cw.AR1(0, 1.1, 1)
    assert np.isnan(model.mean)
    with pytest.raises(cw.InputError, match="start="):
        model.simulate(5)


@pytest.mark.parametrize("truth", [cw.AR1(1, 0.7, 2), SPIRAL])
def test_intervals_of_parameters_and_forecasts_cover(truth):
    covered = {name: [] for name in ("intercept", "slope", "sigma", "mean", "forecast")}
    for series in truth.simulate(205, walkers=300, rng=1):
        model = cw.fit_ar1(series[:-5])
        for name, (low, high) in (
            model.interval() | {"forecast": model.forecast(5).interval()}
        ).items():
            value = series[-5:] if name == "forecast" else getattr(truth, name)
            covered[name].append((low <= value) & (value <= high))
    for name, hits in covered.items():
        assert 0.9 <= np.mean(hits) <= 0.99, name


def test_tauchen_keeps_its_tails():
    chain = cw.AR1(0, 0.99, 1).to_chain(3, width=3)
    assert cw.stationary(chain).values == pytest.approx(
        [0.0864365909, 0.8271268183, 0.0864365909], abs=1e-10
    )
    fine = cw.stationary(cw.AR1(1, 0.5, 2).to_chain(101, width=5))
    grid = np.array(fine.states, float)
    assert (fine.values @ grid, fine.values @ (grid - 2) ** 2) == pytest.approx(
        (2, 16 / 3), rel=2e-3
    )
    with pytest.raises(cw.InputError, match="more states"):
        cw.AR1(0, 0.99999, 1).to_chain(3)
