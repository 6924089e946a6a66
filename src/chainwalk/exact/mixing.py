"""How fast the distribution approaches the stationary one, in total variation."""

import math
from collections import deque
from itertools import islice
from typing import Self

import numpy as np

from chainwalk.core.arrays import Floats
from chainwalk.core.chain import Chain, transitions_of
from chainwalk.core.checks import fraction, whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_distribution
from chainwalk.core.errors import ConvergenceError, InputError, NoLimitError
from chainwalk.core.memory import require_memory
from chainwalk.exact.propagation import most_steps, require_steppable, squares, trajectory
from chainwalk.exact.reversal import is_reversible
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.effort import efforts
from chainwalk.exact.spectrum import spectral_gap
from chainwalk.exact.stationary import equilibrium_of, stationary
from chainwalk.structure.classification import classify, require_one_stationary

MOST_EXACT_STATES = 2_000
_MOST_SQUARINGS = 1_100  # 2 to this power is past the inverse of any probability.
_BITS_KEPT = 44  # Rounding blurs the digits of a mixing time beyond these.


class MixingTime(int):
    """A number of steps. If not `is_exact`, it is an upper bound."""

    is_exact: bool

    def __new__(cls, steps: int, is_exact: bool = True) -> Self:
        time = super().__new__(cls, steps)
        time.is_exact = is_exact
        return time

    def __repr__(self) -> str:
        return f"<MixingTime: {'exactly' if self.is_exact else 'at most'} {int(self):,}>"

    def __str__(self) -> str:
        return str(int(self))


def distance_to_stationary(chain: ChainLike, start: Distribution, steps: int) -> Floats:
    """The total-variation distance from the stationary distribution at times 0 to `steps`.

    Examples
    --------
    >>> distance_to_stationary([[0.75, 0.25], [0.25, 0.75]], 0, 3)
    array([0.5   , 0.25  , 0.125 , 0.0625])
    """
    chain, steps = as_chain(chain), whole_number("steps", steps)
    require_memory(8 * steps, f"{steps:,} distances", "ask for fewer steps")
    require_steppable(transitions_of(chain), steps)
    goal = stationary(chain).values
    rows = trajectory(transitions_of(chain), as_distribution(chain.states, start, "start"))
    return np.fromiter((_distance(row, goal) for row in rows), np.float64, steps + 1)


def mixing_time(
    chain: ChainLike, *, distance: float = 0.25, start: Distribution = None
) -> MixingTime:
    """The fewest steps after which the distribution is within `distance` of the stationary one.

    Without a `start` this is for the worst state. It is exact up to 2,000 states, and beyond
    that an upper bound from the spectral gap, for which the chain must be reversible. From a
    given `start` it is exact at any size.

    Examples
    --------
    >>> mixing_time([[0.75, 0.25], [0.25, 0.75]], distance=0.1)
    <MixingTime: exactly 3>
    """
    chain, distance = as_chain(chain), fraction("distance", distance, zero=False, one=False)
    if distance < 1e-12:
        raise InputError(f"a distance of {distance:g} is lost in rounding; ask for 1e-12 or more")
    require_one_stationary(chain)
    if (period := classify(chain).periods[0]) > 1:
        raise NoLimitError(
            f"the chain has period {period:,}, so it never mixes; lazy(chain) has no period"
        )
    first = None if start is None else as_distribution(chain.states, start, "start")
    if chain.n_states <= MOST_EXACT_STATES:
        return _by_squaring(chain, np.eye(chain.n_states) if first is None else first, distance)
    if first is not None:
        return _by_stepping(chain, first, distance)
    if not (classify(chain).is_irreducible and is_reversible(chain)):
        raise InputError(
            f"the worst of {chain.n_states:,} starts is found only up to {MOST_EXACT_STATES:,} "
            "states, and bounded only for an irreducible, reversible chain; pass start="
        )
    # The distance after t steps is at most (1 − gap)^t / (2 √(least probability)).
    log_least = float(wide.log(equilibrium_of(chain).probabilities).min())
    gap = spectral_gap(chain) * (1 - 1e-5)
    if gap < 1e-300:
        raise ConvergenceError("the mixing time is beyond 1e300 steps")
    steps = (math.log(2 * distance) + log_least / 2) / math.log1p(-gap)
    return MixingTime(math.ceil(steps), is_exact=False)


def _distance(rows: Floats, goal: Floats) -> float:
    """The largest distance of any row from the goal."""
    return float(abs(rows - goal).sum(axis=-1).max()) / 2


def _by_squaring(chain: Chain, rows: Floats, distance: float) -> MixingTime:
    """Double the steps until they suffice, then settle the lower bits: distance never grows."""
    goal, allowed = stationary(chain).values, distance * (1 + 1e-13)
    if _distance(rows, goal) <= allowed:
        return MixingTime(0)
    too_few: deque[tuple[int, Floats]] = deque(maxlen=_BITS_KEPT)
    powers = squares(transitions_of(chain).to_sparse().toarray())
    squarings = int(min(_MOST_SQUARINGS, efforts.get()[-1].dense_work / chain.n_states**3))
    for bit, power in enumerate(islice(powers, squarings)):
        if _distance(rows @ power if rows.ndim == 1 else power, goal) <= allowed:
            break
        too_few.append((bit, power))
    else:
        raise ConvergenceError(f"the mixing time is beyond 2^{squarings - 1} steps")
    steps = 0
    for bit, power in reversed(too_few):
        if _distance(later := rows @ power, goal) > allowed:
            rows, steps = later, steps + 2**bit
    if too_few and too_few[0][0] > 0:
        return MixingTime(steps + steps // 10**9, is_exact=False)
    return MixingTime(steps + 1)


def _by_stepping(chain: Chain, start: Floats, distance: float) -> MixingTime:
    goal, transitions = stationary(chain).values, transitions_of(chain)
    limit = most_steps(transitions) // 100
    for steps, row in enumerate(islice(trajectory(transitions, start), limit)):
        if _distance(row, goal) <= distance:
            return MixingTime(steps)
    raise ConvergenceError(
        f"the distance is still {_distance(row, goal):.3g} after {limit:,} steps; "
        "call spectral_gap for the time scale"
    )
