"""A call of each public function that takes a chain, given one whose states are 0 to n − 1."""

import tempfile
from pathlib import Path

import numpy as np

import chainwalk as cw


def written_and_read(chain, suffix):
    with tempfile.TemporaryDirectory() as folder:
        cw.write(chain, path := Path(folder, f"graph.{suffix}"))
        return cw.read(path)


def asked_of(chain):
    offsets, targets = chain.weights.indptr.tolist(), chain.weights.indices.tolist()
    return cw.ImplicitChain(lambda state: targets[offsets[state] : offsets[state + 1]])


def evidence(chain):
    return np.zeros((10, chain.n_states))


EXACT = {
    "classify": lambda c: cw.classify(c).periods,
    "largest_class": cw.largest_class,
    "subchain": lambda c: cw.subchain(c, c.states[::2]),
    "lazy": cw.lazy,
    "fill_dead_ends": cw.fill_dead_ends,
    "stationary": cw.stationary,
    "stationary_distributions": cw.stationary_distributions,
    "long_run": lambda c: cw.long_run(c, 0),
    "limiting": lambda c: cw.limiting(c, 0),
    "propagate": lambda c: cw.propagate(c, 0, 10),
    "history": lambda c: cw.history(c, 0, 10),
    "conditional": lambda c: cw.conditional(c, 3, {0: 0}),
    "hitting_probability": lambda c: cw.hitting_probability(c, c.states[-1]),
    "hitting_time": lambda c: cw.hitting_time(c, c.states[-1]),
    "first_passage": lambda c: cw.first_passage(c, 0, c.states[-1], 10),
    "return_time": cw.return_time,
    "commute_time": lambda c: cw.commute_time(c, 0, c.states[-1]),
    "absorption": lambda c: cw.absorption(c).probabilities,
    "is_reversible": cw.is_reversible,
    "reverse": cw.reverse,
    "is_independent": cw.is_independent,
    "entropy_rate": cw.entropy_rate,
    "autocorrelation": lambda c: cw.autocorrelation(c, np.arange(c.n_states) * 1.0, 10),
    "distance_to_stationary": lambda c: cw.distance_to_stationary(c, 0, 10),
    "pagerank": cw.pagerank,
    "metropolis_chain": lambda c: cw.metropolis_chain(c, np.ones(c.n_states)),
    "hmm.filter": lambda c: cw.hmm.filter(c, evidence(c)),
    "hmm.smooth": lambda c: cw.hmm.smooth(c, evidence(c)),
    "hmm.viterbi": lambda c: cw.hmm.viterbi(c, evidence(c)),
    "log_likelihood": lambda c: cw.log_likelihood(c, [0, 0, 0]),
    "hmm.log_likelihood": lambda c: cw.hmm.log_likelihood(c, evidence(c)),
    "hmm.predict": lambda c: cw.hmm.predict(c, evidence(c)),
    "acceptance_rate": lambda c: cw.acceptance_rate(c, np.ones(c.n_states)),
    "to_networkx": cw.to_networkx,
    "to_igraph": cw.to_igraph,
}
# These need more than linear time by their nature, and are refused beyond a stated size.
DENSE = {
    "n_step": lambda c: cw.n_step(c, 3),
    "kemeny": cw.kemeny,
    "spectral_gap": cw.spectral_gap,
    "mixing_time": cw.mixing_time,
}
OTHERS = {
    "walk": lambda c: cw.walk(c, 10, walkers=c.n_states, rng=0),
    "walk, node2vec": lambda c: cw.walk(c, 10, walkers=c.n_states, p=2, q=0.5, rng=0),
    "estimate_distribution": lambda c: cw.estimate_distribution(c, 0, 10, rng=0),
    "estimate_stationary": lambda c: cw.estimate_stationary(c, steps=100_000, rng=0),
    "pagerank_by_walking": lambda c: cw.pagerank_by_walking(c, rng=0),
    "fit": lambda c: cw.fit(cw.walk(c, 10, walkers=c.n_states, rng=0)).aic,
    "time_average": lambda c: cw.time_average(c, float, steps=100_000, rng=0),
    "walk_varying": lambda c: cw.walk_varying([c] * 10, walkers=c.n_states, rng=0),
    "measure_graph": lambda c: cw.measure_graph(c, 100_000, rng=0),
    "sample_uniform": lambda c: cw.sample_uniform(c, 100, rng=0),
    "hmm.sample_paths": lambda c: cw.hmm.sample_paths(c, evidence(c), rng=0),
    "hmm.particle_filter": lambda c: cw.hmm.particle_filter(c, evidence(c), rng=0),
    "explore": lambda c: cw.explore(asked_of(c), 0).n_states,
    "experiments.convergence": lambda c: cw.experiments.convergence(c, rng=0),
    "experiments.crawl_budget": lambda c: cw.experiments.crawl_budget(c, rng=0),
    "experiments.best_links": lambda c: cw.experiments.best_links(c, 0),
    "experiments.compare": lambda c: cw.experiments.compare(c, "in-degree"),
    "experiments.damping_sweep": cw.experiments.damping_sweep,
    "experiments.what_if": lambda c: cw.experiments.what_if(c, farm=0),
    "experiments.traps": cw.experiments.traps,
    "write and read, CSV": lambda c: written_and_read(c, "csv"),
    "write and read, GraphML": lambda c: written_and_read(c, "graphml"),
    "write and read, .npz": lambda c: written_and_read(c, "npz"),
}
