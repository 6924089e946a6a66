from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import chainwalk as cw

import reference
from samples import MANUAL, PUBLIC, graph, needs_public_data, tangle
from strategies import WILD, chains


@pytest.mark.parametrize(
    ("chain", "options", "expected"),
    [
        (graph("0>1 1>0 2>0"), {"damping": 0.9}, "28/57 271/570 1/30"),
        (graph("0>3 0>4 1>0 3>1 3>2"), {}, "1769/7196 367/2056 367/2056 1429/7196 1429/7196"),
        (graph("0>1 1>2 3>0"), {"teleport": 1}, "0 20/37 17/37 0"),
        (graph("0>1:9 0>2 1>0 2>0"), {}, "18/37 781/1850 169/1850"),
        (graph("0>1 0>2 1>0 2>0:0"), {}, "37/94 57/188 57/188"),
        (graph("0>0 0>1 1>2", directed=False), {}, "760/1991 794/1991 437/1991"),
        (graph("0>1 0>1 0>1 0>2 1>0 2>0"), {}, "18/37 533/1480 227/1480"),
    ],
)
def test_small_graphs_with_known_ranks(chain, options, expected):
    exact = np.array([float(Fraction(rank)) for rank in expected.split()])
    assert abs(cw.pagerank(chain, **options).values - exact).sum() <= 1e-10


def test_one_chord_on_a_long_ring_shows():
    ring = cw.Chain.from_edges([(0, 2)] + [(state, (state + 1) % 1000) for state in range(1000)])
    assert 1000 * cw.pagerank(ring).values[:4] == pytest.approx([1, 0.575, 1.06375, 1.0541875])


@given(
    chains() | chains(WILD),
    st.sampled_from([0, 1e-9, 0.5, 0.85, 0.99, 0.9999, 0.9999999, 1 - 1e-15]),
    st.sampled_from([1e-2, 1e-10]),
    st.data(),
)
def test_the_error_bound_holds_against_exact_fractions(chain, damping, tol, data):
    weights = st.lists(st.sampled_from([0.0, 1, 7]), min_size=(n := chain.n_states), max_size=n)
    teleport = np.array(data.draw(weights.filter(any)), float)
    ranks = cw.pagerank(chain, damping=damping, teleport=teleport, tol=tol)
    exact = reference.pagerank(chain, damping, teleport)
    error = sum(abs(Fraction(rank) - value) for rank, value in zip(ranks, exact, strict=True))
    assert error <= (ranks.error_bound or 1e-14) <= tol


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("workers", [1, 3])
def test_a_large_component_matches_igraph_and_is_repeatable(weighted, workers):
    chain = tangle(70_000, weighted=weighted)
    ranks = cw.pagerank(chain, workers=workers).values
    assert abs(ranks - cw.to_igraph(chain).pagerank(weights="weight")).sum() < 1e-9
    assert np.array_equal(ranks, cw.pagerank(chain, workers=workers).values)


def test_a_hub_of_a_million_arcs_does_not_loosen_the_bound():
    n, leaves = 1_000_001, np.arange(1, 1_000_001)
    star = cw.Chain.from_edges(np.c_[0 * leaves, leaves], directed=False)
    ranks = cw.pagerank(star, tol=1e-13)
    assert abs(ranks[0] - (0.85 + 0.15 / n) / 1.85) <= ranks.error_bound <= 1e-13


def test_a_damping_near_1_on_a_graph_too_tangled_to_eliminate():
    chain = tangle(60_000, degree=12)
    ranks = cw.pagerank(chain, damping=1 - 1e-12)
    assert 0 < ranks.error_bound <= 1e-10
    assert abs(ranks.values - cw.stationary(chain).values).sum() < 2e-10


def test_the_postgresql_manual():
    ranks = cw.pagerank(cw.read(MANUAL))
    assert ranks["/index.html"] == pytest.approx(0.1065598318, abs=2e-10)
    assert ranks["/sql-commands.html"] == pytest.approx(0.0135407535, abs=2e-10)


@needs_public_data
def test_a_real_crawl():
    top = dict(cw.pagerank(cw.read(PUBLIC / "graphs/cnr-2000.txt.gz")).top(2))
    assert top == pytest.approx({60595: 0.0177718842, 60597: 0.0177718842}, abs=2e-10)


@pytest.mark.parametrize("damping", [1, 1.2, -0.1, np.nan, "0.5"])
def test_a_damping_outside_its_range_is_refused(damping):
    with pytest.raises(cw.InputError, match=r"damping must be a number in \[0, 1\)"):
        cw.pagerank(graph("0>1"), damping=damping)
