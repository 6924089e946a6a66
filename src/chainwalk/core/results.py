"""Results with one number for each state, and estimates with their errors."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from numpy.typing import DTypeLike, NDArray

from chainwalk.core.arrays import Floats, Integers
from chainwalk.core.checks import fraction, whole_number
from chainwalk.core.states import State, States
from chainwalk.core.text_tables import aligned, html_table
from chainwalk.core.wording import counted

if TYPE_CHECKING:
    import polars as pl

_ROWS_SHOWN = 10


def largest_first(values: NDArray[Any], k: int) -> Integers:
    """The positions of the k largest values. Ties keep their order."""
    if k == 0:
        return np.arange(0)
    candidates = np.arange(len(values))
    if k < len(values):
        candidates = np.flatnonzero(values >= np.partition(values, -k)[-k])
    return candidates[np.argsort(-values[candidates], kind="stable")[:k]]


def t_quantile(level: float, degrees_of_freedom: float) -> float:
    level = fraction("level", level, zero=False, one=False)
    return float(scipy.special.stdtrit(degrees_of_freedom, (1 + level) / 2))


def t_interval(value: Any, stderr: Any, degrees_of_freedom: float, level: float) -> tuple[Any, Any]:
    margin = t_quantile(level, degrees_of_freedom) * stderr
    return value - margin, value + margin


def wilson_interval(shares: Floats, trials: Floats | int, level: float) -> tuple[Floats, Floats]:
    pull = t_quantile(level, np.inf) ** 2 / trials
    centre, margin = shares + pull / 2, np.sqrt(pull * shares * (1 - shares) + pull**2 / 4)
    low, high = (centre - margin) / (1 + pull), (centre + margin) / (1 + pull)
    return low.clip(0, shares), high.clip(shares, 1)


@dataclass(frozen=True, eq=False, repr=False)
class StateVector:
    """One number for each state: ``result[label]``, or `values` in the order of `states`.

    Attributes
    ----------
    method
        How the values were found.
    error_bound
        A proven bound on the error of an iterative method: in L1 for a distribution, and
        relative for times. It is 0 where only rounding is left, and None for an estimate.
    """

    states: States
    values: Floats
    method: str
    error_bound: float | None = 0.0

    def top(self, k: int = 10) -> list[tuple[State, float]]:
        """The k largest values as (label, value) pairs, largest first."""
        positions = largest_first(self.values, whole_number("k", k))
        return list(zip(self.states.take(positions), self.values[positions].tolist(), strict=True))

    def keys(self) -> States:
        """The labels, so that ``dict(result)`` works."""
        return self.states

    def items(self) -> Iterator[tuple[State, float]]:
        """The (label, value) pairs in the order of `states`."""
        return zip(self.states, self.values.tolist(), strict=True)

    def to_dict(self) -> dict[State, float]:
        """The value of each label."""
        return dict(self.items())

    def to_frame(self) -> pl.DataFrame:
        """A polars data frame with a row for each state."""
        import polars as pl

        return pl.DataFrame({"state": self.states.to_series(), **self._columns()})

    def _columns(self) -> dict[str, Floats]:
        return {"value": self.values}

    def _preview(self) -> tuple[str, dict[str, list[Any]]]:
        """A title, and the columns for all the states or for the largest few."""
        title = f"{type(self).__name__}: {counted(len(self), 'state')}, by {self.method}"
        if self.error_bound:
            title += f", error at most {self.error_bound:.1e}"
        rows: Integers = np.arange(len(self))
        if len(self) > _ROWS_SHOWN:
            title += f"; the largest {_ROWS_SHOWN}"
            rows = largest_first(self.values, _ROWS_SHOWN)
        numbers = {name: column[rows].tolist() for name, column in self._columns().items()}
        return title, {"state": list(self.states.take(rows)), **numbers}

    def __getitem__(self, label: State) -> float:
        return float(self.values[self.states.index(label)])

    def __contains__(self, label: object) -> bool:
        return label in self.states

    def __iter__(self) -> Iterator[float]:
        return map(float, self.values)

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        title, columns = self._preview()
        return "\n".join([title, *aligned(columns, digits=6, labels_last=False)])

    def _repr_html_(self) -> str:
        return html_table(*self._preview())


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Estimate(StateVector):
    """A distribution found by simulation, with the standard error of each entry."""

    error_bound: float | None = None
    stderr: Floats
    degrees_of_freedom: float

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """The lower and upper ends of each entry's confidence interval."""
        low, high = t_interval(self.values, self.stderr, self.degrees_of_freedom, level)
        return low.clip(0, 1), high.clip(0, 1)

    def _columns(self) -> dict[str, Floats]:
        return {"value": self.values, "stderr": self.stderr}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Histogram(Estimate):
    """The share of independent walkers that is in each state."""

    walkers: int
    degrees_of_freedom: float = np.inf

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """Wilson's interval for each entry, which holds also where few walkers ended, or none."""
        return wilson_interval(self.values, self.walkers, level)


@dataclass(frozen=True, repr=False)
class Average:
    """One number found by simulation, with its standard error."""

    value: float
    stderr: float
    degrees_of_freedom: float

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The lower and upper ends of the confidence interval."""
        return t_interval(self.value, self.stderr, self.degrees_of_freedom, level)

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        return f"{self.value:.6g} ± {self.stderr:.2g}"
