"""Fitting beside deeptime, and hidden Markov models beside hmmlearn's faster, scaling method.

Both sides start from the same categorical observations, and get a new model each time.
"""

from contextlib import suppress
from functools import partial

import networkx as nx
import numpy as np

import chainwalk as cw
from benchmarks import graphs
from benchmarks.harness import Missing, Row, best_time, peer, require_agreement, time_ours

SYMBOLS = 16


def jobs(settings):
    for n_states in (10, 100_000):
        yield partial(counting, n_states, 10 * settings.states)
    rng = np.random.default_rng(0)
    for n_states, times in ((4, 1_000_000), (64, 20_000)):
        yield partial(
            hidden, f"{n_states} dense states", rng.random((n_states, n_states)), times, "smooth", 2
        )
    grid = cw.lazy(nx.grid_2d_graph(30, 30)).matrix
    for method in ("smooth", "viterbi"):
        yield partial(hidden, "900-state grid", grid, 300, method, 30)


def counting(n_states, steps):
    path = cw.walk(cw.Chain.from_adjacency(graphs.expander(n_states)), steps, rng=0).indices[0]
    seconds, fitted = best_time(lambda _: cw.fit(path), slow=60)
    row = Row(f"Fit {steps / 1e6:g}M transitions, {n_states:,} states", seconds, 2, "deeptime")
    with suppress(Missing):
        count = peer("deeptime.markov.tools.estimation").count_matrix
        row.peers["deeptime"], theirs = best_time(lambda _: count(path, 1))
        seen = np.asarray(fitted.chain.states)
        require_agreement("deeptime", abs(theirs.tocsr()[seen][:, seen] - fitted.counts).sum(), 0)
    return row


def hidden(name, weights, times, method, must):
    chain = cw.Chain.from_adjacency(weights)
    table = np.random.default_rng(1).dirichlet(np.ones(SYMBOLS), chain.n_states)
    seen = cw.hmm.Model(chain, cw.hmm.Categorical(table)).simulate(times, rng=0)[1]
    seconds, ours = time_ours(
        lambda chain: getattr(cw.hmm.Model(chain, cw.hmm.Categorical(table)), method)(seen), weights
    )
    row = Row(f"HMM {method}, {name}, {times:,} times", seconds, must, "hmmlearn")
    with suppress(Missing):
        model = peer("hmmlearn.hmm").CategoricalHMM(chain.n_states, implementation="scaling")
        model.startprob_ = np.full(chain.n_states, 1 / chain.n_states)
        model.transmat_, model.emissionprob_ = chain.matrix.toarray(), table
        run = model.score_samples if method == "smooth" else model.decode
        row.peers["hmmlearn"], (score, theirs) = best_time(lambda _: run(seen[:, None]))
        if method == "smooth":
            require_agreement("hmmlearn", abs(theirs - ours.probabilities).max(), 1e-9)
        else:
            require_agreement("hmmlearn", abs(score / ours.log_probability - 1), 1e-12)
    return row
