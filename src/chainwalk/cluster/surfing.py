"""PageRank by walking, across partitions.

Walkers run in their partition until they end or step out of it. What moves is how many stepped
onto each state. The 16 independent replicas of the single machine's surfer travel together.
"""

from itertools import repeat
from typing import Any

import numpy as np

from chainwalk.cluster.blocks import Block
from chainwalk.cluster.exchange import Turn
from chainwalk.cluster.job import Folder, job
from chainwalk.cluster.results import Ranking, collect
from chainwalk.cluster.solving import checked_damping
from chainwalk.core.arrays import Floats
from chainwalk.core.checks import whole_number
from chainwalk.core.distributions import Distribution
from chainwalk.core.states import States
from chainwalk.core.streams import Seed, as_generator, draw_key
from chainwalk.core.threads import Crew
from chainwalk.ranking.surfer import StoredSurfer, default_walks, replica_sizes
from chainwalk.walks.replicas import REPLICAS, combine_replicas


def pagerank_by_walking(
    edges: Any,
    *,
    cluster: Any = "local",
    damping: float = 0.85,
    teleport: Distribution = None,
    walks: int | None = None,
    rng: Seed = None,
    top: int = 20,
    output: Folder = None,
    progress: bool = False,
    **options: Any,
) -> Ranking:
    """Estimate PageRank with 95% intervals. The arguments are those of `pagerank` and the surfer.

    One seed gives one result for one number of `partitions`.
    """
    damping, generator, top = checked_damping(damping), as_generator(rng), whole_number("top", top)
    with (
        job(edges, cluster, output, **options) as (exchange, folder),
        Crew(1, progress=progress, title="Surfing", unit="rounds") as crew,
    ):
        sizes = np.array(
            replica_sizes(default_walks(sum(exchange.graph.sizes)) if walks is None else walks)
        )
        jumps, totals = exchange.graph.jumps(teleport)
        # As on one machine, each replica's starts are spread evenly over the whole distribution.
        before = np.append(0, totals.cumsum()) / totals.cumsum()[-1]
        marks = before[:, None] * sizes + generator.random(REPLICAS)
        starts = [[jump, marks[at], marks[at + 1]] for at, jump in enumerate(jumps)]
        while exchange.run(_walk, starts, damping, int(draw_key(generator))).any():
            crew.report(1)
        exchange.run(_step_exactly, jumps, damping, sizes)
        masses = exchange.run(_add_up, jumps).sum(axis=0)
        columns = exchange.graph.cluster.map(
            _scores, exchange.kept, repeat(masses), repeat(sizes.sum())
        )
        return collect(exchange, columns, folder, top, "random surfing on a cluster", None)


def _walk(
    block: Block, visits: Any, parcels: list[Any], start: Any, damping: float, seed: int
) -> Turn:
    """A parcel has a column for each (replica, state, number of walkers). Gives how many left."""
    n_own, generator = len(block.degrees), np.random.default_rng([seed, block.number])
    surfer = StoredSurfer(block.chain(), damping, np.zeros(block.cuts[-1]))
    is_first = visits is None
    visits = np.zeros((REPLICAS, n_own), np.float32) if is_first else visits.copy()
    arrivals = None if is_first else _arrivals(block, parcels)
    leaving = [np.empty((3, 0), np.int64)]
    for number in range(REPLICAS):
        if arrivals is None:
            places = np.arange(n_own)
            walkers = _launch(start[0], start[1][number], start[2][number])
        else:
            places, walkers = arrivals[1:, arrivals[0] == number]
        if walkers.any():
            counts = surfer.count_visits(places + block.own.start, walkers, draw_key(generator))
            visits = _added(visits, number, counts[block.own])
            counts[block.own] = 0
            reached = np.flatnonzero(counts)
            leaving.append(
                np.array([np.full(len(reached), number), reached, counts[reached]], np.int64)
            )
    gone = np.concatenate(leaving, axis=1)
    owner = block.cuts.searchsorted(gone[1], "right") - 1
    gone[1] -= block.cuts[owner]
    gone = gone.astype(np.min_scalar_type(gone.max(initial=0)))[:, np.argsort(owner, kind="stable")]
    ends = np.bincount(owner, minlength=len(parcels)).cumsum()
    return [gone.shape[1]], visits, [part.copy() for part in np.split(gone, ends[:-1], axis=1)]


def _added(visits: Any, number: int, counts: Floats) -> Any:
    """Single floats hold whole numbers below 2²⁴, and take half the memory."""
    totals = visits[number] + counts
    visits = visits.astype(float, copy=False) if totals.max() >= 2**24 else visits
    visits[number] = totals
    return visits


def _launch(jump: Floats, first: float, last: float) -> Any:
    """How many of the whole numbers between two marks fall on each state."""
    shares = np.append(0, jump.cumsum())
    marks = np.minimum(first + (last - first) * shares / (shares[-1] or 1), last)
    marks[shares == shares[-1]] = last if shares[-1] else first
    return np.diff(np.floor(marks)).astype(np.int64)


def _arrivals(block: Block, parcels: list[Any]) -> Any:
    columns = [
        np.array([replicas, slots[places], walkers], np.int64)
        for slots, (replicas, places, walkers) in zip(block.slots, parcels, strict=True)
    ]
    return np.concatenate(columns, axis=1)


def _step_exactly(
    block: Block, visits: Any, _: Any, jump: Floats, damping: float, sizes: Any
) -> Turn:
    """A column for each replica, and a last one for the largest effect of one visit."""
    surfer = StoredSurfer(block.chain(), damping, block.widened(jump))
    sent = np.empty((block.cuts[-1], REPLICAS + 1), np.float32)
    for number, size in enumerate(sizes):
        sent[:, number] = surfer.step_exactly(block.widened(visits[number].astype(float)), size)
    sent[:, -1] = surfer.largest_effect()
    return [], np.empty(0), block.parcels(sent)


def _add_up(block: Block, kept: Any, parcels: list[Any], jump: Floats) -> Turn:
    total = block.receive(parcels)
    total[:, -1] = block.receive([parcel[:, -1] for parcel in parcels], np.maximum)
    return total[:, :-1].sum(axis=0, dtype=float), total, [np.empty(0)] * len(parcels)


def _scores(totals: Any, masses: Floats, walks: int) -> dict[str, Floats]:
    replicas = (totals[:, number].astype(float) for number in range(REPLICAS))
    estimate = combine_replicas(
        States.numbered(len(totals)), replicas, totals[:, -1] / float(walks), masses=masses
    )
    low, high = estimate.interval()
    return {"score": estimate.values, "stderr": estimate.stderr, "low": low, "high": high}
