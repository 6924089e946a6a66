"""What counts as a weight, and how edges add up to arcs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from chainwalk.core.arcs import MOST_ARCS, Arcs, Sparse
from chainwalk.core.arrays import Flags, Floats, Integers
from chainwalk.core.errors import InputError
from chainwalk.core.states import States
from chainwalk.core.wording import quoted


def as_floats(values: Any, name: str) -> Floats:
    """Numbers as a float array, which may share memory with `values`."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("found complex numbers")
        return np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold real numbers, in rows of one length: {error}") from None


def check_weights(weights: Floats, describe: Callable[[int, str], str]) -> None:
    """Refuse a negative, NaN or infinite weight. `describe` places it, given its index and text."""
    if weights.size == 0 or (weights.min() >= 0 and weights.max() < np.inf):
        return
    index = int(np.argmin((weights >= 0) & (weights < np.inf)))
    weight = weights[index]
    fault = "not a number" if np.isnan(weight) else "negative" if weight < 0 else "infinite"
    raise InputError(f"{describe(index, f'{weight:g}')} is {fault}")


def name_edge(states: States, source: int, target: int) -> str:
    return f"the edge {quoted(states[source])} -> {quoted(states[target])}"


def check_edge_weights(
    states: States,
    sources: Integers,
    targets: Integers,
    weights: Floats,
    place: Callable[[int], str],
) -> None:
    def describe(edge: int, weight: str) -> str:
        return f"{place(edge)}weight {weight} on {name_edge(states, sources[edge], targets[edge])}"

    check_weights(weights, describe)


def arcs_from_edges(
    states: States,
    sources: Integers,
    targets: Integers,
    weights: Floats | None = None,
    *,
    directed: bool | Flags = True,
    mirrors_merge: bool = False,
    place: Callable[[int], str] = lambda edge: "",
) -> Arcs:
    """Add up edges, given by the positions of their ends.

    `directed` holds for all edges or for each. With `mirrors_merge`, the undirected ``a b`` and
    ``b a`` are one edge that is listed from both ends. `place` prefixes an error about an edge.
    """
    is_unweighted = weights is None
    if weights is None:
        weights = np.ones(len(sources))
    else:
        check_edge_weights(states, sources, targets, weights, place)

    def total(edges: Flags | slice) -> Sparse:
        ends = [end[edges].astype(np.int32, copy=False) for end in (sources, targets)]
        shape = len(states), len(states)
        # Most files list the edges in order of their sources.
        if len(sources) <= MOST_ARCS and (ends[0][1:] >= ends[0][:-1]).all():
            offsets = ends[0].searchsorted(np.arange(len(states) + 1, dtype=np.int32))
            own = weights[edges] if is_unweighted else weights[edges].copy()
            matrix = scipy.sparse.csr_array((own, ends[1].copy(), offsets.astype(np.int32)), shape)
            matrix.sum_duplicates()
            return matrix
        return scipy.sparse.coo_array((weights[edges], tuple(ends)), shape=shape).tocsr()

    def both_ways(matrix: Sparse) -> Sparse:
        if mirrors_merge:
            return matrix.maximum(matrix.T)
        return matrix + (matrix - scipy.sparse.diags_array(matrix.diagonal())).T

    if np.all(directed):
        matrix = total(slice(None))
    elif not np.any(directed):
        matrix = both_ways(total(slice(None)))
    else:
        matrix = total(np.asarray(directed)) + both_ways(total(np.logical_not(directed)))
    arcs = Arcs.from_sparse(matrix)
    check_weights(
        arcs.weights,
        lambda arc, _: (
            f"the sum of the weights of {name_edge(states, arcs.source_of(arc), arcs.targets[arc])}"
        ),
    )
    return arcs
