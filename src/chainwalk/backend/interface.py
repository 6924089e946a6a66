"""The networkx functions that chainwalk computes, with networkx's signatures and errors."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

import chainwalk as cw
from chainwalk.core.arrays import Floats
from chainwalk.core.chain import is_dead_end

Weights = Mapping[Any, float] | None


@dataclass
class Graph:
    """A networkx graph, unconverted. networkx caches this, and a converted copy could go stale."""

    __networkx_backend__ = "chainwalk"
    original: Any

    def is_directed(self) -> bool:
        return bool(self.original.is_directed())

    def is_multigraph(self) -> bool:
        return bool(self.original.is_multigraph())


def convert_from_nx(graph: Any, *arguments: Any, **options: Any) -> Graph:
    return Graph(graph)


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    return result.original if isinstance(result, Graph) else result


def can_run(name: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> bool | str:
    if name == "pagerank":
        alpha = arguments[1] if len(arguments) > 1 else options.get("alpha", 0.85)
        return bool(0 <= alpha < 1) or "alpha must be at least 0, and below 1"
    return True


def pagerank(
    G: Graph,
    alpha: float = 0.85,
    personalization: Weights = None,
    max_iter: int = 100,
    tol: float = 1e-6,
    nstart: Weights = None,
    weight: str | None = "weight",
    dangling: Weights = None,
) -> dict[Any, float]:
    if len(G.original) == 0:
        return {}
    if max_iter < 1:
        raise nx.PowerIterationFailedConvergence(max_iter)
    chain = cw.as_chain(G.original, weight=weight)

    def ranks_for(weights: Weights) -> Floats:
        teleport = (
            None if weights is None else {k: w for k, w in weights.items() if k in G.original}
        )
        if teleport is not None and not any(teleport.values()):
            raise ZeroDivisionError
        accuracy = float(np.clip(tol, 1e-14, 1e-10))
        return cw.pagerank(chain, damping=alpha, teleport=teleport, tol=accuracy).values

    ranks = ranks_for(personalization)
    if dangling is not None and is_dead_end(chain).any():
        # Each of the surfer's trips began with a teleport, or with a jump from a dead end.
        teleported = (1 - alpha) / (1 - alpha + alpha * ranks[is_dead_end(chain)].sum())
        ranks = teleported * ranks + (1 - teleported) * ranks_for(dangling)
    return dict(zip(G.original, ranks.tolist(), strict=True))


def is_aperiodic(G: Graph) -> bool:
    if not G.is_directed():
        raise nx.NetworkXError("is_aperiodic not defined for undirected graphs")
    if len(G.original) == 0:
        raise nx.NetworkXPointlessConcept("Graph has no nodes.")
    found = cw.classify(cw.as_chain(G.original, weight=None))
    if not found.is_irreducible:
        raise nx.NetworkXError("Graph is not strongly connected.")
    return found.is_aperiodic and not found.dead_ends  # A lone node has no cycle.


def attracting_components(G: Graph) -> Iterator[set[Any]]:
    if not G.is_directed():
        raise nx.NetworkXNotImplemented("not implemented for undirected type")
    if len(G.original) == 0:
        return iter(())
    return map(set, cw.classify(cw.as_chain(G.original, weight=None)).recurrent_classes)


def number_attracting_components(G: Graph) -> int:
    return sum(1 for _ in attracting_components(G))


def kemeny_constant(G: Graph, *, weight: str | None = None) -> float:
    if G.is_directed():
        raise nx.NetworkXNotImplemented("not implemented for directed type")
    if len(G.original) == 0:
        raise nx.NetworkXError("Graph G must contain at least one node.")
    try:
        return cw.kemeny(cw.as_chain(G.original, weight=weight))
    except cw.NotUniqueError:
        raise nx.NetworkXError("Graph G must be connected.") from None
    except cw.InputError as error:
        raise nx.NetworkXError(str(error)) from None
