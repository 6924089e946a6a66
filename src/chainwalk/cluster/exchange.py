"""Rounds in which every partition works, and then sends each other one a parcel.

Dask keeps the history of a result so as to recompute it if a worker dies. Every few rounds the
partitions are saved to shared files, which ends that history, so it never grows beyond a bound.
"""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from dask import delayed

from chainwalk.cluster.graph import Graph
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
        folder = (
            self._scratch / f"round-{self.rounds}"
            if self.rounds % ROUNDS_PER_CHECKPOINT == 0
            else None
        )
        tasks = []
        for number, inbox in enumerate(zip(*self._sent, strict=True)):
            given = self.graph.blocks[number], self.kept[number], list(inbox), own[number], *shared
            path = folder and folder / f"{number}.npz"
            tasks.append(delayed(_take_turn, nout=self._count + 2)(step, path, *given))
        if folder is not None:
            self.graph.cluster.gather([task[0] for task in tasks])
            tasks = [
                delayed(_load, nout=self._count + 2)(folder / f"{number}.npz")
                for number in range(self._count)
            ]
        futures = self.graph.cluster.client.compute([part for task in tasks for part in task])
        turns = [
            futures[first : first + self._count + 2]
            for first in range(0, len(futures), self._count + 2)
        ]
        self.kept, self._sent = [turn[1] for turn in turns], [turn[2:] for turn in turns]
        numbers = np.array(self.graph.cluster.gather([turn[0] for turn in turns]))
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
    return turn


def _load(path: Path) -> list[Any]:
    with np.load(path) as saved:
        return [saved[f"arr_{at}"] for at in range(len(saved))]
