"""How each state is observed. Parameters are in the order of the chain's states.

None or NaN is a missing observation. `refit` is maximum likelihood, given the weight of each
state at each time; a state with no weight keeps what it had.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import NDArray

from chainwalk.core.arcs import Sparse
from chainwalk.core.arrays import Floats, Integers
from chainwalk.core.errors import InputError
from chainwalk.core.matrices import ROW_SUM_TOLERANCE
from chainwalk.core.states import State, States
from chainwalk.core.weights import as_floats
from chainwalk.learning.sequences import GAP, encode, readings

Values = NDArray[Any]

# The likelihood is unbounded as a state closes on one value, so its spread is held above this
# share of the data's.
LEAST_SPREAD = 1e-3


class Emissions(ABC):
    n_states: int
    n_parameters: int

    @abstractmethod
    def prepare(self, observations: Any) -> Values:
        """The observations as a checked array, with a row for each time."""

    @abstractmethod
    def log_likelihoods(self, values: Values) -> Floats:
        """A row for each prepared observation, and a column for each state."""

    @abstractmethod
    def draw(self, positions: Integers, generator: np.random.Generator) -> Values: ...

    @abstractmethod
    def refit(self, values: Values, weights: Floats | Sparse) -> Self: ...

    @abstractmethod
    def take(self, positions: Integers) -> Self:
        """The emissions of these states."""

    @property
    @abstractmethod
    def centres(self) -> Floats:
        """A number for each state by which learnt states are put in order."""


class Categorical(Emissions):
    """``probabilities[i, k]`` is the chance in state i of the k-th symbol, by default k."""

    def __init__(self, probabilities: Any, symbols: Iterable[State] | None = None) -> None:
        table = self.probabilities = np.array(as_floats(probabilities, "probabilities"))
        if table.ndim != 2 or not (table >= 0).all():
            raise InputError(
                "probabilities must be a table with a row for each state, and none negative"
            )
        if (errors := abs(table.sum(axis=1) - 1)).max() > ROW_SUM_TOLERANCE:
            raise InputError(f"row {errors.argmax()} of the probabilities does not sum to 1")
        self.symbols = States.of(range(table.shape[1]) if symbols is None else symbols)
        if len(self.symbols) != table.shape[1]:
            raise InputError(
                f"{len(self.symbols):,} symbols were given for {table.shape[1]:,} columns"
            )
        self.n_states, self.n_parameters = len(table), table.size - len(table)
        with np.errstate(divide="ignore"):
            self._logs = np.r_[np.log(table.T), np.zeros((1, len(table)))]  # The last is for a gap.

    def prepare(self, observations: Any) -> Values:
        seen, codes = encode(observations if hasattr(observations, "shape") else list(observations))
        if unknown := [at for at, symbol in enumerate(seen) if symbol not in self.symbols]:
            time = int(np.isin(codes, unknown).argmax())
            raise InputError(
                f"the observation at time {time:,}, {seen[codes[time]]!r}, is no known symbol"
            )
        if seen == self.symbols:
            return codes
        return np.append(self.symbols.positions(seen), GAP)[codes]

    def log_likelihoods(self, values: Values) -> Floats:
        return np.asarray(self._logs.take(values, axis=0))

    def draw(self, positions: Integers, generator: np.random.Generator) -> Values:
        chosen = generator.multinomial(
            1, (self.probabilities / self.probabilities.sum(axis=1, keepdims=True))[positions]
        )
        return np.asarray(self.symbols.take(chosen.argmax(axis=1)))

    def refit(self, values: Values, weights: Floats | Sparse, prior: float = 0) -> Self:
        times = np.flatnonzero(values >= 0)
        shape = len(self.symbols), len(values)
        counts = (
            scipy.sparse.csr_array((np.ones(len(times)), (values[times], times)), shape) @ weights
        )
        counts = (counts.toarray() if scipy.sparse.issparse(counts) else counts).T + prior
        return type(self)(
            _ratio(counts, counts.sum(axis=1, keepdims=True), self.probabilities), self.symbols
        )

    def take(self, positions: Integers) -> Self:
        return type(self)(self.probabilities[positions], self.symbols)

    @property
    def centres(self) -> Floats:
        return self.probabilities @ np.arange(len(self.symbols))

    def __repr__(self) -> str:
        return f"Categorical({self.probabilities.round(4)!r}, symbols={self.symbols})"


class Gaussian(Emissions):
    """A mean for each state, or a row of means for several independent readings."""

    def __init__(self, means: Any, sigmas: Any = 1.0) -> None:
        self.means, spread = np.array(as_floats(means, "means")), as_floats(sigmas, "sigmas")
        if self.means.ndim not in (1, 2) or spread.shape not in (
            (),
            self.means.shape,
            self.means.shape[:1],
        ):
            raise InputError(
                "give a mean or a row of means for each state, and one sigma in all, "
                "for each state, or for each mean"
            )
        self.sigmas = (np.ones_like(self.means.T) * spread.T).T
        if not (np.isfinite(self.means) & (self.sigmas > 0) & (self.sigmas < np.inf)).all():
            raise InputError("means must be finite, and sigmas positive")
        self.n_states, self.n_parameters = len(self.means), 2 * self.means.size
        self._means, self._sigmas = (
            each.reshape(self.n_states, -1) for each in (self.means, self.sigmas)
        )

    def prepare(self, observations: Any) -> Values:
        values: Values = np.c_[readings(observations)]
        if values.shape[1] != self._means.shape[1]:
            raise InputError(
                f"each observation must have {self._means.shape[1]} numbers, not {values.shape[1]}"
            )
        return values

    def log_likelihoods(self, values: Values) -> Floats:
        total = np.zeros((len(values), self.n_states))
        for column, means, sigmas in zip(values.T, self._means.T, self._sigmas.T, strict=True):
            with np.errstate(over="ignore"):
                term = np.subtract.outer(column, means) / (sigmas * 2**0.5)
                term *= term
            term += np.log(sigmas * (2 * np.pi) ** 0.5)
            term[np.isnan(column)] = 0
            total -= term
        return total

    def draw(self, positions: Integers, generator: np.random.Generator) -> Values:
        return generator.normal(self.means[positions], self.sigmas[positions])

    def refit(self, values: Values, weights: Floats | Sparse) -> Self:
        centre, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        offsets, totals = np.nan_to_num(values - centre), weights.T @ (~np.isnan(values) * 1.0)
        means = _ratio(weights.T @ offsets, totals, self._means - centre)
        variances = _ratio(weights.T @ offsets**2, totals, self._sigmas**2 + means**2) - means**2
        sigmas = np.sqrt(
            np.maximum(variances, (LEAST_SPREAD * np.where(spread > 0, spread, 1)) ** 2)
        )
        return type(self)(
            (means + centre).reshape(self.means.shape), sigmas.reshape(self.means.shape)
        )

    def take(self, positions: Integers) -> Self:
        return type(self)(self.means[positions], self.sigmas[positions])

    @property
    def centres(self) -> Floats:
        return self._means[:, 0]

    def __repr__(self) -> str:
        return f"Gaussian(means={self.means!r}, sigmas={self.sigmas!r})"


class Poisson(Emissions):
    """Counts, with a mean for each state."""

    def __init__(self, rates: Any) -> None:
        self.rates = np.array(as_floats(rates, "rates"))
        if self.rates.ndim != 1 or not ((self.rates >= 0) & (self.rates < np.inf)).all():
            raise InputError("rates must be a finite number, 0 or more, for each state")
        self.n_states = self.n_parameters = len(self.rates)

    def prepare(self, observations: Any) -> Values:
        values: Values = np.c_[readings(observations)]
        if values.shape[1] != 1:
            raise InputError("each observation must be one count")
        if (is_wrong := (values < 0) | (values % 1 > 0)).any():
            time = int(is_wrong.argmax())
            raise InputError(
                f"the observation at time {time:,}, {values[time, 0]:g}, is not a count"
            )
        return values

    def log_likelihoods(self, values: Values) -> Floats:
        counts, place = np.unique(values, return_inverse=True)
        column = counts[:, None]
        logs = (
            scipy.special.xlogy(column, self.rates) - self.rates - scipy.special.gammaln(column + 1)
        )
        return np.asarray(np.where(np.isnan(column), 0, logs).take(place.ravel(), axis=0))

    def draw(self, positions: Integers, generator: np.random.Generator) -> Values:
        return generator.poisson(self.rates[positions])

    def refit(self, values: Values, weights: Floats | Sparse) -> Self:
        totals = weights.T @ (~np.isnan(values[:, 0]) * 1.0)
        return type(self)(_ratio(weights.T @ np.nan_to_num(values[:, 0]), totals, self.rates))

    def take(self, positions: Integers) -> Self:
        return type(self)(self.rates[positions])

    @property
    def centres(self) -> Floats:
        return self.rates

    def __repr__(self) -> str:
        return f"Poisson({self.rates!r})"


def _ratio(above: Floats, below: Floats, otherwise: Floats) -> Floats:
    return np.divide(above, below, out=np.array(otherwise), where=below > 1e-200)
