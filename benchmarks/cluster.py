"""Rank generated Parquet files on a local cluster: ``python -m benchmarks.cluster --help``."""

import argparse
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil

import chainwalk as cw
from benchmarks import graphs
from benchmarks.harness import require_agreement

STATES_PER_FILE = 250_000


def generate(folder, files):
    """Copies of one web-like graph, whose links between sites go to any page at all."""
    arcs = graphs.web(STATES_PER_FILE).tocoo()
    table = pl.DataFrame({"source": arcs.row, "target": arcs.col}).cast(pl.Int64).with_row_index()
    is_far = (pl.col("source") - pl.col("target")).abs() > 20_000
    for copy in range(files):
        anywhere = (pl.col("index").hash(copy) % (files * STATES_PER_FILE)).cast(pl.Int64)
        near = pl.col("source", "target") + copy * STATES_PER_FILE
        table.with_columns(near, is_far=is_far).select(
            "source", target=pl.when("is_far").then(anywhere).otherwise("target")
        ).write_parquet(folder / f"{copy:04}.parquet")


def watch(peaks, done):
    while not done.wait(0.1):
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=44, help="of about 2.3M edges each")
    parser.add_argument("--memory", default="700MB", help="for each of two workers")
    parser.add_argument("--walk", action="store_true", help="by walking too")
    parser.add_argument("--alone", action="store_true", help="also in one process, and compare")
    settings = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name, "edges")).mkdir()
        generate(folder, settings.files)
        for rank in [cw.cluster.pagerank_by_walking] * settings.walk + [cw.cluster.pagerank]:
            peaks, done, began = {}, threading.Event(), time.perf_counter()
            threading.Thread(target=watch, args=[peaks, done], daemon=True).start()
            with cw.cluster.connect(workers=2, memory_limit=settings.memory) as cluster:
                found = rank(folder, cluster=cluster, output=Path(name, "ranks"))
            done.set()
            print(
                f"{found.method}: {found.n_states:,} states, {found.n_arcs:,} arcs, "
                f"{found.partitions} partitions, {found.rounds} rounds, bound {found.error_bound}; "
                f"{time.perf_counter() - began:.1f} s, "
                f"worker's peak {max(peaks.values()) / 1e6:.0f} MB, "
                f"{found.bytes_moved / found.rounds / 1e6:.1f} MB a round, "
                f"{sum(peak > 1e8 for peak in peaks.values())} worker processes",
                flush=True,
            )
        if settings.alone:
            began = time.perf_counter()
            ranks = cw.pagerank(cw.Chain.from_edges(pl.read_parquet(folder)))
            seconds = time.perf_counter() - began
            error = abs(
                pl.read_parquet(Path(name, "ranks"))["score"].to_numpy() - ranks.values
            ).sum()
            require_agreement("one process", error, found.error_bound + ranks.error_bound)
            print(f"one process: {seconds:.1f} s; the answers differ by {error:.1e}")


if __name__ == "__main__":
    main()
