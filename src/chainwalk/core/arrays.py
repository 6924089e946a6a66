"""The array types that kernels take. Each other dtype would be compiled anew."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
# Unsigned, so that numba drops its checks for negative indices.
Indices = NDArray[np.uint32]
Integers = NDArray[np.integer[Any]]

EPSILON = float(np.finfo(np.float64).eps)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view through which `array` cannot be changed."""
    view = array.view()
    view.flags.writeable = False
    return view


def offsets_of(sizes: Integers) -> Indices:
    """Where each of a row of groups begins, followed by where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.uint32)
    np.cumsum(sizes, out=offsets[1:], dtype=np.uint32)
    return offsets
