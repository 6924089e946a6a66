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


def lattice(*sides, periodic=False, one_way=False):
    graph = nx.DiGraph(nx.grid_graph(sides, periodic))
    if one_way:
        graph.remove_edges_from([(a, b) for a, b in graph.edges if (b[0] - a[0]) % sides[0] > 1])
    weights = nx.to_scipy_sparse_array(graph, dtype=float)
    weights.data = np.random.default_rng(0).lognormal(size=weights.nnz)
    return cw.Chain.from_adjacency(weights)


@pytest.mark.parametrize(
    "chain",
    [
        tangle(1_500, degree=3),
        tangle(300, degree=200),
        lattice(50, 50),
        lattice(14, 14, 14),
        lattice(50, 50, periodic=True, one_way=True),
        linked(
            [tangle(40, seed=s) for s in range(30)],
            [(40 * s + 1, 40 * s - 3, 1) for s in range(1, 30)],
        ),
    ],
    ids=["sparse", "dense", "grid", "cube", "one-way torus", "many components"],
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


@pytest.mark.parametrize("depth", [1, 600])
def test_a_mesh_with_a_deep_well_and_a_circulation(depth):
    side = 120
    cells = np.arange(side**2).reshape(side, side)
    rates = scipy.sparse.coo_array(
        nx.to_scipy_sparse_array(nx.grid_2d_graph(side, side), dtype=float)
    )
    energy = depth * (np.cos(cells // side / 9) + 1).ravel() / 2
    rates.data = np.exp(-np.maximum(energy[rates.col] - energy[rates.row], 0))
    # Each row of the lattice has one energy, so a current around it changes nothing.
    rates += scipy.sparse.coo_array(
        (np.ones(side**2), (cells.ravel(), np.roll(cells, 1, 1).ravel()))
    )
    chain = cw.Chain.from_adjacency(rates + scipy.sparse.diags_array(6 - rates.sum(axis=1)))
    # This much effort is too little for rounds alone.
    with only(Effort(dense_states=2_000, extra_arcs=5e5, work=0, restarts=0)):
        result = cw.stationary(chain)
    assert_close(result, np.exp(-energy) / np.exp(-energy).sum())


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
