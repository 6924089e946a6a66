"""A chain on continuous states: X' = a + B X + Gaussian noise."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy

from chainwalk.core.arrays import Floats
from chainwalk.core.chain import Chain
from chainwalk.core.checks import positive_number, whole_number
from chainwalk.core.compiling import kernel
from chainwalk.core.errors import InputError
from chainwalk.core.memory import require_memory
from chainwalk.core.results import t_interval
from chainwalk.core.streams import Seed, as_generator
from chainwalk.core.weights import as_floats
from chainwalk.core.wording import counted
from chainwalk.structure.classification import classify


@dataclass(frozen=True)
class Forecast:
    """The expected value at each step ahead, and the standard error of the value itself."""

    mean: Floats
    stderr: Floats
    degrees_of_freedom: float

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        return t_interval(self.mean, self.stderr, self.degrees_of_freedom, level)


class AR1:
    """The model with numbers for scalar states, or with vectors and matrices.

    `sigma` is the noise's standard deviation, one for each dimension; or give its `covariance`.

    Examples
    --------
    >>> AR1(intercept=1, slope=0.5, sigma=1).forecast(2, start=0).mean
    array([1. , 1.5])
    """

    def __init__(
        self, intercept: Any, slope: Any, sigma: Any = None, *, covariance: Any = None
    ) -> None:
        if (sigma is None) == (covariance is None):
            raise InputError("give either sigma or covariance")
        self._is_scalar = np.ndim(intercept) == 0
        self._a = as_floats(intercept, "intercept").flatten()
        self._b, dim = np.array(as_floats(slope, "slope"), ndmin=2), len(self._a)
        if covariance is None:
            spread = as_floats(sigma, "sigma").ravel()
            covariance = np.diag(spread * abs(spread) * np.ones(max(dim, len(spread))))
        self._noise = np.array(as_floats(covariance, "covariance"), ndmin=2)
        if not self._b.shape == self._noise.shape == (dim, dim):
            raise InputError(f"to match the intercept, the slope and noise must be {dim} × {dim}")
        if not np.isfinite(np.c_[self._a, self._b, self._noise]).all():
            raise InputError("the intercept, slope and noise must be finite")
        rounding = 1e-9 * abs(self._noise).max()
        is_lopsided = abs(self._noise - self._noise.T).max() > rounding
        if is_lopsided or np.linalg.eigvalsh(self._noise).min() < -rounding:
            raise InputError("sigma may not be negative, and a covariance must be a valid one")

    @property
    def intercept(self) -> Any:
        return self._shaped(self._a)

    @property
    def slope(self) -> Any:
        """For vectors, ``slope[i, j]`` is the effect of entry j on the next value of entry i."""
        return self._shaped(self._b)

    @property
    def sigma(self) -> Any:
        return self._shaped(np.sqrt(self._noise.diagonal()))

    @property
    def covariance(self) -> Any:
        return self._shaped(self._noise)

    @property
    def is_stationary(self) -> bool:
        return bool(abs(np.linalg.eigvals(self._b)).max() < 1)

    @property
    def mean(self) -> Any:
        """The long-run mean a / (1 − b), which is not the intercept; NaN if there is none."""
        if not self.is_stationary:
            return self._shaped(self._a * np.nan)
        return self._shaped(np.linalg.inv(np.eye(len(self._a)) - self._b) @ self._a)

    def simulate(
        self, steps: int, *, start: Any = None, walkers: int | None = None, rng: Seed = None
    ) -> Floats:
        """The start and each value after it; with `walkers`, one such row for each.

        Without a `start`, each is drawn from the stationary distribution.
        """
        steps, generator, dim = whole_number("steps", steps), as_generator(rng), len(self._a)
        count = 1 if walkers is None else whole_number("walkers", walkers, least=1)
        require_memory(24 * count * (steps + 1) * dim, f"{steps:,} steps", "take fewer")
        draw = partial(generator.multivariate_normal, method="eigh", check_valid="ignore")
        paths = np.ascontiguousarray(draw(self._a, self._noise, (count, steps + 1)))
        if start is None:
            paths[:, 0] = draw(
                np.ravel(self.mean), self._stationary_covariance("; pass start="), count
            )
        else:
            paths[:, 0] = self._point(start)
        _accumulate(np.ascontiguousarray(self._b), paths)
        paths = paths[..., 0] if self._is_scalar else paths
        return paths[0] if walkers is None else paths

    def forecast(self, steps: int, *, start: Any) -> Forecast:
        """The next `steps` values after `start`."""
        return self._forecast(steps, start, np.zeros((len(self._a) + 1,) * 2), np.inf, 1)

    def to_chain(self, n_states: int = 7, width: float = 3.0) -> Chain:
        """Tauchen's chain, whose states are an even grid over `width` standard deviations each way.

        Examples
        --------
        >>> AR1(0, 0.6, 0.8).to_chain(3, width=2).states
        [-2.0, 0.0, 2.0]
        """
        n_states = whole_number("n_states", n_states, least=2)
        if len(self._a) > 1 or not self._noise.item():
            raise InputError(
                "a grid needs scalar states and some noise; simulate, and fit a chain to bins"
            )
        require_memory(60 * n_states**2, f"a grid of {n_states:,} states", "take fewer")
        reach = positive_number("width", width) * self._stationary_covariance("").item() ** 0.5
        grid = np.linspace(-reach, reach, n_states)
        edges = np.r_[-np.inf, (grid[1:] + grid[:-1]) / 2, np.inf]
        scores = (edges - self._b.item() * grid[:, None]) / self._noise.item() ** 0.5
        # Above the mean, a difference of upper tails keeps the digits that 1 − 1 would lose.
        below, above = np.diff(scipy.special.ndtr(scores)), -np.diff(scipy.special.ndtr(-scores))
        states = (np.ravel(self.mean) + grid).tolist()
        chain = Chain.from_matrix(np.where(scores[:, :-1] > 0, above, below), states=states)
        if not classify(chain).is_irreducible:
            raise InputError(
                "the grid is so coarse beside the noise that a step underflows; take more states"
            )
        return chain

    def _forecast(
        self, steps: int, start: Any, doubt: Floats, freedom: float, inflation: float
    ) -> Forecast:
        """`doubt` times the noise is the covariance of the coefficients, by the delta method."""
        steps, dim, value = whole_number("steps", steps, least=1), len(self._a), self._point(start)
        require_memory(16 * steps * dim, f"{steps:,} steps", "take fewer")
        means, variances = np.empty((2, steps, dim))
        spread, effect = np.zeros((dim, dim)), np.zeros((dim, dim, dim + 1))
        for step in range(steps):
            effect = np.tensordot(self._b, effect, 1) + np.eye(dim)[..., None] * np.r_[1, value]
            value, spread = self._a + self._b @ value, self._b @ spread @ self._b.T + self._noise
            unsure = (self._noise @ effect @ doubt * effect).sum(axis=(1, 2))
            means[step], variances[step] = value, inflation * (spread.diagonal() + unsure)
        shape = -1 if self._is_scalar else means.shape
        return Forecast(means.reshape(shape), np.sqrt(variances).reshape(shape), freedom)

    def _stationary_covariance(self, cure: str) -> Floats:
        if not self.is_stationary:
            raise InputError(f"the slope is 1 or more in size, so nothing is stationary{cure}")
        return np.asarray(scipy.linalg.solve_discrete_lyapunov(self._b, self._noise))

    def _point(self, start: Any) -> Floats:
        point = as_floats(start, "start").ravel()
        if point.shape != self._a.shape or not np.isfinite(point).all():
            raise InputError(f"start must be {counted(len(self._a), 'finite number')}")
        return point

    def _shaped(self, values: Floats) -> Any:
        return values.item() if self._is_scalar else values.copy()

    def __repr__(self) -> str:
        shown = (
            f"{name}={np.array2string(np.asarray(getattr(self, name)), precision=6)}"
            for name in ("intercept", "slope", "sigma")
        )
        return f"{type(self).__name__}({', '.join(shown)})"


@kernel
def _accumulate(slope: Floats, paths: Floats) -> None:
    for path in paths:
        for step in range(1, len(path)):
            for row in range(len(slope)):
                for column in range(len(slope)):
                    path[step, row] += slope[row, column] * path[step - 1, column]
