"""Chains from and to networkx graphs, igraph graphs and bare matrices."""

import os
import sys
from itertools import chain as concatenated
from typing import Any

import numpy as np

from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.errors import InputError
from chainwalk.core.implicit import ImplicitChain
from chainwalk.core.matrices import describe_unstochastic, split_matrix
from chainwalk.core.memory import without_collection
from chainwalk.core.states import States
from chainwalk.core.weights import arcs_from_edges, as_floats

ChainLike = Any  # A Chain, a networkx or igraph graph, or a matrix.


def as_chain(obj: ChainLike, *, weight: str | None = "weight") -> Chain:
    """The chain of a networkx graph, an igraph graph or a matrix. A `Chain` is returned as it is.

    Parallel edges add up, and an undirected edge is an arc each way. `weight` names the edge
    attribute that holds the weights; an edge without it weighs 1. The vertices of an igraph
    graph are labelled by their ``name`` when the names are distinct.

    A matrix must have rows that sum to 1, or hold whole numbers. Anything else may be a typo or
    a transpose, and has to go through `Chain.from_adjacency`.

    Examples
    --------
    >>> import networkx as nx
    >>> as_chain(nx.path_graph("abc"))
    <Chain: 3 states, 4 arcs>
    """
    if isinstance(obj, Chain):
        return obj
    if hasattr(type(obj), "__chain__"):  # A crawl, or a fitted model.
        return as_chain(obj.__chain__())
    if _is_graph_of("networkx", obj):
        return _from_networkx(obj, weight)
    if _is_graph_of("igraph", obj):
        return _from_igraph(obj, weight)
    if isinstance(obj, ImplicitChain):
        raise InputError("this needs every state; call explore to make a Chain of an ImplicitChain")
    if isinstance(obj, str | os.PathLike):
        raise InputError(f"to analyse a file, read it first: cw.read({str(obj)!r})")
    if not (isinstance(obj, list | tuple) or hasattr(obj, "shape")):
        raise InputError(
            f"expected a Chain, a networkx or igraph graph, or a matrix, not {type(obj).__name__}"
        )
    states, arcs = split_matrix(obj, None)
    if (arcs.weights % 1).any() and (fault := describe_unstochastic(states, arcs)):
        raise InputError(f"{fault}; if these are edge weights, use Chain.from_adjacency")
    return Chain(states, arcs)


@without_collection()
def to_networkx(chain: ChainLike) -> Any:
    """A ``networkx.DiGraph`` with the states as nodes and each arc's ``weight``."""
    import networkx

    chain = as_chain(chain)
    arcs, labels = arcs_of(chain), np.asarray(chain.states)
    graph = networkx.DiGraph()
    graph.add_nodes_from(chain.states)
    columns = labels[arcs.sources()], labels[arcs.targets], arcs.weights
    graph.add_weighted_edges_from(zip(*(column.tolist() for column in columns), strict=True))
    return graph


@without_collection()
def to_igraph(chain: ChainLike) -> Any:
    """A directed ``igraph.Graph`` with each state's label as ``name`` and each arc's ``weight``."""
    import igraph

    chain = as_chain(chain)
    arcs = arcs_of(chain)
    edges = zip(arcs.sources().tolist(), arcs.targets.tolist(), strict=True)
    graph = igraph.Graph(chain.n_states, edges, directed=True)
    graph.vs["name"] = list(chain.states)
    graph.es["weight"] = arcs.weights.tolist()
    return graph


def _is_graph_of(library: str, obj: object) -> bool:
    return library in sys.modules and isinstance(obj, sys.modules[library].Graph)


@without_collection()
def _from_networkx(graph: Any, weight: str | None) -> Chain:
    # An undirected graph's adjacency already lists an edge from both ends, and a loop once.
    adjacency = dict(graph.adjacency())
    rows = [adjacency[node] for node in graph]
    position = {node: number for number, node in enumerate(graph)}
    sources = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    targets = np.fromiter(map(position.__getitem__, concatenated(*rows)), np.int32, len(sources))
    edges = [data for row in rows for data in row.values()]
    if graph.is_multigraph():
        repeats = [len(parallel) for parallel in edges]
        sources, targets = sources.repeat(repeats), targets.repeat(repeats)
        edges = [data for parallel in edges for data in parallel.values()]
    weights = as_floats([data.get(weight, 1) for data in edges], f"the attribute {weight!r}")
    states = States.of(graph)
    return Chain(states, arcs_from_edges(states, sources, targets, weights))


@without_collection()
def _from_igraph(graph: Any, weight: str | None) -> Chain:
    names = graph.vs["name"] if "name" in graph.vertex_attributes() else [None]
    named = None not in names and len(set(names)) == graph.vcount()
    states = States.of(names) if named else States.numbered(graph.vcount())
    ends = np.fromiter(
        concatenated.from_iterable(graph.get_edgelist()), np.int32, 2 * graph.ecount()
    )
    weights = None
    if weight in graph.edge_attributes():
        weights = as_floats(values := graph.es[weight], f"the attribute {weight!r}")
        weights[[edge for edge in np.flatnonzero(np.isnan(weights)) if values[edge] is None]] = 1
    arcs = arcs_from_edges(states, ends[::2], ends[1::2], weights, directed=graph.is_directed())
    return Chain(states, arcs)
