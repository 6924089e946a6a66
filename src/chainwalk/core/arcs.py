"""The arcs of a graph in compressed sparse rows: the form in which kernels see a chain."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import scipy

from chainwalk.core.arrays import Floats, Indices, Integers, read_only
from chainwalk.core.compiling import add_exactly, inlined, kernel, signed
from chainwalk.core.errors import InputError
from chainwalk.core.threads import spans

MOST_ARCS = 2**31 - 1

Sparse = Any  # A scipy sparse array.


class Arcs(NamedTuple):
    """State i has an arc to each of ``targets[offsets[i]:offsets[i + 1]]``.

    Within a row the targets ascend and do not repeat.
    """

    offsets: Indices
    targets: Indices
    weights: Floats

    @classmethod
    def from_sparse(cls, matrix: Sparse) -> Arcs:
        """Take over the arrays of a matrix that nobody else holds."""
        matrix = matrix.tocsr()
        matrix.sum_duplicates()
        if not matrix.data.all():
            matrix.eliminate_zeros()
        if max(matrix.nnz, matrix.shape[0]) > MOST_ARCS:
            raise InputError(f"a chain holds at most {MOST_ARCS:,} states and as many arcs")
        return cls(
            np.ascontiguousarray(matrix.indptr, np.int32).view(np.uint32),
            np.ascontiguousarray(matrix.indices, np.int32).view(np.uint32),
            np.ascontiguousarray(matrix.data, np.float64),
        )

    def to_sparse(self) -> scipy.sparse.csr_array[np.float64]:
        """A matrix that shares these arrays."""
        arrays = self.weights, self.targets.view(np.int32), self.offsets.view(np.int32)
        matrix = scipy.sparse.csr_array(arrays, shape=(self.n_states, self.n_states))
        matrix.has_canonical_format = True
        return matrix

    def read_only(self) -> Arcs:
        return Arcs(read_only(self.offsets), read_only(self.targets), read_only(self.weights))

    def equals(self, other: Arcs) -> bool:
        return (
            np.array_equal(self.offsets, other.offsets)
            and np.array_equal(self.targets, other.targets)
            and np.array_equal(self.weights, other.weights)
        )

    def transposed(self) -> Arcs:
        return Arcs.from_sparse(self.to_sparse().T)

    @property
    def n_states(self) -> int:
        return len(self.offsets) - 1

    def out_degrees(self) -> Indices:
        return self.offsets[1:] - self.offsets[:-1]

    def in_degrees(self) -> Indices:
        counts = np.zeros(self.n_states, np.uint32)
        tally(self.targets, counts)
        return counts

    def sources(self) -> Indices:
        """The state that each arc leaves."""
        return np.repeat(np.arange(self.n_states, dtype=np.uint32), self.out_degrees())

    def source_of(self, arc: int) -> int:
        return int(np.searchsorted(self.offsets, arc, side="right")) - 1

    def row_spans(self, most_arcs: int) -> list[slice]:
        """Cut the rows into runs that hold about `most_arcs` arcs each."""
        firsts = np.array([span.start for span in spans(len(self.targets), most_arcs)], np.uint32)
        cuts = np.searchsorted(self.offsets, firsts).tolist()
        return [slice(*ends) for ends in zip(cuts, [*cuts[1:], self.n_states], strict=True)]

    def carry(self, amounts: Floats) -> Floats:
        """The row vector `amounts` times the matrix: what arrives at each state."""
        arrived = np.zeros(self.n_states)
        _carry(self.offsets, self.targets, self.weights, amounts, arrived)
        return arrived

    def among(self, positions: Integers) -> Arcs:
        """The arcs between the given states, which are renumbered in that order."""
        return Arcs.from_sparse(self.to_sparse()[positions][:, positions])


@kernel
def _carry(offsets: Indices, targets: Indices, weights: Floats, held: Floats, sums: Floats) -> None:
    for state in range(len(held)):
        amount = held[state]
        if amount != 0:
            for arc in range(offsets[state], offsets[state + 1]):
                sums[targets[arc]] += amount * weights[arc]


@kernel
def tally(positions: Indices, counts: Any) -> None:
    """Add one to `counts` at each position."""
    for position in positions:
        counts[position] += 1


@inlined
def scaled_sum(weights: Floats, first: int, last: int) -> tuple[float, float]:
    """A sum times a power of two that keeps it finite, to within one rounding; and that power."""
    largest = 0.0
    for arc in range(first, last):
        largest = max(largest, weights[arc])
    scale = 2.0**-64 if largest > 1e280 else 1.0
    total = lost = 0.0
    for arc in range(first, last):
        total, rounding = add_exactly(total, weights[arc] * scale)
        lost += rounding
    return total + lost, scale


@kernel
def normalize_rows(offsets: Indices, weights: Floats, probabilities: Floats) -> None:
    """Divide each row by its sum."""
    for state in range(len(offsets) - 1):
        total, scale = scaled_sum(weights, offsets[state], offsets[state + 1])
        for arc in range(offsets[state], offsets[state + 1]):
            probabilities[arc] = weights[arc] * scale / total


@kernel
def rows_are_uniform(offsets: Indices, weights: Floats) -> bool:
    """Whether each state's arcs all weigh the same."""
    changes = 0
    for arc in range(1, len(weights)):
        changes += weights[arc] != weights[arc - 1]
    if changes == 0:
        return True
    for state in range(len(offsets) - 1):
        for arc in range(offsets[state] + 1, offsets[state + 1]):
            if weights[arc] != weights[arc - 1]:
                return False
    return True


@inlined
def find_arc(arcs: Arcs, source: int, target: int) -> int:
    """The index of an arc, or −1."""
    low, high = signed(arcs.offsets[source]), signed(arcs.offsets[source + 1])
    while low < high:
        middle = (low + high) // 2
        if arcs.targets[middle] == target:
            return middle
        low, high = (middle + 1, high) if arcs.targets[middle] < target else (low, middle)
    return -1
