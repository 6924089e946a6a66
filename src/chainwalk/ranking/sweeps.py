"""The steps of Gauss–Seidel iteration with Anderson acceleration, on a range of rows.

An iteration sweeps the rows twice, then replaces the result by the combination of the last few
results whose changes cancel best.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chainwalk.core.arrays import Floats, Indices
from chainwalk.core.compiling import inlined, kernel, summing_kernel, unsigned

DEPTH = 5  # The kernels below are unrolled for this many.


class System(NamedTuple):
    """The equations of `inflow`, with the right-hand side `given`."""

    offsets: Indices
    sources: Indices
    probabilities: Floats
    gain: Floats
    given: Floats


class History(NamedTuple):
    """The last results of sweeping one component, and by how much each changed it."""

    results: Floats
    changes: NDArray[np.float32]
    products: Floats
    mixture: Floats


def new_history(rows: int) -> History:
    return History(
        np.zeros((DEPTH, rows)),
        np.zeros((DEPTH, rows), np.float32),
        np.zeros((DEPTH, DEPTH)),
        np.zeros(DEPTH),
    )


@inlined
def _flow(system: System, sent: Floats, arc: int) -> float:
    amount: float = sent[system.sources[arc]]
    return amount * system.probabilities[arc] if len(system.probabilities) else amount


@inlined
def settle_row(
    system: System, sent: Floats, row: int, first: int, last: int, inflow: float
) -> None:
    """Solve one row's equation, given the `inflow` along its arcs before `first`."""
    for arc in range(unsigned(first), unsigned(last)):
        inflow += _flow(system, sent, arc)
    sent[row] = (inflow + system.given[row]) * system.gain[row]


@inlined
def _settle_four(system: System, sent: Floats, row: int) -> None:
    """Four rows share one loop, so that their additions overlap."""
    offsets, one, two, three = system.offsets, unsigned(1), unsigned(2), unsigned(3)
    a, b, c, d = offsets[row], offsets[row + one], offsets[row + two], offsets[row + three]
    end = offsets[row + unsigned(4)]
    shared = unsigned(min(b - a, c - b, d - c, end - d))
    if shared == 1:  # Along a path, each row should see the one just before it.
        shared = unsigned(0)
    in_a = in_b = in_c = in_d = 0.0
    for step in range(shared):
        in_a += _flow(system, sent, a + step)
        in_b += _flow(system, sent, b + step)
        in_c += _flow(system, sent, c + step)
        in_d += _flow(system, sent, d + step)
    settle_row(system, sent, row, a + shared, b, in_a)
    settle_row(system, sent, row + one, b + shared, c, in_b)
    settle_row(system, sent, row + two, c + shared, d, in_c)
    settle_row(system, sent, row + three, d + shared, end, in_d)


@kernel
def sweep(system: System, sent: Floats, first: int, last: int) -> None:
    """Update the rows in order."""
    whole = last - (last - first) % 4
    for row in range(first, whole, 4):
        _settle_four(system, sent, unsigned(row))
    for row in range(whole, last):
        settle_row(system, sent, row, system.offsets[row], system.offsets[row + 1], 0.0)


@kernel
def _slots(stored: NDArray[Any], rows: slice) -> tuple[NDArray[Any], ...]:
    return stored[0][rows], stored[1][rows], stored[2][rows], stored[3][rows], stored[4][rows]


@summing_kernel
def record(
    history: History, slot: int, first: int, swept: Floats, before: Floats, gain: Floats
) -> tuple[float, float, float, float, float, float, float]:
    """Store a sweep's results from row `first` of the history on.

    Returns the L1 sizes of the change and of the result, in units of rank, and the change's
    inner product with each stored change.
    """
    rows = slice(first, first + len(swept))
    results, changes = history.results[slot][rows], history.changes[slot][rows]
    size = mass = 0.0
    for row in range(len(swept)):
        unit = 1 / gain[row]
        change = (swept[row] - before[row]) * unit
        results[row], changes[row] = swept[row], change
        size += abs(change)
        mass += abs(swept[row]) * unit
    a, b, c, d, e = _slots(history.changes, rows)
    with_a = with_b = with_c = with_d = with_e = 0.0
    for row in range(len(swept)):
        change = np.float64(changes[row])
        with_a += change * a[row]
        with_b += change * b[row]
        with_c += change * c[row]
        with_d += change * d[row]
        with_e += change * e[row]
    return size, mass, with_a, with_b, with_c, with_d, with_e


@kernel
def choose_mixture(history: History, slot: int, filled: int, accelerate: bool) -> None:
    """Find weights that sum to 1 and minimise the combined change of the first `filled` slots.

    ``history.mixture`` comes in holding the inner products of the change in `slot`. Without
    `accelerate`, all the weight goes to that slot.
    """
    products, mixture = history.products, history.mixture
    matrix = np.empty((DEPTH, DEPTH))
    for row in range(DEPTH):
        products[slot, row] = products[row, slot] = mixture[row]
        mixture[row] = row < filled
    for row in range(filled):
        for column in range(filled):
            matrix[row, column] = products[row, column]
        matrix[row, row] = matrix[row, row] * (1 + 1e-12) + 1e-200
    for pivot in range(filled):  # Gauss–Jordan; the matrix is positive definite.
        for row in range(filled):
            if row != pivot:
                factor = matrix[row, pivot] / matrix[pivot, pivot]
                mixture[row] -= factor * mixture[pivot]
                for column in range(pivot, filled):
                    matrix[row, column] -= factor * matrix[pivot, column]
    total = 0.0
    for row in range(filled):
        mixture[row] /= matrix[row, row]
        total += mixture[row]
    for row in range(filled):
        mixture[row] = mixture[row] / total if accelerate and 0 < total < np.inf else row == slot


@summing_kernel
def mix(history: History, first: int, mixed: Floats, copy: Floats) -> None:
    """Write the mixture of the stored results, from row `first` of the history on, twice."""
    a, b, c, d, e = _slots(history.results, slice(first, first + len(mixed)))
    weights = history.mixture
    of_a, of_b, of_c, of_d, of_e = weights[0], weights[1], weights[2], weights[3], weights[4]
    for row in range(len(mixed)):
        value = of_a * a[row] + of_b * b[row] + of_c * c[row] + of_d * d[row] + of_e * e[row]
        mixed[row] = copy[row] = value
