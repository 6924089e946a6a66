"""Timing, and the rows of the report."""

import importlib
import json
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import chainwalk as cw
from benchmarks.graphs import Missing

REPEATS = 5
SECONDS_PER_TIMING = 3


@dataclass
class Row:
    """One job. `must` is the ratio aimed at, against the peer `against` or else the fastest."""

    job: str
    ours: float
    must: float | None
    against: str | None = None
    peers: dict[str, float] = field(default_factory=dict)
    remark: str = ""

    def __str__(self):
        peers = ", ".join(
            f"{name} {seconds:.3g} s ({seconds / self.ours:.1f}×)"
            for name, seconds in sorted(self.peers.items(), key=lambda peer: peer[1])
        )
        rival = (
            self.peers.get(self.against) if self.against else min(self.peers.values(), default=0)
        )
        target = ""
        if self.must and rival:
            verdict = "met" if rival / self.ours >= self.must else "**missed**"
            target = f"{self.must:g}× {self.against or 'the best'}: {verdict}"
        peers = "; ".join(filter(None, [peers, self.remark]))
        return f"| {self.job} | {self.ours:.3g} s | {peers} | {target} |"


def best_time(job, prepare=lambda: None, slow=SECONDS_PER_TIMING):
    """The least of up to five timings of ``job(prepare())``, and its result.

    The first run, which may compile, counts only for a job so slow that it is run once.
    """
    times = []
    while len(times) <= REPEATS:
        argument = prepare()
        started = time.perf_counter()
        result = job(argument)
        times.append(time.perf_counter() - started)
        if sum(times[1:]) > SECONDS_PER_TIMING or times[0] > slow:
            break
    return min(times[1:] or times), result


def time_ours(job, matrix):
    """Each run gets a new chain, so that the transposes and tables it builds are counted."""
    return best_time(job, lambda: cw.Chain.from_adjacency(matrix), slow=60)


def peer(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        raise Missing(name) from None


def run_elsewhere(python, job, matrix, timeout=None, **settings):
    """The time and result of a job of `elsewhere.py`, run by another interpreter."""
    if python is None:
        raise Missing(job)
    with tempfile.TemporaryDirectory() as folder:
        graph, answer = Path(folder, "graph.npz"), Path(folder, "answer.npz")
        np.savez(graph, indptr=matrix.indptr, indices=matrix.indices, data=matrix.data)
        script = Path(__file__).with_name("elsewhere.py")
        command = [python, script, job, graph, answer, json.dumps(settings)]
        subprocess.run(command, check=True, timeout=timeout)
        with np.load(answer) as saved:
            return float(saved["seconds"]), saved["result"]


def require_agreement(name, difference, allowed):
    if not difference <= allowed:
        raise SystemExit(f"{name} differs from chainwalk by {difference:.2g}, over {allowed:.2g}")
