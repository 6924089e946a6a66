import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import chainwalk as cw

from samples import PUBLIC, arcs, graph, needs_public_data
from strategies import chains


def test_transient_and_periodic_classes():
    found = cw.classify(graph("0>1 1>0 1>2 2>3 2>5 3>4 4>3 5>6 6>7 7>5"))
    assert found.transient_classes == [[0, 1], [2]]
    assert found.recurrent_classes == [[3, 4], [5, 6, 7]]
    assert found.periods == [2, 3]
    assert found.cyclic_subclasses(6) == [[6], [7], [5]]
    assert (found.period_of(0), found.period_of(2)) == (2, 0)
    assert [found.is_irreducible, found.is_aperiodic, found.is_ergodic] == [False] * 3


def test_absorbing_states_include_dead_ends():
    found = cw.classify(graph("0>1 0>2 1>1"))
    assert (found.absorbing, found.dead_ends, found.periods) == ([1, 2], [2], [1, 1])


@given(chains(most_states=12))
def test_classes_and_periods_match_networkx_and_the_cycles(chain):
    found, digraph = cw.classify(chain), cw.to_networkx(chain)
    assert found.classes == sorted(map(sorted, nx.strongly_connected_components(digraph)))
    assert found.recurrent_classes == sorted(map(sorted, nx.attracting_components(digraph)))
    for members, period in zip(found.recurrent_classes, found.periods, strict=True):
        inside = digraph.subgraph(members)
        assert period == (math.gcd(*map(len, nx.simple_cycles(inside))) or 1)
        phase = {s: at for at, part in enumerate(found.cyclic_subclasses(members[0])) for s in part}
        assert all(phase[v] == (phase[u] + 1) % period for u, v in inside.edges)


def test_a_long_ring_needs_no_recursion():
    states = np.arange(300_000)
    assert cw.classify(cw.Chain.from_edges(np.c_[states, np.roll(states, 1)])).periods == [300_000]


@needs_public_data
def test_a_real_crawl():
    found = cw.classify(cw.read(PUBLIC / "graphs/cnr-2000.txt.gz"))
    assert (found.n_classes, len(found.recurrent_classes)) == (100_977, 88_050)
    assert (len(found.dead_ends), found.classes.sizes.max()) == (78_056, 112_023)


def test_chains_made_from_chains():
    chain = graph("a>b:2 b>c:3 c>b c>d")
    assert arcs(cw.largest_class(chain)) == {("b", "c"): 3, ("c", "b"): 1}
    assert cw.subchain(chain, ["b", "a"]).weights.toarray().tolist() == [[0, 0], [2, 0]]
    assert arcs(cw.fill_dead_ends(chain))["d", "d"] == 1
    assert cw.fill_dead_ends(chain, to=["a", "c"]).matrix.toarray()[3].tolist() == [0.5, 0, 0.5, 0]
    assert cw.lazy(chain).dead_ends == ["d"]
    with pytest.raises(cw.InputError, match="unknown state 'z'"):
        cw.subchain(chain, ["a", "z"])


@given(chains())
def test_a_lazy_chain_holds_with_the_given_probability(chain):
    expected = 0.25 * np.eye(chain.n_states) + 0.75 * chain.matrix.toarray()
    np.testing.assert_allclose(cw.lazy(chain, 0.25).matrix.toarray(), expected, rtol=1e-14)
