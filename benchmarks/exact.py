"""Stationary distributions and hitting times beside deeptime, QuantEcon and SuperLU."""

import subprocess
import sys
from contextlib import suppress
from functools import partial

import numpy as np
import scipy.sparse
import scipy.sparse.linalg

import chainwalk as cw
from benchmarks import graphs
from benchmarks.harness import (
    Missing,
    Row,
    best_time,
    peer,
    require_agreement,
    run_elsewhere,
    time_ours,
)
from benchmarks.shapes import grid

PATIENCE = 45


def jobs(settings):
    yield from (crawl_stationary, dense_stationary, crawl_long_run)
    yield partial(hitting_times, "New York roads", graphs.roads, 4)
    yield partial(hitting_times, "a weighted grid", partial(grid, settings.states // 4), None)
    yield partial(on_expander, settings, "Stationary", cw.stationary)
    yield partial(on_expander, settings, "Hitting times", partial(cw.hitting_time, targets=0))


def crawl_stationary():
    core = cw.largest_class(graphs.cnr())
    seconds, ours = time_ours(cw.stationary, core.weights)
    row = Row("Stationary, largest class of cnr-2000", seconds, 30, "deeptime")
    require_agreement("one step", abs(ours.values @ core.matrix / ours.values - 1).max(), 1e-11)
    with suppress(Missing):
        peer("deeptime")
        try:
            row.peers["deeptime"], theirs = run_elsewhere(
                sys.executable, "deeptime_stationary", core.matrix, timeout=PATIENCE
            )
            require_agreement("deeptime", abs(ours.values - theirs).sum(), 1e-6)
        except subprocess.TimeoutExpired:
            row.peers["deeptime"], row.remark = PATIENCE, "stopped then, with no answer"
    return row


def dense_stationary():
    matrix = np.random.default_rng(0).dirichlet(np.ones(2000), 2000)
    seconds, ours = best_time(lambda _: cw.stationary(matrix), slow=60)
    row = Row("Stationary, dense, 2,000 states", seconds, 5, "QuantEcon")
    with suppress(Missing):
        row.peers["QuantEcon"], theirs = best_time(
            lambda _: peer("quantecon").gth_solve(matrix), slow=15
        )
        require_agreement("QuantEcon", abs(ours.values / theirs - 1).max(), 1e-11)
    return row


def hitting_times(name, load, must):
    weights = load()
    seconds, ours = time_ours(lambda chain: cw.hitting_time(chain, 0), weights)
    row = Row(f"Hitting times, {name}", seconds, must, "deeptime")
    matrix = scipy.sparse.csr_matrix(cw.Chain.from_adjacency(weights).matrix.copy())
    system = (scipy.sparse.eye(matrix.shape[0]) - matrix)[1:, 1:].tocsc()
    solve = partial(scipy.sparse.linalg.spsolve, system, np.ones(system.shape[0]))
    row.peers["spsolve"], theirs = best_time(lambda _: solve())
    require_agreement("spsolve", abs(ours.values[1:] / theirs - 1).max(), 1e-7)
    with suppress(Missing):
        analysis = peer("deeptime.markov.tools.analysis")
        row.peers["deeptime"], theirs = best_time(lambda _: analysis.mfpt(matrix, 0))
        require_agreement("deeptime", abs(ours.values[1:] / theirs[1:] - 1).max(), 1e-7)
    return row


def crawl_long_run():
    return Row("Long run, all of cnr-2000", time_ours(cw.long_run, graphs.cnr())[0], None)


def on_expander(settings, name, job):
    seconds, result = time_ours(job, graphs.expander(settings.states))
    return Row(f"{name}, expander", seconds, None, remark=f"proven error {result.error_bound:.0e}")
