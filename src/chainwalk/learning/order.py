"""Does one more state of the past help to predict the next?

Given the last k states, the one before them and the next are independent if the order is k.
Pearson's statistic is summed over those contexts. Where counts are small its χ² law fails, so the
next states are shuffled within each context instead.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from chainwalk.core.arrays import Floats, Integers
from chainwalk.core.compiling import kernel
from chainwalk.core.errors import InputError
from chainwalk.core.streams import Seed, as_generator
from chainwalk.learning.fitting import checked_order, observations

_FEWEST_EXPECTED = 5
_MOST_SHUFFLES, _FEWEST_SHUFFLES = 999, 99
_STATES_SHUFFLED = 20_000_000


@dataclass(frozen=True, repr=False)
class OrderTest:
    """A small `p_value` says that `order` past states are not enough."""

    order: int
    statistic: float
    degrees_of_freedom: int
    p_value: float
    method: str

    def __repr__(self) -> str:
        claim = (
            ["is independent", "depends only on the last one"][self.order]
            if self.order < 2
            else f"depends only on the last {self.order}"
        )
        verdict = "rejected" if self.p_value < 0.05 else "not rejected"
        if self.degrees_of_freedom == 0:
            return f"That each state {claim} cannot be tested on these data"
        return (
            f"That each state {claim} is {verdict} at 5% (p = {self.p_value:.2g}, by {self.method})"
        )


def order_test(sequences: Any, order: int = 1, *, rng: Seed = None, **columns: Any) -> OrderTest:
    """Test an order against the next: 1 asks for the Markov property, and 0 for no memory at all.

    Examples
    --------
    >>> order_test("aabb" * 50)
    That each state depends only on the last one is rejected at 5% (p = ..., by χ²)
    """
    observed, order = observations(sequences, columns), checked_order(order)
    pasts, nexts = observed.windows(order + 1).codes[:-1], observed.codes[1:]
    is_whole = (pasts >= 0) & (nexts >= 0)
    if not is_whole.any():
        raise InputError(f"no sequence has the {order + 2} observations in a row that this needs")
    contexts = observed.windows(order).codes[:-1] if order else np.zeros_like(pasts)
    by_context = np.flatnonzero(is_whole)[np.lexsort((pasts[is_whole], contexts[is_whole]))]
    context = np.unique(contexts[by_context], return_inverse=True)[1]
    _, past_size, past_context = _margin(pasts[by_context], context)
    following, next_size, next_context = _margin(nexts[by_context], context)
    size = np.bincount(context)
    freedom = int((np.bincount(past_context) - 1) @ (np.bincount(next_context) - 1))

    scale = size[past_context] / past_size
    statistic = max(_squares(following, past_size, scale, next_size) - len(context), 0.0)
    shuffles = min(_MOST_SHUFFLES, _STATES_SHUFFLED // len(context))
    if freedom == 0:
        return OrderTest(order, 0.0, 0, 1.0, "nothing")
    rarest = [
        np.minimum.reduceat(sizes, np.searchsorted(owner, np.arange(len(size))))
        for sizes, owner in ((past_size, past_context), (next_size, next_context))
    ]
    if (rarest[0] * rarest[1] / size).min() >= _FEWEST_EXPECTED:
        return OrderTest(
            order, statistic, freedom, float(scipy.special.chdtrc(freedom, statistic)), "χ²"
        )
    generator, shuffles, as_large = as_generator(rng), max(shuffles, _FEWEST_SHUFFLES), 0
    for done in range(1, shuffles + 1):
        _shuffle(following, size, generator.random(len(context)))
        squares = _squares(following, past_size, scale, next_size)
        as_large += squares >= (statistic + len(context)) * (1 - 1e-9)
        if as_large == 30:  # Besag and Clifford's early stop, once p is plainly not small.
            return OrderTest(order, statistic, freedom, as_large / done, "shuffling")
    return OrderTest(order, statistic, freedom, (as_large + 1) / (shuffles + 1), "shuffling")


def _margin(values: Integers, context: Integers) -> tuple[Integers, Integers, Integers]:
    """Each value's number within its context, and each number's count and context."""
    width = int(values.max()) + 1
    keys, numbers, counts = np.unique(
        context * width + values, return_inverse=True, return_counts=True
    )
    return numbers, counts, keys // width


@kernel
def _squares(following: Integers, past_size: Integers, scale: Floats, next_size: Integers) -> float:
    """The sum of count² / expected over all cells; `following` is grouped by past."""
    counts, total, first = np.zeros(len(next_size), np.int64), 0.0, 0
    for past in range(len(past_size)):
        row, last = 0.0, first + past_size[past]
        for at in range(first, last):
            counts[following[at]] += 1
        for at in range(first, last):
            row += counts[following[at]] ** 2 / next_size[following[at]]
            counts[following[at]] = 0
        total, first = total + row * scale[past], last
    return total


@kernel
def _shuffle(values: Integers, sizes: Integers, uniforms: Floats) -> None:
    """Fisher and Yates's shuffle, within each of the consecutive groups."""
    first = 0
    for size in sizes:
        for at in range(first + 1, first + size):
            other = first + int(uniforms[at] * (at - first + 1))
            values[at], values[other] = values[other], values[at]
        first += size
