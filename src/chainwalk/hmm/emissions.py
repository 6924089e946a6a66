"""How each state is observed.

Parameters are in the order of the chain's states, unless they come with labels, as a mapping or a
pandas series or frame does.

None or NaN is a missing observation. `refit` is maximum likelihood, given the weight of each
state at each time; a state with no weight keeps what it had.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, Self, cast

import numpy as np
import scipy
from numpy.typing import NDArray

from chainwalk.core.arcs import Sparse
from chainwalk.core.arrays import Flags, Floats, Integers
from chainwalk.core.errors import InputError
from chainwalk.core.matrices import ROW_SUM_TOLERANCE
from chainwalk.core.states import State, States
from chainwalk.core.weights import as_floats
from chainwalk.learning.sequences import GAP, encode, readings

Values = NDArray[Any]


class Emissions(ABC):
    n_states: int
    n_parameters: int
    labels: States | None = None

    @abstractmethod
    def prepare(self, observations: Any) -> Values:
        """The observations as a checked array, with a row for each time."""

    def is_observed(self, values: Values) -> Flags:
        return np.asarray(~np.isnan(values).all(axis=1) if values.ndim == 2 else values >= 0)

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
        self.labels, table = _labelled(probabilities, "probabilities")
        self.probabilities = table
        symbols = getattr(probabilities, "columns", None) if symbols is None else symbols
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
        if np.ndim(observations if hasattr(observations, "shape") else 0) > 1:
            raise InputError("categorical observations are one column of symbols")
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
        totals = self.probabilities.cumsum(axis=1)
        points = generator.random(len(positions)) * totals[positions, -1]
        chosen = np.zeros(len(positions), int)
        for bit in reversed(range(len(self.symbols).bit_length())):  # Bisect every row at once.
            further = np.minimum(chosen + 2**bit, len(self.symbols))
            chosen = np.where(totals[positions, further - 1] <= points, further, chosen)
        return np.asarray(self.symbols.take(chosen))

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
        self.labels, self.means = _labelled(means, "means")
        order, spread = _labelled(sigmas, "sigmas")
        if order is not None and self.labels is not None:
            spread = spread[order.positions(self.labels)]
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
        totals = weights.T @ (~np.isnan(values) * 1.0)
        means = _ratio(weights.T @ np.nan_to_num(values), totals, self._means)
        squares = [_spread_about(*each, weights) for each in zip(values.T, means.T, strict=True)]
        sigmas = np.sqrt(_ratio(np.transpose(squares), totals, self._sigmas**2))
        sigmas = np.maximum(sigmas, least_sigmas(values))
        return type(self)(means.reshape(self.means.shape), sigmas.reshape(self.means.shape))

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
        self.labels, self.rates = _labelled(rates, "rates")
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


def _labelled(given: Any, name: str) -> tuple[States | None, Floats]:
    labels = None
    if isinstance(given, Mapping):
        labels, given = States.of(given), list(given.values())
    elif hasattr(given, "iloc") and type(given.index).__name__ != "RangeIndex":
        labels = States.of(given.index)
    if not (values := np.array(as_floats(given, name))).size:
        raise InputError(f"{name} is empty")
    return labels, values


def least_sigmas(values: Values) -> Floats:
    """The likelihood is unbounded as a state closes on one value, so its spread has a floor."""
    gaps = (np.diff(np.unique(column[~np.isnan(column)])) for column in values.T)
    return np.array(
        [max(each.min(), 1e-12 * each.sum()) / 20 if len(each) else 1e-3 for each in gaps]
    )


def _spread_about(column: Floats, means: Floats, weights: Floats | Sparse) -> Floats:
    if not scipy.sparse.issparse(weights):
        return np.asarray((weights * np.nan_to_num(column[:, None] - means) ** 2).sum(axis=0))
    times, states, amounts = scipy.sparse.find(cast(Any, weights))
    squares = amounts * np.nan_to_num(column[times] - means[states]) ** 2
    return np.bincount(states, squares, len(means)).astype(float)


def _ratio(above: Floats, below: Floats, otherwise: Floats) -> Floats:
    return np.divide(above, below, out=np.array(otherwise), where=below > 1e-200)
