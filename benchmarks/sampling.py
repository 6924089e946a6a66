"""node2vec beside PecanPy, and Metropolis beside emcee, our warm-up and checks included."""

from contextlib import suppress
from functools import partial

import numba
import numpy as np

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

WALKERS, STEPS, DIM = 32, 20_000, 2


def jobs(settings):
    def undirected():
        matrix = graphs.expander(settings.states, 5)
        return ((matrix + matrix.T) > 0).astype(float).tocsr()

    yield partial(node2vec, settings, "expander", undirected, 0.5, 2)
    yield partial(node2vec, settings, "New York roads", graphs.roads, 1, 0.5)
    yield partial(metropolis, "vectorised", lambda x: -0.5 * (x * x).sum(axis=1), True, 4)
    yield partial(
        metropolis, "compiled", numba.njit(lambda x: -0.5 * (x[0] ** 2 + x[1] ** 2)), False, None
    )


def node2vec(settings, name, load, p, q):
    matrix, walkers = load(), settings.states // 5
    seconds, walks = time_ours(lambda c: cw.walk(c, 80, walkers=walkers, p=p, q=q, rng=0), matrix)
    row = Row(
        f"node2vec, {name}, p = {p}, q = {q} ({seconds / walkers / 80 * 1e9:.0f} ns a step)",
        seconds,
        5,
        "PecanPy",
    )
    with suppress(Missing):
        row.peers["PecanPy"], paths = run_elsewhere(
            settings.pecanpy, "pecanpy_walks", matrix, steps=80, walkers=walkers, p=p, q=q
        )
        ours, theirs = (np.mean(each[:, 2:] == each[:, :-2]) for each in (walks.indices, paths))
        require_agreement("PecanPy's share of steps back", abs(ours - theirs), 0.003)
    return row


def metropolis(name, log_density, vectorized, must):
    start = np.random.default_rng(0).normal(size=(WALKERS, DIM))
    sample = partial(
        cw.metropolis, log_density, start, STEPS, walkers=WALKERS, vectorized=vectorized
    )
    seconds, run = best_time(lambda _: sample(rng=0), slow=60)
    row = Row(
        f"Metropolis, {name} density ({seconds / WALKERS / STEPS * 1e9:.0f} ns a draw)",
        seconds,
        must,
        "emcee",
    )
    with suppress(Missing):
        emcee = peer("emcee")

        def theirs(_):
            move = emcee.moves.GaussianMove(2.38**2 / DIM)
            sampler = emcee.EnsembleSampler(
                WALKERS, DIM, lambda x: -0.5 * (x * x).sum(axis=1), moves=move, vectorize=True
            )
            sampler.run_mcmc(start, STEPS)
            return sampler.get_chain()

        row.peers["emcee"], draws = best_time(theirs)
        require_agreement("emcee's variance", abs(draws.var() - run.samples.var()), 0.05)
    return row
