"""Each partition writes its own scores, and only its best few reach the client."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any

import polars as pl

from chainwalk.cluster.exchange import Exchange
from chainwalk.core.errors import InputError
from chainwalk.core.results import largest_first
from chainwalk.core.states import State
from chainwalk.core.text_tables import aligned
from chainwalk.core.wording import counted
from chainwalk.io.atomic import replacing


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """`table` has the top states and their `score`; an estimate adds `stderr`, `low` and `high`.

    `bytes_moved` is what crossed between partitions over all the `rounds`.
    """

    table: pl.DataFrame
    n_states: int
    n_arcs: int
    method: str
    error_bound: float | None
    partitions: int
    rounds: int
    bytes_moved: int
    notes: list[str]

    def top(self, k: int | None = None) -> list[tuple[State, float]]:
        """(label, score) pairs, largest first."""
        if k is not None and len(self.table) < min(k, self.n_states):
            raise InputError(f"only the top {len(self.table):,} were fetched; rank with top={k}")
        return list(self.table.select("state", "score")[:k].rows())

    def __repr__(self) -> str:
        title = f"Ranking: {counted(self.n_states, 'state')}, by {self.method}"
        return "\n".join([title, *aligned(self.table.head(10).to_dict(as_series=False))])


def collect(
    exchange: Exchange,
    columns: Sequence[Any],
    folder: Path | None,
    top: int,
    method: str,
    error_bound: float | None,
) -> Ranking:
    """`columns` has a future for each partition's scores, by name."""
    graph = exchange.graph
    paths = (folder and folder / f"ranks-{at:05}.parquet" for at in range(len(columns)))
    tasks = graph.cluster.map(_finish, graph.labels, columns, paths, repeat(top))
    leaders = pl.concat(graph.cluster.gather(tasks)).sort(
        "score", descending=True, maintain_order=True
    )
    sizes = sum(graph.sizes), graph.n_arcs
    work = len(graph.blocks), exchange.rounds, exchange.bytes_moved
    return Ranking(leaders.head(top), *sizes, method, error_bound, *work, graph.notes)


def _finish(
    labels: pl.Series, columns: dict[str, Any], path: Path | None, top: int
) -> pl.DataFrame:
    table = pl.DataFrame(
        {"state": labels.cast(pl.Int64) if labels.dtype.is_integer() else labels, **columns}
    )
    if path is not None:
        table.write_parquet(contents := io.BytesIO())
        with replacing(path) as stream:
            stream.write(contents.getbuffer())
    # A selection of text would carry the whole column's buffer to the client.
    return pl.DataFrame(
        table[largest_first(columns["score"], top)].rows(), table.schema, orient="row"
    )
