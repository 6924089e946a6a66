"""Each route through the solver, on chains large enough to take it."""

import networkx as nx
import numpy as np
import pytest
import scipy.sparse

import chainwalk as cw
from chainwalk.exact.solving.effort import Effort, only

from samples import assert_close, tangle

# So little elimination that a chain which the usual effort solves exactly is left to iteration.
ITERATE = Effort(dense_states=20, extra_arcs=0, work=0, restarts=40)


def copy_of(chain):
    return cw.Chain.from_adjacency(chain.weights)


def linked(parts, links):
    weights = scipy.sparse.block_diag([part.weights for part in parts], format="lil")
    for source, target, weight in links:
        weights[source, target] = weight
    return cw.Chain.from_adjacency(weights)


@pytest.mark.parametrize(
    "chain",
    [
        tangle(1_500, degree=3),
        tangle(300, degree=200),
        cw.as_chain(nx.grid_2d_graph(35, 35)),
        linked(
            [tangle(40, seed=s) for s in range(30)],
            [(40 * s + 1, 40 * s - 3, 1) for s in range(1, 30)],
        ),
    ],
    ids=["sparse", "dense", "grid", "many components"],
)
def test_elimination_matches_lapack_on_well_conditioned_chains(chain):
    matrix, n = chain.matrix.toarray(), chain.n_states
    times = np.linalg.solve((np.eye(n) - matrix)[1:, 1:], np.ones(n - 1))
    assert_close(cw.hitting_time(chain, chain.states[:1]).values[1:], times, rtol=1e-9)
    shares = cw.stationary(chain).values
    assert_close(shares @ matrix, shares)


def test_a_dense_core_whose_products_underflow():
    energy = np.random.default_rng(0).uniform(0, 600, 150)
    rates = np.exp(-np.maximum(energy - energy[:, None], 0))
    boltzmann = np.exp(energy.min() - energy)
    # A circulation that carries equal flux on each arc leaves the distribution alone.
    ring = np.arange(150)
    rates[ring, np.roll(ring, 1)] += boltzmann.min() / boltzmann
    rates[ring, ring] += 200 - rates.sum(axis=1)
    result = cw.stationary(cw.Chain.from_adjacency(rates))
    assert result.method == "elimination"
    assert_close(result, boltzmann / boltzmann.sum())


@pytest.mark.parametrize("tol", [1e-3, 1e-10])
def test_the_bounds_of_iteration_hold(tol):
    links = [(5, 607, 1e-4), (611, 9, 1e-3), (1205, 3, 1), (1300, 1800, 0.1)]
    chain = linked([tangle(600, seed=seed) for seed in range(3)] + [tangle(1)], links)
    core = cw.largest_class(chain)
    questions = [
        (core, cw.stationary, lambda error, _: error.sum()),
        (
            core,
            lambda c, **o: cw.hitting_time(c, 0, **o),
            lambda e, exact: (e[1:] / exact[1:]).max(),
        ),
        (chain, lambda c, **o: cw.hitting_probability(c, 1800, **o), lambda error, _: error.max()),
        (chain, lambda c, **o: cw.long_run(c, 1200, **o), lambda error, _: error.sum()),
    ]
    for subject, ask, measure in questions:
        exact = ask(copy_of(subject)).values
        with only(ITERATE):
            found = ask(copy_of(subject), tol=tol)
        assert measure(abs(found.values - exact), exact) <= found.error_bound <= tol
        assert found.method == "elimination and iteration"


def test_what_iteration_cannot_prove_is_eliminated_or_refused():
    chain = linked([tangle(400), tangle(400, seed=1)], [(5, 407, 1e-40), (411, 9, 3e-40)])
    with only(ITERATE), pytest.raises(cw.ConvergenceError, match="too tangled"):
        cw.stationary(copy_of(chain))
    with only(ITERATE, ITERATE._replace(dense_states=800)):
        assert_close(cw.stationary(copy_of(chain)), cw.stationary(chain))


def test_an_expander_is_left_to_iteration_by_default():
    chain = tangle(120_000, degree=12)
    shares = cw.stationary(chain)
    assert 0 < shares.error_bound <= 1e-10
    assert abs(shares.values @ chain.matrix - shares.values).sum() <= 2 * shares.error_bound


def test_a_hub_of_a_million_arcs_does_not_loosen_the_bound():
    leaves = np.arange(1, 1_000_001)
    assert (
        0
        < cw.pagerank(cw.Chain.from_edges(np.c_[0 * leaves, leaves]), damping=1 - 1e-9).error_bound
        < 1e-13
    )
