"""Fit an AR(1). Given the first value, maximum likelihood is least squares on the value before."""

from typing import Any

import numpy as np

from chainwalk.core.arrays import Floats
from chainwalk.core.errors import InputError
from chainwalk.core.results import t_interval
from chainwalk.learning.autoregression import AR1, Forecast
from chainwalk.learning.sequences import readings


class FittedAR1(AR1):
    """An `AR1` learnt from `n_transitions` steps, whose residuals' mean square gives `sigma`.

    Attributes
    ----------
    stderr
        Of "intercept", "slope", "sigma" and "mean". The first two are those of least squares.
    """

    def __init__(self, before: Floats, after: Floats, last: Floats, is_scalar: bool) -> None:
        count, dim = before.shape
        centre, spread = before.mean(axis=0), before.std(axis=0)
        standard = (before - centre) / np.where(spread > 0, spread, 1)
        if not np.ptp(before, axis=0).all() or np.linalg.matrix_rank(standard) < dim:
            raise InputError(
                "the slope cannot be learnt: the series is constant, or its columns are dependent"
            )
        inverse = np.linalg.pinv(standard) / spread[:, None]
        slope = (inverse @ (after - after.mean(axis=0))).T
        intercept = after.mean(axis=0) - slope @ centre
        residuals = after - after.mean(axis=0) - (before - centre) @ slope.T
        noise = residuals.T @ residuals / count
        super().__init__(intercept[0] if is_scalar else intercept, slope, covariance=noise)
        self.n_transitions, self._freedom, self._last = count, count - dim - 1, last
        # (XᵀX)⁻¹ for the design [1, before], from its centred form, which is well conditioned.
        shift = np.c_[-centre, np.eye(dim)]
        self._doubt = shift.T @ (inverse @ inverse.T) @ shift
        self._doubt[0, 0] += 1 / count
        unbiased = noise * count / self._freedom
        errors = np.sqrt(np.outer(unbiased.diagonal(), self._doubt.diagonal()))
        self.stderr = {
            "intercept": self._shaped(errors[:, 0]),
            "slope": self._shaped(errors[:, 1:]),
            "sigma": self.sigma / (2 * self._freedom) ** 0.5,
            "mean": self._shaped(self._error_of_mean(unbiased, centre)),
        }
        self.log_likelihood = float(
            -count / 2 * (dim * np.log(2 * np.pi * np.e) + np.linalg.slogdet(noise)[1])
        )

    def interval(self, level: float = 0.95) -> dict[str, tuple[Any, Any]]:
        """The ends of each parameter's interval. Near a slope of 1 they are too narrow."""
        return {
            name: t_interval(getattr(self, name), error, self._freedom, level)
            for name, error in self.stderr.items()
        }

    def forecast(self, steps: int, *, start: Any = None) -> Forecast:
        """By default from the last value of the series. The error includes that of the fit."""
        if start is None and not np.isfinite(self._last).all():
            raise InputError("the series ends in a gap; pass start=")
        inflation = self.n_transitions / self._freedom
        start = self._last if start is None else start
        return self._forecast(steps, start, self._doubt, self._freedom, inflation)

    def _error_of_mean(self, noise: Floats, centre: Floats) -> Floats:
        if not self.is_stationary:
            return centre * np.nan
        gain, away = np.linalg.inv(np.eye(len(centre)) - self._b), np.ravel(self.mean) - centre
        leverage = 1 / self.n_transitions + away @ self._doubt[1:, 1:] @ away
        return np.asarray(np.sqrt(leverage * (gain @ noise @ gain.T).diagonal()))


def fit_ar1(series: Any) -> FittedAR1:
    """Learn X' = intercept + slope X + noise from numbers, or from rows that are vectors.

    No step is counted into or out of a row with None or NaN, so one can also join several series.

    Examples
    --------
    >>> model = fit_ar1([0, 2, 3, 3, 5, 4, 3, 4])
    >>> round(model.intercept, 4), round(model.slope, 4), round(model.mean, 4)
    (2.3846, 0.3654, 3.7576)
    """
    values = readings(series)
    rows = np.c_[values]
    is_known = np.isfinite(rows).all(axis=1)
    is_step = is_known[:-1] & is_known[1:]
    if is_step.sum() < (needed := rows.shape[1] + 2):
        raise InputError(
            f"the fit needs at least {needed:,} steps, and the series has {is_step.sum():,}; "
            "each row is one time"
        )
    return FittedAR1(rows[:-1][is_step], rows[1:][is_step], rows[-1].copy(), values.ndim == 1)
