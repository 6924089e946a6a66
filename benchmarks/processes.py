"""Whole processes: a command beside the networkx script that it replaces, and peak memory."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks import graphs
from benchmarks.harness import Row, best_time

SCRIPT = """
import sys, networkx as nx
ranks = nx.pagerank(nx.read_edgelist(sys.argv[1], create_using=nx.DiGraph))
print(sorted(ranks.items(), key=lambda item: -item[1])[:20])
"""
PEAK = """
import sys, chainwalk as cw
cw.pagerank(cw.read(sys.argv[1]))
print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])
"""


def jobs(settings):
    yield start_up
    yield partial(memory, settings.states)


def save(states, folder):
    arcs, path = graphs.web(states).tocoo(), Path(folder, f"{states}.tsv")
    pl.DataFrame([arcs.row, arcs.col]).write_csv(path, separator="\t", include_header=False)
    return path, arcs.nnz


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True).stdout


def start_up():
    with tempfile.TemporaryDirectory() as folder:
        path, _ = save(1_000, folder)
        seconds, _ = best_time(lambda _: python("-m", "chainwalk", "rank", path), slow=60)
        row = Row("`chainwalk rank`, 1,000 states, whole process", seconds, 0.4)
        row.peers["networkx"], _ = best_time(lambda _: python("-c", SCRIPT, path))
    return row


def memory(states):
    """The peak above that of the same job on a small file."""
    with tempfile.TemporaryDirectory() as folder:
        (small, _), (large, edges) = save(1_000, folder), save(states, folder)
        seconds, peak = best_time(lambda _: int(python("-c", PEAK, large)), slow=60)
        per_edge = 1024 * (peak - int(python("-c", PEAK, small))) / edges
    remark = f"peak {per_edge:.0f} bytes an edge; the target is under 60"
    return Row(
        f"Read and rank {edges / 1e6:.1f}M edges, whole process", seconds, None, remark=remark
    )
