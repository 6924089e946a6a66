"""How often 95% intervals hold the truth, over many seeds: ``python -m benchmarks.coverage``."""

import warnings
from contextlib import suppress

import networkx as nx
import numpy as np

import chainwalk as cw
from benchmarks import graphs
from benchmarks.__main__ import MANUAL


def covers(estimate, truth):
    low, high = estimate.interval()
    return (low <= truth) & (truth <= high)


def surfer():
    chain = cw.Chain.from_adjacency(graphs.cnr())
    exact = cw.pagerank(chain).values
    runs = [cw.pagerank_by_walking(chain, rng=seed) for seed in range(30)]
    hits = np.array([covers(run, exact) for run in runs])
    error = max(abs(run.values - exact).sum() for run in runs)
    yield f"`pagerank_by_walking`, cnr-2000 (L1 error at most {error:.4f}), all states", hits
    yield "The same, the top 1,000", hits[:, np.argsort(-exact)[:1_000]]


def sizes():
    votes = cw.largest_class(cw.read(graphs.PUBLIC / "wiki-Vote.txt", directed=False))
    votes = cw.Chain.from_adjacency(votes.weights > 0)
    for name, chain in {
        "wiki-Vote": votes,
        "a 40 × 40 torus": nx.grid_2d_graph(40, 40, True),
    }.items():
        chain = cw.as_chain(chain)
        runs = [cw.measure_graph(chain, 200_000, rng=seed) for seed in range(200)]
        truths = {"n_states": chain.n_states, "n_edges": chain.weights.nnz / 2}
        for field, truth in truths.items():
            hits = [covers(getattr(run, field), truth) for run in runs]
            yield (
                f"`measure_graph`, {name}, `{field}` ({truth:,.0f})",
                hits,
            )


def samplers():
    def density(x):
        return -(x[:, 0] ** 2 - 1.8 * x[:, 0] * x[:, 1] + x[:, 1] ** 2) / 0.38

    runs = [cw.metropolis(density, [0, 0], 2_000, vectorized=True, rng=seed) for seed in range(200)]
    yield (
        "`metropolis`, the means of a Gaussian with correlation 0.9",
        [covers(run, 0) for run in runs],
    )
    queue = cw.models.unbounded_population(0.3, 0.5)
    runs = [cw.time_average(queue, float, start=0, steps=30_000, rng=seed) for seed in range(200)]
    yield "`time_average`, the length of an unbounded queue", [covers(run, 1.5) for run in runs]


def crawls():
    if not MANUAL.exists():
        raise graphs.Missing(MANUAL)
    whole = cw.crawl(MANUAL).chain
    for rule, teleport in {"seeds": "/index.html", "discovered": None}.items():
        exact, visits, errors = cw.pagerank(whole, teleport=teleport), [], []
        for seed in range(100):
            found = cw.crawl(MANUAL, strategy="surfer", jump_to=rule, max_pages=300, rng=seed)
            states = found.chain.states
            top = states.positions([page for page, _ in exact.top(20) if page in states])
            visits.append(covers(found.visits, [exact[page] for page in states])[top].mean())
            among = cw.subchain(whole, states)
            truth = among.weights.sum(axis=0)[among.states.positions(states)][top]
            degrees = np.array([found.in_degree.values, found.in_degree.seen])[:, top]
            errors.append(abs(degrees - truth).sum(axis=1) / truth.sum())
        estimated, seen = np.mean(errors, axis=0)
        yield (
            f"The top 20's visits in 300 of the manual's pages, jumping to `{rule}` "
            f"(in-degrees off by {estimated:.0%}, the links seen by {seen:.0%})",
            visits,
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore", cw.MixingWarning)
    print("| Estimate | Seeds | Coverage |\n|---|---|---|")
    for suite in (surfer, sizes, samplers, crawls):
        with suppress(graphs.Missing):
            for name, hits in suite():
                print(f"| {name} | {len(hits)} | {np.mean(hits):.1%} |", flush=True)
