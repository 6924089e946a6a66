"""Where a walker leaves the transient states, after how long, and what it visits on the way."""

from functools import cached_property

import numpy as np

from chainwalk.core.arrays import Floats
from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_distribution
from chainwalk.core.results import StateVector
from chainwalk.core.wording import counted
from chainwalk.exact.hitting import as_steps, hitting_time
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.passage import DEFAULT_TOL, Passage, method_for
from chainwalk.structure.classification import classify, is_recurrent
from chainwalk.structure.reach import reachable_from


class Absorption:
    """A walker's way from a start into the recurrent classes. See `absorption`.

    Attributes
    ----------
    probabilities
        The probability that each state is the first recurrent one reached.
    classes
        The recurrent classes, in the order of `class_probabilities`.
    """

    def __init__(self, chain: Chain, start: Floats, tol: float) -> None:
        self._chain, self._tol, self._is_recurrent = chain, tol, is_recurrent(chain)
        is_free = reachable_from(chain, start > 0) & ~self._is_recurrent
        self._flow, error = Passage(arcs_of(chain), is_free, tol).flow(wide.widen(start))
        arrivals = np.where(self._is_recurrent, wide.narrow(self._flow), 0)
        self.probabilities = StateVector(
            chain.states, arrivals.clip(max=1), method_for(error), error
        )
        self.classes = classify(chain).recurrent_classes

    @cached_property
    def class_probabilities(self) -> Floats:
        """The probability of ending in each recurrent class."""
        class_of = classify(self._chain).recurrent_class_index.clip(min=0)
        return np.bincount(class_of, self.probabilities.values).clip(max=1)

    @cached_property
    def visits(self) -> StateVector:
        """The expected visits to each transient state, the start included."""
        values = as_steps(self._chain, np.where(self._is_recurrent, wide.ZERO, self._flow))
        method, error = self.probabilities.method, self.probabilities.error_bound
        return StateVector(self._chain.states, values, method, (error or 0) * float(values.sum()))

    @property
    def time(self) -> float:
        """The expected steps from the start to a recurrent state."""
        return float(self.visits.values.sum())

    @cached_property
    def times(self) -> StateVector:
        """The expected steps to a recurrent state from every state, whatever the start."""
        recurrent = self._chain.states.take(self._is_recurrent)
        return hitting_time(self._chain, recurrent, tol=self._tol)

    def __repr__(self) -> str:
        likeliest = int(self.class_probabilities.argmax())
        return (
            f"<Absorption into {counted(len(self.classes), 'class')}; the likeliest is "
            f"{self.classes[likeliest]}, at {self.class_probabilities[likeliest]:.6g}>"
        )


def absorption(
    chain: ChainLike, start: Distribution = None, *, tol: float = DEFAULT_TOL
) -> Absorption:
    """Where a walker from `start` ends, after how long, and its expected visits on the way.

    No fundamental matrix is formed, so memory stays near the size of the graph.

    Examples
    --------
    >>> ending = absorption([[1, 0, 0], [0.125, 0.5, 0.375], [0, 0, 1]], start=1)
    >>> ending.probabilities.values, ending.time
    (array([0.25, 0.  , 0.75]), 2.0)
    """
    chain = as_chain(chain)
    return Absorption(chain, as_distribution(chain.states, start, "start"), tol)
