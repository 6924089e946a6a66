"""How sure an estimated ranking is of its order."""

import numpy as np

from chainwalk.core.arrays import Integers
from chainwalk.core.results import Estimate


def place_intervals(estimate: Estimate, positions: Integers) -> tuple[Integers, Integers]:
    """The best and worst place, from 1, that the 95% intervals leave open to these states."""
    low, high = estimate.interval()
    surely_above = len(low) - np.searchsorted(np.sort(low), high[positions], "right")
    maybe_above = len(low) - np.searchsorted(np.sort(high), low[positions], "left")
    return surely_above + 1, maybe_above
