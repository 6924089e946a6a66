"""One partition of a graph, as a worker holds it.

A partition owns a range of the sorted labels, which keeps a site's pages together, and all the
arcs that leave them. Its chain also has, as dead ends, the states elsewhere that those arcs reach.
What a single-machine kernel leaves on those is exactly what must be sent on.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from dask.sizeof import sizeof

from chainwalk.cluster.pieces import Edges
from chainwalk.core.arcs import Arcs
from chainwalk.core.arrays import Floats, Indices, Integers, offsets_of
from chainwalk.core.chain import Chain
from chainwalk.core.states import States
from chainwalk.core.weights import arcs_from_edges

# Dask spills to disk by the sizes that it knows.
sizeof.register((pl.DataFrame, pl.Series), lambda held: int(held.estimated_size()))


class Block(NamedTuple):
    """States from ``cuts[p]`` to ``cuts[p + 1]`` belong to partition p.

    ``slots[p]`` is where, among the states owned here, the values from partition p go.
    `weights` is empty if all are 1. It holds only arrays, so that Dask knows its size.
    """

    number: int
    cuts: Integers
    degrees: Indices
    targets: Indices
    weights: Floats
    slots: list[Indices]

    @property
    def own(self) -> slice:
        return slice(self.cuts[self.number], self.cuts[self.number + 1])

    def chain(self) -> Chain:
        weights = self.weights if len(self.weights) else np.ones(len(self.targets))
        # Arrays that came over the network are read-only, which kernels would compile anew for.
        targets, weights = np.require(self.targets, None, "W"), np.require(weights, None, "W")
        arcs = Arcs(offsets_of(self.widened(self.degrees)), targets, weights)
        return Chain(States.numbered(arcs.n_states), arcs)

    def widened(self, values: Any) -> Any:
        """Values on the states owned here, with zeros for the others."""
        return np.pad(values, (self.own.start, self.cuts[-1] - self.own.stop))

    def parcels(self, values: Any) -> list[Any]:
        """Values on all the chain's states, by the partition that owns them."""
        return [part.copy() for part in np.split(values, self.cuts[1:-1])]

    def receive(self, parcels: list[Any], combine: np.ufunc = np.add) -> Any:
        total = parcels[self.number].copy()
        for sender, (slots, parcel) in enumerate(zip(self.slots, parcels, strict=True)):
            if sender != self.number:
                total[slots] = combine(total[slots], parcel)
        return total


def deal(edges: Edges | None, bounds: pl.Series) -> list[pl.DataFrame | None]:
    """An edge goes to its source's partition, and if undirected to its target's too."""
    if edges is None:
        return [None] * (len(bounds) + 1)
    table = edges.table.cast(dict.fromkeys(["source", "target"], bounds.dtype))
    table = table.with_columns(part=bounds.search_sorted(table["source"], "right"))
    if "directed" in table.columns:
        far = bounds.search_sorted(table["target"], "right")
        is_needed = (far != table["part"]) & ~table["directed"].fill_null(True)
        table = pl.concat([table, table.with_columns(part=far).filter(is_needed)])
    parts = table.partition_by("part", as_dict=True, include_key=False)
    return [parts.get((number,)) for number in range(len(bounds) + 1)]


def join(tables: list[pl.DataFrame | None], bounds: pl.Series) -> pl.DataFrame:
    empty = pl.DataFrame(schema={"source": bounds.dtype, "target": bounds.dtype})
    return pl.concat([empty, *(table for table in tables if table is not None)], how="diagonal")


def mentions(table: pl.DataFrame, bounds: pl.Series) -> list[pl.Series]:
    """The distinct labels of these edges in order, by the partition that owns them."""
    labels = pl.concat([table[end].unique() for end in ("source", "target")]).unique().sort()
    cuts = [0, *labels.search_sorted(bounds, "left"), len(labels)]
    return [labels.gather(np.arange(first, last)) for first, last in pairwise(cuts)]


def build(
    number: int,
    table: pl.DataFrame,
    mentioned_here: list[pl.Series],
    mentioned_elsewhere: list[pl.Series],
    mirrors_merge: bool,
) -> tuple[Block, pl.Series]:
    """The block, and the labels that it owns. `mentioned_elsewhere` has those from each sender."""
    owned = pl.concat(mentioned_elsewhere).unique().sort()
    ranges = [owned if part == number else each for part, each in enumerate(mentioned_here)]
    labels, cuts = pl.concat(ranges, rechunk=True), np.cumsum([0, *map(len, ranges)])
    weights = (
        table["weight"].fill_null(1).to_numpy(writable=True) if "weight" in table.columns else None
    )
    directed = table["directed"].fill_null(True).to_numpy() if "directed" in table.columns else True
    sources, targets = (_places(labels, table[end]) for end in ("source", "target"))
    arcs = arcs_from_edges(
        States(labels.to_numpy()) if weights is not None else States.numbered(len(labels)),
        sources,
        targets,
        weights,
        directed=directed,
        mirrors_merge=mirrors_merge,
    )
    own = slice(arcs.offsets[cuts[number]], arcs.offsets[cuts[number + 1]])
    kept = arcs.weights[own]
    slots = [
        _places(owned, each[:0] if part == number else each)
        for part, each in enumerate(mentioned_elsewhere)
    ]
    degrees = arcs.out_degrees()[cuts[number] : cuts[number + 1]].copy()
    block = Block(
        number,
        cuts,
        degrees,
        arcs.targets[own].copy(),
        (kept if (kept != 1).any() else kept[:0]).copy(),
        slots,
    )
    return block, owned


def _places(labels: pl.Series, wanted: pl.Series) -> Indices:
    if labels.dtype == pl.String:
        return wanted.cast(pl.Enum(labels)).to_physical().cast(pl.UInt32).to_numpy(writable=True)
    return labels.search_sorted(wanted).cast(pl.UInt32).to_numpy(writable=True)
