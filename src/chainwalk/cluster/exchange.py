"""Rounds in which every partition works, and then sends each other one a parcel.

Dask keeps the history of a result so as to recompute it if a worker dies. Every few rounds the
partitions are saved to shared files, which ends that history, so it never grows beyond a bound.
"""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from chainwalk.cluster.graph import Graph
from chainwalk.cluster.plan import Plan
from chainwalk.core.errors import InputError
from chainwalk.io.atomic import replacing

# A few numbers for the client, what the partition keeps, and a parcel for each partition.
Turn = tuple[Any, Any, list[Any]]

ROUNDS_PER_CHECKPOINT = 8


class Exchange:
    """`kept` has a future for what each partition kept at the latest round."""

    def __init__(self, graph: Graph, scratch: Path) -> None:
        self.graph, self._scratch, self._count = graph, scratch, len(graph.blocks)
        self.kept: list[Any] = [None] * self._count
        self._sent: list[Sequence[Any]] = [[None] * self._count] * self._count
        self.rounds = self.bytes_moved = 0

    def run(self, step: Callable[..., Turn], own: Sequence[Any], *shared: Any) -> Any:
        """Call ``step(block, kept, parcels, own[p], *shared)``, and give the numbers as rows."""
        self.rounds += 1
        cluster, folder = self.graph.cluster, self._scratch / f"round-{self.rounds}"
        is_saved, width = self.rounds % ROUNDS_PER_CHECKPOINT == 0, self._count + 2
        paths = [folder / f"{number}.npz" if is_saved else None for number in range(self._count)]
        plan, turns = Plan(cluster.client), []
        for number, inbox in enumerate(zip(*self._sent, strict=True)):
            given = self.graph.blocks[number], self.kept[number], list(inbox), own[number], *shared
            turns.append(plan.call(_take_turn, step, paths[number], *given))
        if is_saved:
            cluster.gather(plan.start(turns))
            plan = Plan(cluster.client)
            turns = [plan.call(_load, path) for path in paths]
        futures = plan.start([part for turn in turns for part in plan.parts(turn, width)])
        self.kept = futures[1::width]
        self._sent = [futures[at + 2 : at + width] for at in range(0, len(futures), width)]
        numbers = np.array(cluster.gather(futures[::width]))
        self.bytes_moved += int(numbers[:, -1].sum())
        # The checkpoint before this one may still be behind a result that the caller holds.
        shutil.rmtree(
            self._scratch / f"round-{self.rounds - 2 * ROUNDS_PER_CHECKPOINT}", ignore_errors=True
        )
        return numbers[:, :-1]


def _take_turn(step: Callable[..., Turn], path: Path | None, block: Any, *given: Any) -> list[Any]:
    numbers, kept, parcels = step(block, *given)
    moved = sum(parcel.nbytes for parcel in parcels) - parcels[block.number].nbytes
    turn = [np.append(numbers, moved), kept, *parcels]
    if path is not None:
        try:
            path.parent.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None
        with replacing(path) as stream:
            np.savez(stream, *turn)
    return turn if path is None else []


def _load(path: Path) -> list[Any]:
    with np.load(path) as saved:
        return [saved[f"arr_{at}"] for at in range(len(saved))]
