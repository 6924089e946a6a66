"""A fitted chain, with its likelihood and the uncertainty of each transition."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import scipy

from chainwalk.core.arcs import Sparse
from chainwalk.core.arrays import Floats, Integers
from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.checks import fraction
from chainwalk.core.results import StateVector, wilson_interval
from chainwalk.core.states import State, States
from chainwalk.core.text_tables import html_table
from chainwalk.core.wording import counted
from chainwalk.learning.counting import count_pairs
from chainwalk.learning.sequences import Sequences

if TYPE_CHECKING:
    import polars as pl

_MOST_ROWS_SHOWN = 40


def entries(matrix: Sparse, rows: Integers, columns: Integers) -> Floats:
    return np.asarray(matrix[rows, columns], float) if len(rows) else np.empty(0)


def log_probability(counts: Sparse, matrix: Sparse) -> float:
    steps = counts.tocoo()
    with np.errstate(divide="ignore"):
        return float(steps.data @ np.log(entries(matrix, steps.row, steps.col)))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit:
    """Any function that takes a chain takes this too.

    Attributes
    ----------
    chain
        Its weights are the counts, plus any prior.
    counts
        A sparse matrix in the order of the chain's states. At order 0 it has one row.
    initial
        The share of the sequences that began in each state.
    unknown
        The states that were never left. Without a prior they are dead ends.
    """

    chain: Chain
    counts: scipy.sparse.csr_array[np.int64]
    initial: StateVector
    unknown: States
    order: int
    observed: Sequences
    has_prior: bool

    @property
    def n_transitions(self) -> int:
        return int(self.counts.sum())

    @property
    def n_parameters(self) -> int:
        """One fewer than the possible next states, for each row that has data."""
        return int(np.count_nonzero(np.diff(self.counts.indptr))) * (len(self.observed.states) - 1)

    @cached_property
    def log_likelihood(self) -> float:
        """Given the first `order` states of each stretch, so higher orders explain fewer."""
        return log_probability(self.counts, self.chain.matrix)

    @property
    def aic(self) -> float:
        """At every order it scores all but the first state of each stretch, so orders compare."""
        score, parameters, _ = self._on_common_ground
        return 2 * parameters - 2 * score

    @property
    def bic(self) -> float:
        score, parameters, count = self._on_common_ground
        return math.log(max(count, 1)) * parameters - 2 * score

    @cached_property
    def _on_common_ground(self) -> tuple[float, int, int]:
        """The log-likelihood, the parameters and the observations that order 1 would have."""
        score, parameters = self.log_likelihood, self.n_parameters
        if self.order == 1:
            return score, parameters, self.n_transitions
        codes = self.observed.codes
        depths = self.observed.depths()
        width = len(self.observed.states)
        if self.order == 0:
            score -= np.log(self.chain.matrix[[0]].toarray()[0, codes[depths == 0]]).sum()
        for depth in range(1, self.order):  # The early steps, which have a shorter past.
            pasts, early = self.observed.windows(depth), np.flatnonzero(depths == depth)
            counts = count_pairs(pasts.codes[early - 1], codes[early], (len(pasts.states), width))
            totals = counts.sum(axis=1)
            score += counts.data @ np.log(counts.data) - scipy.special.xlogy(totals, totals).sum()
            parameters += int(np.count_nonzero(totals)) * (width - 1)
        return float(score), parameters, int(np.count_nonzero(depths > 0))

    @property
    def stderr(self) -> scipy.sparse.csr_array[np.float64]:
        """The standard error of each arc's probability."""
        arcs = arcs_of(self.chain)
        totals = self._totals[arcs.sources()]
        shares = arcs.weights / totals
        variance = np.maximum(shares * (1 - shares), 1 / (totals + 1)) / (totals + self.has_prior)
        return arcs._replace(weights=np.sqrt(variance)).read_only().to_sparse()

    def interval(self, level: float = 0.95) -> tuple[Sparse, Sparse]:
        """The ends of each arc's interval: Wilson's, or under a prior the credible interval."""
        arcs = arcs_of(self.chain)
        low, high = self._bounds(arcs.weights, self._totals[arcs.sources()], level)
        return tuple(arcs._replace(weights=end).read_only().to_sparse() for end in (low, high))  # type: ignore[return-value]

    def transition(
        self, source: State, target: State, level: float = 0.95
    ) -> tuple[float, float, float]:
        """One probability and the ends of its interval, even if the step was never seen."""
        row, column = map(self.chain.states.index, (source, target))
        if (total := self._totals[row]) == 0:
            return math.nan, 0.0, 1.0
        weight = self.chain.weights[row, column]
        low, high = self._bounds(np.array([weight]), np.array([total]), level)
        return float(weight / total), float(low[0]), float(high[0])

    def to_frame(self, level: float = 0.95) -> pl.DataFrame:
        """A row for each arc."""
        import polars as pl

        arcs, (low, high) = arcs_of(self.chain), self.interval(level)
        sources = arcs.sources()
        columns = {
            "source": self.chain.states.take(sources).to_series(),
            "target": self.chain.states.take(arcs.targets).to_series(),
            "count": entries(self.counts, sources * bool(self.order), arcs.targets).astype(int),
            "probability": arcs.weights / self._totals[sources],
        }
        return pl.DataFrame(columns | {"low": low.data, "high": high.data})

    @cached_property
    def _totals(self) -> Floats:
        return np.asarray(self.chain.weights.sum(axis=1))

    def _bounds(self, weights: Floats, totals: Floats, level: float) -> tuple[Floats, Floats]:
        if not self.has_prior:
            return wilson_interval(weights / totals, totals, level)
        tail = (1 - fraction("level", level, zero=False, one=False)) / 2
        is_open = (weights > 0) & (weights < totals)
        low, high = (
            np.where(
                is_open, scipy.special.betaincinv(weights, totals - weights, end), weights / totals
            )
            for end in (tail, 1 - tail)
        )
        return low, high

    def _repr_html_(self) -> str | None:
        if self.chain.weights.nnz > _MOST_ROWS_SHOWN:
            return None
        return html_table(repr(self).replace("\n", "; "), self.to_frame().to_dict(as_series=False))

    def __chain__(self) -> Chain:
        return self.chain

    def __repr__(self) -> str:
        size = (
            f"{counted(self.chain.n_states, 'state')}, {counted(self.n_transitions, 'transition')}"
        )
        scores = f"log-likelihood {self.log_likelihood:.2f}, AIC {self.aic:.2f}, BIC {self.bic:.2f}"
        return "\n".join([f"Fit of order {self.order}: {size}; {scores}", *self.chain.notes])
