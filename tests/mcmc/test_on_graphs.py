import itertools

import networkx as nx
import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

import chainwalk as cw

from samples import arcs, assert_close, graph
from strategies import chains

STAR = nx.star_graph(3)


@pytest.mark.parametrize(
    "target", [[1, 2, 3, 4], {0: 1, 1: 2, 2: 3, 3: 4}, lambda state: state + 1]
)
def test_the_hastings_factor_on_a_star(target):
    assert_close(cw.stationary(cw.metropolis_chain(STAR, target)), [0.1, 0.2, 0.3, 0.4])
    assert_close(cw.acceptance_rate(STAR, target), 0.2)


@given(chains(irreducible=True), st.data())
def test_any_log_target_is_stationary_and_implicit_agrees(chain, data):
    proposal = cw.Chain.from_adjacency(chain.weights + 2 * chain.weights.T)
    logs = np.array([data.draw(st.floats(-300, 300)) for _ in chain.states]) + 1e4
    sampler = cw.metropolis_chain(proposal, logs, log=True)
    assert cw.is_reversible(sampler)
    assert_close(cw.stationary(sampler), scipy.special.softmax(logs), rtol=1e-9)
    asked = cw.ImplicitChain(lambda state: dict(enumerate(proposal.weights.toarray()[state])))
    explored = cw.explore(cw.metropolis_chain(asked, logs.__getitem__, log=True), 0)
    assert arcs(explored) == pytest.approx(arcs(sampler))


def test_a_zero_at_the_edge_is_fine_and_a_cut_is_refused():
    assert_close(cw.stationary(cw.metropolis_chain(nx.path_graph(3), [0, 1, 3])), [0, 0.25, 0.75])
    for proposal, target in ((nx.path_graph(3), [1, 0, 1]), (graph("0>1 1>2 2>0"), [1, 1, 1])):
        with pytest.raises(cw.InputError, match=r"cut .* off"):
            cw.metropolis_chain(proposal, target)
    with pytest.raises(cw.InputError, match="log=True"):
        cw.metropolis_chain(STAR, [1, -2, 3, 4])


@pytest.mark.parametrize("is_implicit", [False, True])
def test_uniform_samples_ignore_degree(is_implicit):
    club = nx.karate_club_graph()
    source = cw.ImplicitChain(club.neighbors) if is_implicit else club
    draws = cw.sample_uniform(source, 3_000, steps=600, start=0, rng=0)
    assert scipy.stats.chisquare(np.bincount(draws, minlength=34)).pvalue > 0.001


def ising(spins):
    bonds = [(0, 1), (1, 2), (3, 4), (4, 5), (0, 3), (1, 4), (2, 5)]
    return 0.4 * sum(spins[a] * spins[b] for a, b in bonds) + 0.15 * sum(spins)


SPINS = np.array(list(itertools.product((-1, 1), repeat=6)))
BOLTZMANN = scipy.special.softmax([ising(spins) for spins in SPINS])


def test_gibbs_against_enumeration():
    assert_close(cw.stationary(cw.gibbs_chain(ising, [(-1, 1)] * 6)), BOLTZMANN)
    run = cw.gibbs(ising, [(-1, 1)] * 6, 4_000, rng=0)
    assert (abs(run.mean - BOLTZMANN @ SPINS) < 4 * run.stderr).all()
    energy = run.average(ising)
    assert abs(energy.value - BOLTZMANN @ [ising(s) for s in SPINS]) < 4 * energy.stderr < 0.1


def test_gibbs_says_when_it_cannot_cross():
    def both_equal(pair):
        return 0 if pair[0] == pair[1] else -np.inf

    with pytest.raises(cw.InputError, match="cut the others apart"):
        cw.gibbs_chain(both_equal, [(0, 1)] * 2)
    with pytest.warns(cw.MixingWarning, match="stuck"):
        cw.gibbs(both_equal, [(0, 1)] * 2, 100, rng=0)
