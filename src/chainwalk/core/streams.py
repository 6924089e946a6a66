"""Random numbers for kernels.

Each walker has its own SplitMix64 stream, named by the seed and the walker's number. What a
walker draws therefore does not depend on which thread runs it, or on how the work is cut up.
"""

import numpy as np
from numpy.typing import NDArray

from chainwalk.core.compiling import inlined
from chainwalk.core.errors import InputError

Counters = NDArray[np.uint64]
Seed = int | np.random.Generator | None

# Added to a stream's counter before each draw.
STRIDE = np.uint64(0x9E3779B97F4A7C15)


def as_generator(rng: Seed) -> np.random.Generator:
    """The generator that an ``rng=`` argument stands for."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"rng must be None, a non-negative integer or a numpy Generator, not {rng!r}"
        ) from None


def draw_key(rng: Seed) -> np.uint64:
    """The 64 bits from which a family of streams is derived."""
    return np.uint64(as_generator(rng).integers(2**64, dtype=np.uint64))


@inlined
def random_bits(counter: np.uint64) -> np.uint64:
    """The 64 bits that a stream yields at this value of its counter."""
    bits = (counter ^ (counter >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def open_stream(key: np.uint64, number: int) -> np.uint64:
    """The first counter of the stream with this number."""
    return random_bits(key + np.uint64(number) * STRIDE)


@inlined
def uniform(bits: np.uint64) -> float:
    """Random bits as a float in [0, 1)."""
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53
