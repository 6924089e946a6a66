"""Count the transitions in coded sequences."""

import operator
from functools import reduce

import numpy as np
import scipy
from numpy.typing import NDArray

from chainwalk.core.arcs import Sparse
from chainwalk.core.compiling import kernel, unsigned
from chainwalk.core.threads import Crew, spans
from chainwalk.learning.sequences import Codes


def count_pairs(rows: Codes, columns: Codes, shape: tuple[int, int]) -> Sparse:
    """How often each pair occurs, leaving out those with a gap."""
    if shape[0] * shape[1] <= len(rows) and len(rows) > 100_000:
        counts = np.zeros(shape, np.int64)
        _count(rows, columns, counts)
        return scipy.sparse.csr_array(counts)

    def count_part(part: slice) -> Sparse:
        keys = (rows[part].astype(np.int64) << 32) | columns[part]  # Negative if either is a gap.
        keys.sort()
        keys = keys[keys.searchsorted(0) :]
        firsts = np.flatnonzero(np.append(len(keys) > 0, keys[1:] != keys[:-1]))
        offsets = keys[firsts].searchsorted(np.arange(shape[0] + 1) << 32)
        arrays = (
            np.diff(firsts, append=len(keys)),
            keys[firsts].astype(np.int32),
            offsets.astype(np.int32),
        )
        return scipy.sparse.csr_array(arrays, shape=shape)

    with Crew() as crew:
        parts = spans(len(rows), max(2**18, -(-len(rows) // crew.size)))
        return reduce(operator.add, crew.run(count_part, parts))


@kernel
def _count(rows: Codes, columns: Codes, counts: NDArray[np.int64]) -> None:
    for at in range(len(rows)):
        if rows[at] >= 0 and columns[at] >= 0:
            counts[unsigned(rows[at]), unsigned(columns[at])] += 1
