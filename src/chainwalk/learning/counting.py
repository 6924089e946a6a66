"""Count the transitions in coded sequences."""

import numpy as np
import scipy
from numpy.typing import NDArray

from chainwalk.core.arcs import Sparse
from chainwalk.core.compiling import kernel, unsigned
from chainwalk.learning.sequences import Codes


def count_pairs(rows: Codes, columns: Codes, shape: tuple[int, int]) -> Sparse:
    """How often each pair occurs, leaving out those with a gap."""
    if shape[0] * shape[1] <= len(rows) and len(rows) > 100_000:
        counts = np.zeros(shape, np.int64)
        _count(rows, columns, counts)
        return scipy.sparse.csr_array(counts)
    is_pair = (rows >= 0) & (columns >= 0)
    keys, counts = np.unique(
        rows[is_pair].astype(np.int64) * shape[1] + columns[is_pair], return_counts=True
    )
    offsets = np.searchsorted(keys, np.arange(shape[0] + 1) * shape[1])
    return scipy.sparse.csr_array((counts, keys % max(shape[1], 1), offsets), shape=shape)


@kernel
def _count(rows: Codes, columns: Codes, counts: NDArray[np.int64]) -> None:
    for at in range(len(rows)):
        if rows[at] >= 0 and columns[at] >= 0:
            counts[unsigned(rows[at]), unsigned(columns[at])] += 1
