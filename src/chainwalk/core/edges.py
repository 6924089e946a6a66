"""Edges given as rows, as an array or as a data frame."""

from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from chainwalk.core.arrays import Floats
from chainwalk.core.column_names import find_ends, find_weight, is_weight
from chainwalk.core.errors import InputError
from chainwalk.core.memory import without_collection
from chainwalk.core.numbering import Ends, number_columns, number_integers, number_objects
from chainwalk.core.weights import as_floats
from chainwalk.core.wording import quoted

_SHAPE = "an edge is (source, target) or (source, target, weight)"


def is_data_frame(value: object) -> bool:
    """Whether this is a pandas or polars frame. Neither library is imported to find out."""
    return hasattr(value, "columns") and hasattr(value, "to_numpy")


def split_edges(edges: Any) -> tuple[Ends, Floats | None]:
    """The numbered ends of the edges, and their weights if they have any."""
    if is_data_frame(edges):
        return _split_frame(edges)
    if isinstance(edges, np.ndarray) and edges.size:
        return _split_array(edges)
    if isinstance(edges, str | bytes) or not isinstance(edges, Iterable):
        raise InputError(f"edges must be rows, an array or a data frame, not {quoted(edges)}")
    if type(edges).__name__.endswith("MultiEdgeView"):  # networkx's third item would be a key.
        edges = cast(Any, edges)(data=True)
    elif isinstance(edges, dict):
        edges = [(*_as_row(pair, 0), weight) for pair, weight in edges.items()]
    return _split_rows(edges)


def _as_row(edge: Any, number: int) -> tuple[Any, ...]:
    row = tuple(edge) if isinstance(edge, Iterable) and not isinstance(edge, str) else ()
    if len(row) not in (2, 3):
        raise InputError(f"edge {number} is {quoted(edge)}, but {_SHAPE}")
    return row


@without_collection()
def _split_rows(edges: Iterable[Any]) -> tuple[Ends, Floats | None]:
    rows = [
        edge if type(edge) is tuple and 2 <= len(edge) <= 3 else _as_row(edge, number)
        for number, edge in enumerate(edges)
    ]
    ends = number_objects([row[0] for row in rows], [row[1] for row in rows])
    if all(len(row) == 2 for row in rows):
        return ends, None
    weights: list[Any] = [row[2] if len(row) == 3 else 1 for row in rows]
    if isinstance(weights[0], Mapping):  # As in networkx's G.edges(data=True).
        weights = [data.get("weight", 1) for data in weights]
    return ends, as_floats(weights, "the weights")


def _split_array(edges: NDArray[Any]) -> tuple[Ends, Floats | None]:
    if edges.ndim != 2 or edges.shape[1] not in (2, 3):
        raise InputError(f"the array of edges has shape {edges.shape}, but {_SHAPE}")
    weights = as_floats(edges[:, 2], "the weights") if edges.shape[1] == 3 else None
    ends = np.asarray(edges[:, :2])
    # One array holds ids and fractional weights only as floats.
    if ends.dtype.kind == "f" and (abs(ends) < 2**53).all() and (ends == ends.round()).all():
        ends = ends.astype(np.int64)
    return _number_arrays(ends[:, 0], ends[:, 1]), weights


def _number_arrays(sources: NDArray[Any], targets: NDArray[Any]) -> Ends:
    if sources.dtype.kind == targets.dtype.kind and sources.dtype.kind in "iu":
        return number_integers(sources, targets)
    return number_objects(list(sources), list(targets))


def _split_frame(frame: Any) -> tuple[Ends, Floats | None]:
    columns = [frame[name] for name in frame.columns]
    names = [str(name) for name in frame.columns]
    if len(columns) < 2:
        raise InputError("a data frame of edges needs a source column and a target column")
    ends = find_ends(names) or (0, 1)
    numeric = [
        column
        for column, name in enumerate(names)
        if column not in ends and (is_weight(name) or _holds_numbers(columns[column]))
    ]
    weight: int | None = 2
    if names not in (["0", "1", "2"], ["column_0", "column_1", "column_2"]):
        try:
            weight = find_weight(names, numeric)
        except InputError:
            raise InputError(
                f"it is not clear which of the columns {names} holds the weights; "
                "name it 'weight', or pass only the source and target columns"
            ) from None
    weights = None if weight is None else as_floats(columns[weight].to_numpy(), "the weights")
    return _number_series(columns[ends[0]], columns[ends[1]]), weights


def _holds_numbers(column: Any) -> bool:
    return any(isinstance(value, Number) for value in column.head(1).to_numpy())


def _number_series(sources: Any, targets: Any) -> Ends:
    from_polars = hasattr(sources, "is_null")
    for column in (sources, targets):
        missing = (column.is_null() if from_polars else column.isna()).to_numpy()
        if missing.any():
            raise InputError(f"row {missing.argmax()} has no state under {column.name!r}")
    if from_polars:
        return number_columns(sources, targets)
    return _number_arrays(sources.to_numpy(), targets.to_numpy())
