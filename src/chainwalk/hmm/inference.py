"""Filtering, smoothing, the likelihood and prediction."""

import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from chainwalk.core.arrays import Floats
from chainwalk.core.chain import Chain
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_distribution
from chainwalk.core.results import StateVector
from chainwalk.core.states import States
from chainwalk.core.threads import Crew
from chainwalk.core.wording import counted
from chainwalk.exact.passes import COMBINE, NO_COUNTS, NO_TABLE, PACK, SHARE, SKIP, flows_of, sweep
from chainwalk.exact.propagation import propagate
from chainwalk.exact.solving import wide
from chainwalk.hmm.emissions import Emissions
from chainwalk.hmm.evidence import (
    Evidence,
    LazyRows,
    as_rows,
    block_length,
    blocks_of,
    impossible,
    table_of,
)


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """`probabilities` has a row for each time; ``posterior[t]`` is that row with its labels."""

    states: States
    probabilities: Floats
    log_likelihood: float
    method: str

    def __getitem__(self, time: int) -> StateVector:
        return StateVector(self.states, self.probabilities[operator.index(time)], self.method)

    def __len__(self) -> int:
        return len(self.probabilities)

    def __repr__(self) -> str:
        size = f"{counted(len(self), 'time')}, {counted(len(self.states), 'state')}"
        return f"<Posterior by {self.method}: {size}, log-likelihood {self.log_likelihood:.6g}>"


class OnlineFilter:
    """Filter one observation at a time, in constant memory.

    Examples
    --------
    >>> tracker = OnlineFilter([[0.9, 0.1], [0.1, 0.9]])
    >>> tracker.update(np.log([0.75, 0.25])).values, tracker.predict().values
    (array([0.75, 0.25]), array([0.7, 0.3]))
    """

    def __init__(
        self, chain: ChainLike, *, start: Distribution = None, emissions: Emissions | None = None
    ) -> None:
        self.chain, self.time, self._emissions = as_chain(chain), 0, emissions
        self._vector = wide.widen(as_distribution(self.chain.states, start, "start"))
        self._log_factor = 0.0

    def update(self, seen: Any) -> StateVector:
        """Take the next row, or with `emissions` observation. An impossible one changes nothing."""
        if self._emissions is not None and seen is not None:
            seen = self._emissions.log_likelihoods(self._emissions.prepare([seen]))
        self.take(as_rows(self.chain.states, seen, self.time))
        return self.belief

    def take(self, rows: Floats, keep: int = SKIP, table: Floats = NO_TABLE) -> None:
        """Take in a checked block of rows."""
        vector, flow = self._vector.copy(), flows_of(self.chain).forward
        log_factor, fault = sweep(flow, vector, min(self.time, 1), rows, keep, table)
        if fault >= 0:
            raise impossible(self.time + fault)
        self._vector, self._log_factor = vector, self._log_factor + log_factor
        self.time += len(rows)

    @property
    def belief(self) -> StateVector:
        """The distribution at the latest observation."""
        return StateVector(self.chain.states, wide.narrow(wide.shares(self._vector)), "filtering")

    @property
    def log_likelihood(self) -> float:
        """Of all the observations so far."""
        return self._log_factor + float(np.log(wide.narrow(self._vector).sum()))

    def predict(self, steps: int = 1) -> StateVector:
        """The distribution so many steps after the latest observation."""
        return propagate(self.chain, self.belief, steps)


def filter(chain: ChainLike, log_emissions: Evidence, *, start: Distribution = None) -> Posterior:
    """The distribution at each time, given the observations up to that time."""
    tracker, table = forward_table(as_chain(chain), log_emissions, start, SHARE)
    return Posterior(tracker.chain.states, table, tracker.log_likelihood, "filtering")


def smooth(chain: ChainLike, log_emissions: Evidence, *, start: Distribution = None) -> Posterior:
    """The distribution at each time, given all the observations.

    Examples
    --------
    >>> seen = np.log([[0.75, 0.25], [0.25, 0.75], [0.25, 0.75]])
    >>> round(smooth([[0.9, 0.1], [0.1, 0.9]], seen)[0][0], 4)  # 3/7
    0.4286
    """
    chain = as_chain(chain)
    return forward_backward(chain, table_of(chain, log_emissions), start)


def log_likelihood(
    chain: ChainLike, log_emissions: Evidence, *, start: Distribution = None
) -> float:
    """The log probability of all the observations, in constant memory."""
    return _run(chain, log_emissions, start).log_likelihood


def predict(
    chain: ChainLike, log_emissions: Evidence, steps: int = 1, *, start: Distribution = None
) -> StateVector:
    """The distribution so many steps after the last observation."""
    return _run(chain, log_emissions, start).predict(steps)


def forward_table(
    chain: Chain, evidence: Evidence, start: Distribution, keep: int
) -> tuple[OnlineFilter, Floats]:
    rows = table_of(chain, evidence)
    tracker = OnlineFilter(chain, start=start)
    most = block_length(chain)
    table = np.empty((len(rows), chain.n_states))
    for first in range(0, len(rows), most):
        tracker.take(rows[first : first + most], keep, table[first : first + most])
    return tracker, table


def forward_backward(
    chain: Chain, rows: Floats | LazyRows, start: Distribution, counts: Floats = NO_COUNTS
) -> Posterior:
    """The passes run side by side, and cross in the middle. `counts` needs them in turn."""
    table = np.empty((len(rows), chain.n_states))
    most = min(block_length(chain), -(-len(rows) // 2))
    blocks = [slice(first, first + most) for first in range(0, len(rows), most)]
    middle = len(blocks) if len(counts) else len(blocks) // 2
    tracker, flow = OnlineFilter(chain, start=start), flows_of(chain).backward
    likelihood = np.full(chain.n_states, wide.ONE)

    def forward(part: list[slice], keep: int) -> None:
        for block in part:
            tracker.take(rows[block], keep, table[block])
            crew.report(1)

    def backward(part: list[slice], keep: int) -> None:
        # If the observations are impossible, the forward pass will name the time.
        for block in reversed(part):
            sweep(
                flow, likelihood, int(block != blocks[-1]), rows[block], keep, table[block], counts
            )
            crew.report(1)

    early, late = blocks[:middle], blocks[middle:]
    with Crew(None if table.size > 2**14 else 1) as crew:
        crew.together(lambda: forward(early, PACK), lambda: backward(late, PACK))
        crew.together(lambda: forward(late, COMBINE), lambda: backward(early, COMBINE))
    return Posterior(chain.states, table, tracker.log_likelihood, "smoothing")


def _run(chain: ChainLike, evidence: Evidence, start: Distribution) -> OnlineFilter:
    tracker = OnlineFilter(chain, start=start)
    for _, rows in blocks_of(tracker.chain, evidence):
        tracker.take(rows)
    return tracker
