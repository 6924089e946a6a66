"""Shares of visits, with errors from the spread between independent replicas."""

from collections.abc import Iterable

import numpy as np

from chainwalk.core.arrays import Floats
from chainwalk.core.results import Estimate
from chainwalk.core.states import States

REPLICAS = 16


def combine_replicas(
    states: States,
    replicas: Iterable[Floats],
    one_visit: Floats | float,
    method: str = "random surfing",
    are_alike: bool = True,
    masses: Floats | None = None,
) -> Estimate:
    """The shares of the visits. `one_visit` is the most that one more adds to the mean replica.

    If the replicas `are_alike` in size, the error of their total is counted a second time, because
    all states share it and would miss together. `masses` are the replicas' totals, if these states
    are only a part.
    """
    # Sums over the replicas of y, y² and y Σy, from which the ratio y / Σy gets its variance.
    total, squares, with_mass = np.zeros((3, len(states)))
    sums = np.zeros(REPLICAS)
    for number, visits in enumerate(replicas):
        sums[number] = visits.sum() if masses is None else masses[number]
        total += visits
        squares += visits**2
        with_mass += visits * sums[number]
    ranks, mass = total / sums.sum(), sums.mean()
    spread = squares - 2 * ranks * with_mass + ranks**2 * (sums @ sums)
    variance = np.maximum(spread, 0) / (REPLICAS * (REPLICAS - 1) * mass**2)
    variance += are_alike * ranks**2 * sums.var(ddof=1) / (REPLICAS * mass**2)
    stderr = np.sqrt(variance + (one_visit / mass) ** 2)
    return Estimate(states, ranks, method, stderr=stderr, degrees_of_freedom=REPLICAS - 1)
