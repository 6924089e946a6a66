"""Where the distribution goes in the long run, on any chain.

Its time average always converges: to each class's stationary distribution, weighted by the
chance of ending there. The distribution itself converges only if each periodic class is fed
evenly, so that its cyclic subclasses come to hold equal shares.
"""

import numpy as np
import scipy

from chainwalk.core.arcs import Arcs
from chainwalk.core.arrays import Flags, Floats
from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_distribution
from chainwalk.core.errors import NoLimitError
from chainwalk.core.memory import require_memory
from chainwalk.core.results import StateVector
from chainwalk.core.wording import listed
from chainwalk.exact.absorption import Absorption
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.passage import DEFAULT_TOL, Passage, method_for
from chainwalk.exact.stationary import equilibrium_of
from chainwalk.structure.classification import classify, is_recurrent
from chainwalk.structure.components import components_of, cycles_of
from chainwalk.structure.reach import able_to_reach, reachable_from

# Subclasses whose shares differ by less than this, relatively, are even but for rounding.
_EVENNESS = 1e-11


def long_run(
    chain: ChainLike, start: Distribution = None, *, tol: float = DEFAULT_TOL
) -> StateVector:
    """The expected share of time in each state over a long walk from `start`. It always exists.

    Examples
    --------
    >>> long_run([[0, 1, 1], [0, 1, 0], [0, 0, 1]], start=0).values
    array([0. , 0.5, 0.5])
    """
    chain = as_chain(chain)
    initial = as_distribution(chain.states, start, "start")
    found = classify(chain)
    if len(found.recurrent_classes) == 1:
        probabilities, method, error = equilibrium_of(chain, tol)
        return StateVector(chain.states, wide.narrow(probabilities), method, error)
    ending, equilibrium = Absorption(chain, initial, tol / 2), equilibrium_of(chain, tol / 2)
    values = wide.narrow(equilibrium.probabilities)
    values *= ending.class_probabilities[found.recurrent_class_index]
    error = equilibrium.error + (ending.probabilities.error_bound or 0)
    return StateVector(chain.states, values, method_for(error), error)


def limiting(
    chain: ChainLike, start: Distribution = None, *, tol: float = DEFAULT_TOL
) -> StateVector:
    """The limit of the distribution after n steps from `start`.

    Raises
    ------
    NoLimitError
        If the distribution oscillates, which depends on the start.

    Examples
    --------
    >>> limiting([[0, 1], [1, 0]], {0: 1, 1: 1}).values
    array([0.5, 0.5])
    >>> limiting([[0, 1], [1, 0]], 0)
    Traceback (most recent call last):
    chainwalk.core.errors.NoLimitError: ... period 2...
    """
    chain = as_chain(chain)
    initial = as_distribution(chain.states, start, "start")
    is_reached = reachable_from(chain, initial > 0)
    period_of = cycles_of(chain).period[components_of(chain).of_state]
    period_of[~(is_reached & is_recurrent(chain))] = 1
    for period in np.unique(period_of[period_of > 1]).tolist():
        _require_even_feeding(chain, initial, is_reached, period_of == period, period, tol)
    return long_run(chain, initial, tol=tol)


def _require_even_feeding(
    chain: Chain, initial: Floats, is_reached: Flags, is_member: Flags, period: int, tol: float
) -> None:
    """Check the classes of one period, by following the walker together with the time modulo it."""
    arcs, components = arcs_of(chain), components_of(chain)
    feeders = np.flatnonzero(is_reached & able_to_reach(chain, is_member) & ~is_member)
    _, class_of = np.unique(components.of_state[is_member], return_inverse=True)
    # Every state belongs to a group of `period` nodes. A feeder's node is the time; a class's is
    # the subclass that the walker would have been in at time 0. One last group takes the rest.
    n_groups = len(feeders) + int(class_of.max()) + 2
    group_of = np.full(chain.n_states, n_groups - 1)
    group_of[feeders], group_of[is_member] = np.arange(len(feeders)), len(feeders) + class_of
    lag = np.where(is_member, components.depth % period, 0).astype(np.int64)

    steps = arcs.to_sparse()[feeders].tocoo()
    require_memory(
        200 * period * (steps.nnz + n_groups),
        f"following {len(feeders):,} transient states through a period of {period:,}",
        "call long_run, which needs no such check",
    )
    time = np.arange(period)[:, None]
    sources = steps.row.astype(np.int64) * period + time
    targets = group_of[steps.col] * period + (time + 1 - lag[steps.col]) % period
    size = n_groups * period
    entries = np.tile(
        steps.data / 2**32 if steps.data.max(initial=0) > 1e290 else steps.data, period
    )
    timed = scipy.sparse.coo_array(
        (entries, (sources.ravel(), targets.ravel())), shape=(size, size)
    )
    start = np.bincount(group_of * period + -lag % period, initial, size)
    passage = Passage(Arcs.from_sparse(timed), np.arange(size) < len(feeders) * period, tol)
    flow, error = passage.flow(wide.widen(start.astype(np.float64)))
    shares = wide.narrow(flow).reshape(-1, period)[len(feeders) : -1]
    is_uneven = np.ptp(shares, axis=1) > _EVENNESS * shares.max(axis=1) + error
    if is_uneven.any():
        members = chain.states.take(np.flatnonzero(is_member)[class_of == is_uneven.argmax()])
        raise NoLimitError(
            f"from this start the distribution oscillates with period {period:,}, in the class of "
            f"{listed(members)}; call long_run for its time average, which always exists"
        )
