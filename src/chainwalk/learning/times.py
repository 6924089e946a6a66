"""Put observations in order of time, and find the times that were skipped."""

import numpy as np
from numpy.typing import NDArray

from chainwalk.core.arrays import Flags
from chainwalk.core.wording import counted


def ticks_of(times: NDArray[np.generic]) -> tuple[NDArray[np.number], str]:
    """Times as numbers in their natural unit, in which a regular series has equal steps."""
    if times.dtype.kind != "M":
        return np.asarray(times, np.int64 if times.dtype.kind in "iu" else float), "unit"
    days = times.astype("M8[D]")
    if (days != times).any():
        return times.astype("M8[us]").astype(np.int64), "microsecond"
    months = days.astype("M8[M]")
    day_of_month, is_last = days - months, (days + 1).astype("M8[M]") != months
    if (day_of_month == day_of_month[0]).all() or is_last.all():
        return months.astype(np.int64), "month"
    if np.is_busday(days).all() and len(set(days.astype(np.int64) % 7)) == 5:
        return np.busday_count(days.min(), days), "weekday"
    return days.astype(np.int64), "day"


def find_skips(steps: NDArray[np.number], unit: str, regular: bool | None) -> tuple[Flags, str]:
    """Which steps of time skip an observation, and a note. Events at odd times skip none."""
    positive = steps[steps > 0]
    if len(positive) and regular is not False:
        usual = np.sort(positive)[(len(positive) - 1) // 2]
        usual = positive.min() if regular else usual
        multiples = steps / usual
        if regular or (abs(multiples - multiples.round()) < 1e-6).all():
            skips = multiples > 1.5
            size = f"{usual:g} {unit}{'s' * bool(usual != 1)}"
            size = f"{usual / 1e6:g} s" if unit == "microsecond" else size
            longer = counted(int(skips.sum()), "longer one")
            return skips, f"a step is {size}, and nothing is counted across {longer}"
    return np.zeros(len(steps), bool), "each row is one step, whatever the time between"
