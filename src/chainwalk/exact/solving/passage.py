"""A walker's passage through a set of free states, until it first leaves them.

Hitting times, hitting probabilities, absorption and stationary distributions are all questions
about such a passage. Where elimination is affordable they are right in every entry. Elsewhere
they are proven from a residual r, scaled to one step, and the expected times t to leave:

- each time is within max|r| of the truth, relatively;
- each probability is within max|r| × max t;
- the visits are within Σ|r[i]| t[i] in L1, and the arrivals within Σ|r[i]|.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from chainwalk.core.arcs import Arcs
from chainwalk.core.arrays import EPSILON, Flags, Floats, Indices
from chainwalk.core.checks import fraction
from chainwalk.core.errors import ConvergenceError
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.effort import efforts
from chainwalk.exact.solving.elimination import eliminate
from chainwalk.exact.solving.factors import Factors
from chainwalk.exact.solving.refinement import Proof, refine
from chainwalk.exact.solving.wide import Wides

DEFAULT_TOL = 1e-10
_ROUNDING = 4 * EPSILON  # Of the row sums, the start, and the final products.


class Answer(NamedTuple):
    """A value for every state. The `error` is 0 if elimination alone gave them."""

    values: Wides
    error: float


def method_for(error: float) -> str:
    return "elimination and iteration" if error else "elimination"


class Passage:
    """Every free state must have a path to a state that is not free."""

    def __init__(self, arcs: Arcs, is_free: Flags, tol: float = DEFAULT_TOL) -> None:
        self._arcs, self._is_free = arcs, is_free
        self._efforts = iter(efforts.get())
        self._tol = fraction("tol", tol, zero=False)
        self.totals = np.where(is_free, wide.row_sums(arcs.offsets, arcs.weights), wide.ONE)

    @cached_property
    def factors(self) -> Factors:
        return eliminate(self._arcs, self._is_free, next(self._efforts))

    def times(self, tol: float | None = None) -> Answer:
        """The expected steps to leave, from each state. The error is relative."""
        totals = wide.narrow(self.totals)
        given = np.where(self._is_free, self.totals, wide.ZERO)

        def prove(residual: Floats, _: Floats) -> float:
            return float((residual / totals).max()) + _ROUNDING

        return self._solve(given, False, prove, tol or self._tol)

    def expectation(self, boundary: Floats) -> Answer:
        """The expected `boundary` value of the state that is reached. The error is absolute."""

        def prove(residual: Floats, _: Floats) -> float:
            return float((residual / wide.narrow(self.totals)).max() * self._most_times.max())

        return self._solve(
            wide.widen(np.where(self._is_free, 0, boundary)), False, prove, self._tol
        )

    def flow(self, start: Wides, groups: Indices | None = None, *, proven: bool = False) -> Answer:
        """The expected visits to each free state, and the arrivals at each other one.

        The error is in L1: for arrivals, and for the visits to each of `groups` relative to their
        sum. Arcs may not link the groups. With `proven`, even elimination gets an error bound.
        """
        group_of = np.zeros(len(start), np.uint32) if groups is None else groups

        def prove(residual: Floats, solution: Floats) -> float:
            visits = np.bincount(group_of, abs(solution) * wide.narrow(self.totals))
            errors = np.bincount(group_of, residual * self._most_times)
            relative = np.divide(errors, visits, out=np.zeros_like(errors), where=errors != 0)
            # Normalising can double an error.
            return 2 * (float(np.maximum(relative.max(), residual.sum())) + _ROUNDING)

        values, error = self._solve(start, True, prove, self._tol, proven)
        return Answer(wide.multiply(values, self.totals), error)

    @cached_property
    def _most_times(self) -> Floats:
        times, error = self.times(tol=0.01)
        return wide.narrow(times) * (1 + 2 * error + 1e-9)

    def _solve(
        self, given: Wides, left: bool, prove: Proof, tol: float, proven: bool = False
    ) -> Answer:
        if not self._is_free.any():
            return Answer(given, 0.0)
        if self.factors.tangles or proven:
            floats = wide.narrow(given)
            with np.errstate(all="ignore"):  # An overflow only makes the proof fail.
                values, error = refine(
                    self._arcs, self._is_free, self.factors, floats, left, prove, tol
                )
            if error <= tol:
                return Answer(wide.widen(values.clip(min=0)), error)
        if self.factors.tangles and (greater := next(self._efforts, None)):
            self.factors = eliminate(self._arcs, self._is_free, greater)
            return self._solve(given, left, prove, tol, proven)
        if self.factors.tangles:
            size = max(len(tangle.states) for tangle in self.factors.tangles.values())
            reached = f"{error:.2g} at best" if error < 1 else "nothing"
            raise ConvergenceError(
                f"a core of {size:,} states is too tangled to eliminate, and iteration could prove "
                f"{reached}, not {tol:g}; raise tol, or estimate the answer by walking"
            )
        return Answer(self.factors.solve(given, left=left), 0.0)
