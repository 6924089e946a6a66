"""Exact PageRank across partitions.

A round is one step of the single machine's refinement. The parcels complete the residual, which
proves a bound; each partition then corrects its ranks by solving with its own arcs alone.
"""

import math
from itertools import repeat
from typing import Any

import numpy as np

from chainwalk.cluster.blocks import Block
from chainwalk.cluster.exchange import Turn
from chainwalk.cluster.job import Folder, job
from chainwalk.cluster.results import Ranking, collect
from chainwalk.core.arrays import EPSILON, Floats
from chainwalk.core.checks import fraction, whole_number
from chainwalk.core.distributions import Distribution
from chainwalk.core.errors import ConvergenceError, InputError
from chainwalk.core.threads import Crew
from chainwalk.ranking.certificate import error_bound, exact_sum, pushed
from chainwalk.ranking.solver import solve

MOST_DAMPING = 0.999
_LOCAL_ACCURACY = 0.02


def pagerank(
    edges: Any,
    *,
    cluster: Any = "local",
    damping: float = 0.85,
    teleport: Distribution = None,
    tol: float = 1e-10,
    top: int = 20,
    output: Folder = None,
    progress: bool = False,
    **options: Any,
) -> Ranking:
    """PageRank with a proven L1 bound, of a graph that no one process holds.

    Parameters
    ----------
    edges
        Parquet or delimited files, by path, pattern or folder; or a Dask data frame.
    cluster
        "local", a scheduler's address, a `Cluster` or a Dask client.
    damping, teleport, tol
        As on one machine. The damping may be at most 0.999.
    top, output
        How many states to return, and a folder to get all of them as Parquet.
    scratch
        A folder that all machines share, for checkpoints; by default beside `output`.
    partitions
        By default as few as the workers' memory allows, and one for each thread.
    directed, weight, source, target, header, separator, format
        As for `read`.
    """
    damping = checked_damping(damping)
    tol = fraction("tol", tol, zero=False)
    top = whole_number("top", top)
    with (
        job(edges, cluster, output, **options) as (exchange, folder),
        Crew(1, progress=progress, title="Ranking", unit="rounds") as crew,
    ):
        # Beyond one machine's rounding: one addition for each parcel, and the global sums.
        rounding = (len(exchange.kept) + 4) * EPSILON
        if 2 * error_bound(np.array([rounding]), damping) > tol:
            raise InputError(
                f"at this damping, rounding hides an error as small as {tol:g}; raise tol"
            )
        jumps, _ = exchange.graph.jumps(teleport)
        teleporting, mass, bound = 1.0, 0.0, math.inf
        for _ in range(
            20 + math.ceil(4 * math.log(tol * (1 - damping)) / math.log(max(damping, 0.1)))
        ):
            ranks = exchange.kept
            numbers = exchange.run(_refine, jumps, damping, teleporting)
            residual, new_mass, stranded = map(math.fsum, numbers.T)
            if (
                mass
                and (bound := error_bound(np.array([residual / mass, rounding]), damping)) <= tol
            ):
                columns = exchange.graph.cluster.map(_scores, ranks, repeat(mass))
                return collect(
                    exchange, columns, folder, top, "block iteration on a cluster", bound
                )
            mass, teleporting = new_mass, (1 - damping) * new_mass + damping * stranded
            crew.report(1)
        raise ConvergenceError(f"the error could be proven only down to {bound:.1e}; raise tol")


def checked_damping(damping: float) -> float:
    if (damping := fraction("damping", damping, one=False)) > MOST_DAMPING:
        raise InputError(f"on a cluster the damping may be at most {MOST_DAMPING}")
    return damping


def _refine(
    block: Block,
    ranks: Floats | None,
    parcels: list[Any],
    jump: Floats,
    damping: float,
    teleporting: float,
) -> Turn:
    """Gives the size of the old ranks' residual, and the new ranks' total and dead ends' part."""
    chain, remainder = block.chain(), teleporting * jump
    if ranks is None:
        ranks = np.zeros(len(jump))
    else:
        remainder = remainder + block.receive(parcels) - ranks
    with Crew(1) as crew:
        correction = remainder
        if damping > 1e-100 and remainder.any():
            # The slack falls with the damping, as a residual grows by 1 / (1 − d) in the solution.
            accuracy = _LOCAL_ACCURACY * (1 - damping)
            correction = solve(chain, damping, block.widened(remainder), accuracy, crew)[block.own]
        ranks = np.maximum(ranks + correction, 0)
        received, stranded = pushed(chain, block.widened(ranks), damping, crew)
    return [exact_sum(abs(remainder)), exact_sum(ranks), stranded], ranks, block.parcels(received)


def _scores(ranks: Floats, mass: float) -> dict[str, Floats]:
    return {"score": ranks / mass}
