"""Eliminate the first rows of a dense table, in blocks, on BLAS, without subtracting.

The table holds a row of probabilities for each state, with its exit in the last column. After
elimination, row k holds to the right of the diagonal its arcs over its pivot, and to the left the
weights that it sent to earlier pivots. The rows and columns past the pivots hold what remains.
"""

import numpy as np

from chainwalk.core.arrays import Floats
from chainwalk.core.compiling import kernel, summing_kernel
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.wide import ZERO, Wides, over, plus, times

SMALLEST_SAFE = 1e-290
_BLOCK = 24
_SMALL_TABLE = 128  # Up to here, calling BLAS costs more than it saves.


def factor_in_floats(table: Floats, n_pivots: int) -> Wides | None:
    """The pivots, or None if a product could have underflowed."""
    pivots = np.empty(n_pivots)
    if len(table) <= _SMALL_TABLE:
        _factor_block(table, pivots, 0, n_pivots, len(table))
    else:
        with np.errstate(all="ignore"):
            _factor(table, pivots, 0, n_pivots)
            _apply(table, table[n_pivots:], 0, n_pivots)
    return wide.widen(pivots) if _smallest_product(table, pivots) >= SMALLEST_SAFE else None


def factor_in_wide_numbers(table: Wides, n_pivots: int) -> Wides:
    """The pivots. This never underflows, and is some fifty times slower."""
    return np.array([_eliminate_wide(table, pivot) for pivot in range(n_pivots)], np.complex128)


def _factor(table: Floats, pivots: Floats, first: int, last: int) -> None:
    """Eliminate these rows among themselves; earlier pivots have been applied to them."""
    if last - first <= _BLOCK:
        _factor_block(table, pivots, first, last, last)
        return
    middle = (first + last) // 2
    _factor(table, pivots, first, middle)
    _apply(table, table[middle:last], first, middle)
    _factor(table, pivots, middle, last)


def _apply(table: Floats, rows: Floats, first: int, last: int) -> None:
    """Send on what `rows` send to these pivots."""
    if len(rows):
        _pass_through(table, rows, first, last)
        rows[:, last:] += rows[:, first:last] @ table[first:last, last:]


def _pass_through(table: Floats, rows: Floats, first: int, last: int) -> None:
    """Find what `rows` send to each of these pivots, directly or by way of the earlier ones."""
    if last - first <= _BLOCK:
        _pass_through_block(table, rows, first, last)
        return
    middle = (first + last) // 2
    _pass_through(table, rows, first, middle)
    rows[:, middle:last] += rows[:, first:middle] @ table[first:middle, middle:last]
    _pass_through(table, rows, middle, last)


@summing_kernel
def _factor_block(table: Floats, pivots: Floats, first: int, last: int, last_row: int) -> None:
    for pivot in range(first, last):
        own, total = table[pivot][pivot + 1 :], 0.0
        for column in range(len(own)):
            total += own[column]
        pivots[pivot] = total
        for column in range(len(own)):
            own[column] /= total
        for row in range(pivot + 1, last_row):
            weight, theirs = table[row, pivot], table[row][pivot + 1 :]
            for column in range(len(own) if weight else 0):
                theirs[column] += weight * own[column]


@kernel
def _pass_through_block(table: Floats, rows: Floats, first: int, last: int) -> None:
    for row in range(len(rows)):
        for pivot in range(first, last):
            weight = rows[row, pivot]
            for column in range(np.uint64(pivot + 1), np.uint64(last)):
                rows[row, column] += weight * table[pivot, column]


@kernel
def _smallest_product(table: Floats, pivots: Floats) -> float:
    """The least pivot, or product of two non-zero numbers, that the elimination formed."""
    least_inward, least = np.ones(len(pivots)), 1.0
    for row in range(len(table) - 1, -1, -1):
        entries = table[row]
        if row < len(pivots):
            least_outward = 1.0
            for entry in entries[row + 1 :]:
                least_outward = entry if 0 < entry < least_outward else least_outward
            least = min(least, pivots[row], least_inward[row] * least_outward)
        for column in range(min(row, len(pivots))):
            entry, known = entries[column], least_inward[column]
            least_inward[column] = entry if (entry > 0) & (entry < known) else known
    return least


@kernel
def _eliminate_wide(table: Wides, pivot: int) -> complex:
    own, total = table[pivot][pivot + 1 :], ZERO
    columns = np.flatnonzero(own.real).astype(np.uint64)
    for column in columns:
        total = plus(total, own[column])
    for column in columns:
        own[column] = over(own[column], total)
    for row in range(pivot + 1, len(table)):
        weight, theirs = table[row, pivot], table[row][pivot + 1 :]
        if weight.real != 0:
            for column in columns:
                theirs[column] = plus(theirs[column], times(weight, own[column]))
    return total
