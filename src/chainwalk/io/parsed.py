"""What every reader is given, what it returns, and how that becomes a chain."""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import EllipsisType

import numpy as np

from chainwalk.core.arrays import Flags, Floats
from chainwalk.core.chain import Chain
from chainwalk.core.numbering import Ends
from chainwalk.core.weights import arcs_from_edges
from chainwalk.core.wording import counted
from chainwalk.io.source import Source

Column = str | int


@dataclass(frozen=True)
class Options:
    """The arguments of `read`, which documents them."""

    directed: bool | None = None
    weight: Column | EllipsisType | None = ...
    source: Column | None = None
    target: Column | None = None
    header: bool | None = None
    separator: str | None = None
    format: str | None = None
    columns: bool = False
    sheet: str | None = None
    is_part: bool = False  # Of a larger graph, so what is stated of the whole need not hold.


@dataclass
class ParsedGraph:
    """The edges as the file lists them.

    `directed` is what the file says, of all edges or of each, and None if it says nothing.
    `mirrors_merge` marks a list in which an undirected edge may appear from both of its ends.
    `is_direction_assumed` marks a direction that is only the format's default.
    `line_of` gives the line of an edge, for messages.
    The last three let the parts of a graph be checked against each other: the position and name
    of a table's source, target and any weight column, and what its header states.
    """

    ends: Ends
    weights: Floats | None = None
    directed: bool | Flags | None = None
    notes: list[str] = field(default_factory=list)
    mirrors_merge: bool = False
    is_direction_assumed: bool = False
    line_of: Callable[[int], int | None] = lambda edge: None
    columns: tuple[tuple[int, str], ...] = ()
    n_stated: int = 0
    is_bipartite: bool = False


def build_chain(graph: ParsedGraph, source: Source, options: Options) -> Chain:
    """Add up the edges under the user's options, and note what was assumed."""
    states, sources, targets = graph.ends
    if len(states) == 0:
        raise source.error("the file holds no states and no edges")
    directed, direction = choose_direction(graph.directed, options.directed)
    if graph.is_direction_assumed and options.directed is None:
        direction = direction.replace(", as the file says", " (assumed)")
    weights = None if options.weight is None else graph.weights
    arcs = arcs_from_edges(
        states,
        sources,
        targets,
        weights,
        directed=directed,
        mirrors_merge=graph.mirrors_merge,
        place=lambda edge: source.place(graph.line_of(edge)),
    )
    notes = [*graph.notes, direction] + (["unweighted"] if weights is None else [])
    present = np.True_ if weights is None else weights > 0
    if zeros := np.count_nonzero(~present):
        notes.append(f"{counted(int(zeros), 'edge')} of weight 0 left out")
    listed_arcs = len(sources) - zeros
    if not np.all(directed):
        listed_arcs += np.count_nonzero(present & np.logical_not(directed) & (sources != targets))
    if repeats := int(listed_arcs) - len(arcs.targets):
        notes.append(f"{counted(repeats, 'repeated arc')} merged")
    return Chain(states, arcs, notes)


def choose_direction(stated: bool | Flags | None, asked: bool | None) -> tuple[bool | Flags, str]:
    if asked is not None:
        return asked, f"{'directed' if asked else 'undirected'}, as asked"
    if stated is None:
        return True, "directed (assumed)"
    if np.all(stated):
        return True, "directed, as the file says"
    if not np.any(stated):
        return False, "undirected, as the file says"
    return stated, "partly directed, as the file says"
