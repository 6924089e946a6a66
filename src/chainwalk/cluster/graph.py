"""Number and partition a graph on the workers. The client sees only a sample of its labels."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from chainwalk.cluster import blocks
from chainwalk.cluster.agreement import Reading, agreed_notes
from chainwalk.cluster.connection import Cluster
from chainwalk.cluster.pieces import (
    Edges,
    as_part,
    cut,
    read_frame,
    read_piece,
)
from chainwalk.cluster.plan import Plan
from chainwalk.core.arrays import Floats
from chainwalk.core.checks import whole_number
from chainwalk.core.distributions import Distribution
from chainwalk.core.errors import InputError
from chainwalk.core.implicit import seeds_of
from chainwalk.core.states import State, plain
from chainwalk.core.wording import listed
from chainwalk.io.parsed import Options

MOST_PARTITIONS = 2_000
_RESERVED = 450e6  # What a worker takes before it holds anything.
_PEAK_BYTES_PER_EDGE = 130
_MOST_EDGES_PER_PARTITION = 50_000_000
_SAMPLED = 500


class _Survey(NamedTuple):
    n_edges: int
    label_bytes: float
    sample: pl.Series
    reading: Reading


@dataclass
class Graph:
    """Futures for each partition's block and labels. Dask rebuilds one that is lost."""

    cluster: Cluster
    blocks: list[Any]
    labels: list[Any]
    sizes: list[int]
    n_arcs: int
    notes: list[str]

    @property
    def states(self) -> "Graph":
        """Like a chain's, so far as to answer ``label in graph.states``."""
        return self

    def __contains__(self, label: State) -> bool:
        found = self.cluster.map(_look_up, self.labels, repeat({label: 0}))
        return any(self.cluster.gather(self.cluster.map(getitem, found, repeat(1))))

    def jumps(self, teleport: Distribution) -> tuple[list[Any], Floats]:
        """A future for each partition's part of the teleport distribution, and their totals."""
        if callable(teleport):  # The command line needs the labels to read its option.
            teleport = teleport(self)
        if teleport is None:
            parts = self.cluster.map(np.full, self.sizes, repeat(1 / sum(self.sizes)))
            return parts, np.divide(self.sizes, sum(self.sizes))
        seeds = seeds_of(teleport, "teleport")
        shares = np.divide(seeds.weights, max(seeds.weights))
        names = map(plain, seeds.targets)
        wanted = dict(zip(names, (shares / math.fsum(shares)).tolist(), strict=True))
        found = self.cluster.map(_look_up, self.labels, repeat(wanted))
        parts = self.cluster.map(getitem, found, repeat(0))
        known = self.cluster.gather(self.cluster.map(getitem, found, repeat(1)))
        if unknown := list(set(wanted).difference(*known)):
            raise InputError(f"teleport: unknown state {listed(unknown)}")
        return parts, np.array([sum(map(wanted.__getitem__, names)) for names in known], float)


def load(edges: Any, cluster: Cluster, options: Options, partitions: int | None) -> Graph:
    """`edges` is a list of files or a Dask data frame.

    The input is read twice: once to choose the ranges, and once to deal the edges to them.
    """
    room = max(cluster.memory_per_task - _RESERVED, 1e8)
    read: Callable[[Any], Edges | None]
    if hasattr(edges, "to_delayed"):
        read = partial(read_frame, options=as_part(options))
        pieces = cluster.client.compute(edges.to_delayed())
    else:
        most = int(min(room / _PEAK_BYTES_PER_EDGE, 2**22))
        cuts = cluster.gather(cluster.map(cut, edges, repeat(options), repeat(most)))
        read, pieces = read_piece, [piece for each in cuts for piece in each]
        if len(pieces) > 1:
            pieces = [replace(piece, options=as_part(piece.options)) for piece in pieces]
    found = cluster.gather(cluster.map(_survey, repeat(read), pieces))
    if not (surveys := [survey for survey in found if survey is not None]):
        raise InputError("the input holds no edges")
    notes = agreed_notes([survey.reading for survey in surveys])
    n_edges = sum(survey.n_edges for survey in surveys)
    if partitions is None:
        cost = _PEAK_BYTES_PER_EDGE + 6 * max(survey.label_bytes for survey in surveys)
        partitions = max(
            cluster.size, math.ceil(n_edges / min(room / cost, _MOST_EDGES_PER_PARTITION))
        )
    if whole_number("partitions", partitions, least=1) > MOST_PARTITIONS:
        raise InputError(
            f"{partitions:,} partitions are over the limit of {MOST_PARTITIONS:,}; "
            "give each worker thread more memory"
        )
    bounds = _bounds(surveys, partitions)
    merges = all(survey.reading.mirrors_merge for survey in surveys)
    held = _shuffle(Plan(cluster.client), read, pieces, bounds, merges)
    sizes, arcs = zip(*cluster.gather(cluster.map(_size, held[::2])), strict=True)
    return Graph(
        cluster,
        held[::2],
        held[1::2],
        list(sizes),
        sum(arcs),
        notes,
    )


def _shuffle(
    plan: Plan, read: Any, pieces: list[Any], bounds: pl.Series, merges: bool
) -> list[Any]:
    """Futures for each partition's block and its labels, in turn."""
    count, held = len(bounds) + 1, []
    dealt = [plan.parts(plan.call(_deal, read, piece, bounds), count) for piece in pieces]
    tables = [plan.call(blocks.join, list(parts), bounds) for parts in zip(*dealt, strict=True)]
    mentioned = [plan.parts(plan.call(blocks.mentions, table, bounds), count) for table in tables]
    for number, inbox in enumerate(zip(*mentioned, strict=True)):
        given = number, tables[number], mentioned[number], list(inbox), merges
        held += plan.parts(plan.call(blocks.build, *given), 2)
    return plan.start(held)


def _deal(read: Callable[[Any], Edges | None], piece: Any, bounds: pl.Series) -> list[Any]:
    return blocks.deal(read(piece), bounds)


def _survey(read: Callable[[Any], Edges | None], piece: Any) -> _Survey | None:
    if (edges := read(piece)) is None:
        return None
    rows = edges.table[
        np.linspace(0, len(edges.table) - 1, min(_SAMPLED, len(edges.table))).astype(int)
    ]
    # Targets count a little, so that a range of dead ends is not all one partition's.
    is_undirected = "directed" in rows.columns
    sample = pl.concat([rows["source"], rows["target"].gather_every(1 if is_undirected else 5)])
    label_bytes = (
        0 if sample.dtype.is_integer() else 16 + float(sample.str.len_bytes().sum()) / len(sample)
    )
    size = len(edges.table) * (1 + is_undirected)
    return _Survey(
        size,
        label_bytes,
        pl.Series(sample.to_list(), dtype=sample.dtype),
        edges.reading,
    )


def _bounds(surveys: list[_Survey], partitions: int) -> pl.Series:
    """The first label of each partition but the first. If any label is text, all are."""
    samples = (
        pl.DataFrame({"label": each.sample, "edges": each.n_edges / len(each.sample)})
        for each in surveys
    )
    sample = pl.concat(samples, how="vertical_relaxed").sort("label")
    totals = sample["edges"].cum_sum().to_numpy()
    chosen = sample["label"].gather(
        totals.searchsorted(totals[-1] * np.arange(1, partitions) / partitions)
    )
    return chosen.filter(chosen > sample["label"][0]).unique().sort()


def _size(block: blocks.Block) -> tuple[int, int]:
    return len(block.degrees), len(block.targets)


def _look_up(labels: pl.Series, wanted: Mapping[Any, float]) -> tuple[Floats, list[Any]]:
    kind = int if labels.dtype.is_integer() else str
    names = [
        name
        for name in wanted
        if type(name) is kind and (type(name) is not int or abs(name) < 2**63)
    ]
    places = labels.cast(pl.Int64 if kind is int else pl.String).is_in(names).arg_true()
    known, jump = labels.gather(places).to_list(), np.zeros(len(labels))
    jump[places.to_numpy()] = [wanted[name] for name in known]
    return jump, known
