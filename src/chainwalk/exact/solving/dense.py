"""Eliminate a dense core, in blocks, on BLAS. Every operation adds or multiplies.

The table holds a row of probabilities for each state, with its exit in the last column. After
elimination, row k holds to the right of the diagonal its arcs over its pivot, and to the left the
weights that it sent to earlier pivots. If a product could have underflowed, the work is done again
in wide numbers, which is some fifty times slower.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from chainwalk.core.arrays import Floats
from chainwalk.core.compiling import kernel, summing_kernel
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.rounds import Remainder, Step, new_links
from chainwalk.exact.solving.wide import ZERO, Wides, make, over, plus, times, to_float

_BLOCK = 24
_SMALLEST_SAFE = 1e-290


def eliminate_dense(core: Remainder) -> Step:
    n = len(core.states)
    scales, pivots = np.empty(n, np.complex128), np.empty(n)
    table: NDArray[Any] = np.zeros((n, n + 1))
    is_safe = _fill(core, scales, table) >= _SMALLEST_SAFE
    if is_safe:
        with np.errstate(all="ignore"):
            _factor(table, pivots, 0, n)
        is_safe = _smallest_product(table) >= _SMALLEST_SAFE and pivots.min() >= _SMALLEST_SAFE
    if is_safe:
        wide_pivots = wide.multiply(wide.widen(pivots), scales)
    else:
        table, wide_pivots = _factor_in_wide_numbers(core)
        scales[:] = wide.ONE
    later = np.arange(n, dtype=np.uint32)[::-1]
    step = Step(core.states, wide_pivots, new_links(later), new_links(later))
    _list_links(table, scales, step)
    return step


def _factor(table: Floats, pivots: Floats, first: int, last: int) -> None:
    """Eliminate these rows among themselves; earlier pivots have been applied to them."""
    if last - first <= _BLOCK:
        _factor_block(table, pivots, first, last)
        return
    middle = (first + last) // 2
    _factor(table, pivots, first, middle)
    rows = table[middle:last]
    _pass_through(table, rows, first, middle)
    rows[:, middle:] += rows[:, first:middle] @ table[first:middle, middle:]
    _factor(table, pivots, middle, last)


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
def _factor_block(table: Floats, pivots: Floats, first: int, last: int) -> None:
    for pivot in range(first, last):
        own, total = table[pivot][pivot + 1 :], 0.0
        for column in range(len(own)):
            total += own[column]
        pivots[pivot] = total
        for column in range(len(own)):
            own[column] /= total
        for row in range(pivot + 1, last):
            weight, theirs = table[row, pivot], table[row][pivot + 1 :]
            for column in range(len(own)):
                theirs[column] += weight * own[column]


@kernel
def _pass_through_block(table: Floats, rows: Floats, first: int, last: int) -> None:
    for row in range(len(rows)):
        for pivot in range(first, last):
            weight = rows[row, pivot]
            for column in range(np.uint64(pivot + 1), np.uint64(last)):
                rows[row, column] += weight * table[pivot, column]


@kernel
def _fill(core: Remainder, scales: Wides, table: Floats) -> float:
    """Write each row over its sum, which goes in `scales`. Returns the smallest entry."""
    smallest = 1.0
    for row in range(len(scales)):
        total = core.exits[row]
        for arc in range(core.offsets[row], core.offsets[row + 1]):
            total = plus(total, core.weights[arc])
        for arc in range(core.offsets[row], core.offsets[row + 1]):
            table[row, core.targets[arc]] = probability = to_float(over(core.weights[arc], total))
            smallest = min(smallest, probability)
        scales[row], table[row, -1] = total, to_float(over(core.exits[row], total))
        if core.exits[row].real != 0:
            smallest = min(smallest, table[row, -1])
    return smallest


@kernel
def _smallest_product(table: Floats) -> float:
    """The least product of two non-zero numbers that the elimination formed."""
    least_inward, least = np.ones(len(table)), 1.0
    for row in range(len(table) - 1, -1, -1):
        least_outward = 1.0
        for column in range(row + 1, len(table) + 1):
            if 0 < table[row, column] < least_outward:
                least_outward = table[row, column]
        least = min(least, least_inward[row] * least_outward)
        for column in range(row):
            if 0 < table[row, column] < least_inward[column]:
                least_inward[column] = table[row, column]
    return least


def _factor_in_wide_numbers(core: Remainder) -> tuple[Wides, Wides]:
    n = len(core.states)
    table = wide.zeros((n, n + 1))
    table[np.repeat(np.arange(n), np.diff(core.offsets)), core.targets] = core.weights
    table[:, -1] = core.exits
    return table, np.array([_eliminate_wide(table, pivot) for pivot in range(n)])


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


@kernel
def _list_links(table: NDArray[Any], scales: Wides, step: Step) -> None:
    """Copy a table of floats, whose imaginary parts read as 0, or of wide numbers."""
    link = 0
    for pivot in range(len(table)):
        for other in range(pivot + 1, len(table)):
            outward, inward = table[pivot, other], table[other, pivot]
            weight = times(make(inward.real, inward.imag), scales[other])
            step.outward.states[link] = step.inward.states[link] = step.states[other]
            step.outward.ratios[link] = make(outward.real, outward.imag)
            step.inward.ratios[link] = over(weight, step.pivots[pivot])
            link += 1
