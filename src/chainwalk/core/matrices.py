"""Weights given as a dense matrix, a sparse matrix or a data frame."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import scipy

from chainwalk.core.arcs import Arcs, Sparse
from chainwalk.core.arrays import Floats, offsets_of
from chainwalk.core.edges import is_data_frame
from chainwalk.core.errors import InputError
from chainwalk.core.states import State, States
from chainwalk.core.weights import arcs_from_edges, as_floats, check_weights, name_edge
from chainwalk.core.wording import listed, quoted

ROW_SUM_TOLERANCE = 1e-6


def split_matrix(
    matrix: Any, labels: Iterable[State] | None, *, transpose: bool = False
) -> tuple[States, Arcs]:
    """The states and arcs of a square matrix. The caller's matrix is neither kept nor changed."""
    states = None if labels is None else States.of(labels)
    if is_data_frame(matrix):
        states, matrix = _align_frame(matrix, states)
    if not scipy.sparse.issparse(matrix):
        matrix = as_floats(matrix, "the matrix")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"the matrix must be square, and has shape {matrix.shape}; "
            "for a list of edges, use Chain.from_edges"
        )
    states = States.numbered(matrix.shape[0]) if states is None else states
    if len(states) != matrix.shape[0]:
        raise InputError(f"{len(states):,} states were given for {matrix.shape[0]:,} rows")
    matrix = matrix.T if transpose else matrix
    if isinstance(matrix, np.ndarray):
        return states, _arcs_of_dense(matrix, states)
    entries = matrix.tocoo()
    weights = as_floats(entries.data, "the matrix")
    return states, arcs_from_edges(states, entries.row, entries.col, weights)


def _arcs_of_dense(matrix: Floats, states: States) -> Arcs:
    present = matrix != 0
    targets = np.broadcast_to(np.arange(len(matrix), dtype=np.uint32), matrix.shape)[present]
    arcs = Arcs(offsets_of(present.sum(axis=1)), targets, matrix[present])
    check_weights(
        arcs.weights,
        lambda arc, weight: (
            f"weight {weight} on {name_edge(states, arcs.source_of(arc), targets[arc])}"
        ),
    )
    return arcs


def _align_frame(frame: Any, states: States | None) -> tuple[States | None, Floats]:
    """A frame's values with its rows and columns in one order, matched by label."""
    row_labels = getattr(frame, "index", None)
    if len(frame.columns) == len(frame) + 1:  # The first column names the rows.
        row_labels, frame = frame[frame.columns[0]], frame[list(frame.columns[1:])]
    values = as_floats(frame.to_numpy(), "the data frame")
    if values.shape[0] != values.shape[1]:
        return None, values
    columns, unnamed = States.of(frame.columns), range(len(values))
    rows = columns if row_labels is None else States.of(row_labels)
    if set(rows) != set(columns):
        if set(map(str, rows)) == set(columns):  # A CSV file's header is always read as text.
            columns = rows.take(States.of(map(str, rows)).positions(columns))
        elif rows == unnamed:
            rows = columns
        elif columns == unnamed:
            columns = rows
        else:
            stray = [label for label in rows if label not in columns]
            raise InputError(f"the data frame has a row but no column for {listed(stray)}")
    values = values[:, columns.positions(rows)]
    if states is not None and set(states) == set(rows):
        order = rows.positions(states)
        values = values[np.ix_(order, order)]
    return (rows if states is None else states), values


def describe_unstochastic(states: States, arcs: Arcs, *, transposed: bool = False) -> str | None:
    """None if every row sums to 1; else the worst row, and how `from_matrix` would take it."""
    matrix: Sparse = arcs.to_sparse()
    with np.errstate(over="ignore"):
        row_sums, column_sums = matrix.sum(axis=1), matrix.sum(axis=0)
    if (abs(row_sums - 1) <= ROW_SUM_TOLERANCE).all():
        return None
    worst = int(abs(row_sums - 1).argmax())
    line, other = ("column", "rows") if transposed else ("row", "columns")
    fault = f"{line} {quoted(states[worst])} sums to {row_sums[worst]:.9g}, not 1"
    if (abs(column_sums - 1) <= ROW_SUM_TOLERANCE).all():
        return f"{fault}, but the {other} do; pass columns={not transposed} to Chain.from_matrix"
    return f"{fault}; to divide each {line} by its sum, pass normalize=True to Chain.from_matrix"
