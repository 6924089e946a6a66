"""Random small chains, some with weights sixty orders of magnitude apart."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import chainwalk as cw

import reference
from samples import assert_close
from strategies import WILD, chains

ANY = chains() | chains(WILD)
IRREDUCIBLE = chains(irreducible=True) | chains(WILD, irreducible=True)


def some_states(chain):
    return st.lists(st.sampled_from(list(chain.states)), min_size=1, max_size=2, unique=True)


@given(IRREDUCIBLE)
def test_stationary_return_times_kemeny_and_reversal(chain):
    if chain.n_states == 1:
        return
    matrix = reference.transition_matrix(chain)
    exact = reference.stationary(matrix)
    assert_close(cw.stationary(chain), exact)
    assert_close(cw.return_time(chain), 1 / exact)
    times = [reference.hitting_time(matrix, [state])[0] for state in chain.states]
    assert_close(cw.kemeny(chain), exact @ times)
    flux = exact[:, None] * matrix
    assert_close(cw.reverse(chain).matrix.toarray(), flux.T / exact[:, None])
    assert cw.is_reversible(chain) == (abs(flux - flux.T) <= flux / 10**9).all()


@given(ANY, st.data())
def test_hitting(chain, data):
    targets, matrix = data.draw(some_states(chain)), reference.transition_matrix(chain)
    assert_close(
        cw.hitting_probability(chain, targets), reference.hitting_probability(matrix, targets)
    )
    assert_close(cw.hitting_time(chain, targets), reference.hitting_time(matrix, targets))


@given(ANY)
def test_long_run_and_absorption(chain):
    matrix, ending = reference.transition_matrix(chain), cw.absorption(chain, 0)
    assert_close(cw.long_run(chain, 0), reference.long_run(matrix, 0))
    chances = [reference.hitting_probability(matrix, list(each))[0] for each in ending.classes]
    assert_close(ending.class_probabilities, chances)
    times = reference.hitting_time(matrix, list(itertools.chain(*ending.classes)))
    assert_close([ending.time, *ending.times], [times[0], *times])
    for members, distribution in zip(
        ending.classes, cw.stationary_distributions(chain), strict=True
    ):
        assert_close(distribution, reference.long_run(matrix, members[0]))


@given(chains(st.sampled_from([1.0, 2.0]), most_states=6), st.data())
def test_a_limit_exists_exactly_when_late_distributions_agree(chain, data):
    start = set(data.draw(some_states(chain)))
    late = np.array([cw.propagate(chain, start, 10**9 + extra) for extra in (0, 1)])
    if np.allclose(*late, rtol=0, atol=1e-12):
        np.testing.assert_allclose(cw.limiting(chain, start), late[0], atol=1e-12)
    else:
        with pytest.raises(cw.NoLimitError, match="period"):
            cw.limiting(chain, start)


@given(chains(most_states=5), st.integers(0, 40))
def test_propagation(chain, steps):
    power = np.linalg.matrix_power(reference.transition_matrix(chain), steps)
    assert_close(cw.n_step(chain, steps).matrix.toarray(), power)
    assert_close(cw.propagate(chain, 0, steps), power[0])
    assert_close(cw.history(chain, 0, steps)[-1], power[0])


@given(chains(most_states=4), st.integers(0, 3), st.data())
def test_conditioning_against_every_path(chain, time, data):
    known = data.draw(st.dictionaries(st.integers(0, 3), some_states(chain).map(set), max_size=3))
    matrix, weights = reference.transition_matrix(chain), np.zeros(chain.n_states, object)
    for path in itertools.product(chain.states, repeat=4):
        if all(path[when] in states for when, states in known.items()):
            weights[path[time]] += np.prod(matrix[path[:-1], path[1:]])
    if weights.any():
        assert_close(cw.conditional(chain, time, known), weights / weights.sum())
    else:
        with pytest.raises(cw.InputError, match="cannot happen"):
            cw.conditional(chain, time, known)
