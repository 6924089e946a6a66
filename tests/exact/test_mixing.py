import math

import numpy as np
import pytest
from hypothesis import assume, given

import chainwalk as cw

from samples import assert_close, graph, tangle
from strategies import chains


@pytest.mark.parametrize(
    ("chain", "gap"),
    [
        (cw.models.two_state(1e-20, 2e-20), 3e-20),
        (cw.models.two_state(1e-200, 0), 1e-200),
        (graph("0>1 0>0:1e-18 1>0"), 1e-18),
        (graph("0>0 1>1 2>2 0>1:1e-30 1>2:1e-30 2>0:1e-30"), 1.5e-30),
        (cw.models.ring_walk(5_001), 2 * math.sin(math.pi / 10_002) ** 2),
        (cw.models.birth_death(400, 0.1, 0.4), 0.5 - 0.4 * math.cos(math.pi / 400)),
        (cw.lazy(cw.models.ehrenfest(3_000)), 1 / 3_000),
        (cw.models.bernoulli_counter(50, 0.25), 0.25),
        (cw.models.ring_walk(6), 0),
        (cw.models.bernoulli_counter(3_000, 0.5), 0.5),
        (cw.models.queue(2_999, 0.1, 0.4), 0.5 - 0.4 * math.cos(math.pi / 3_000)),
        (graph("0>0 1>1"), 0),
    ],
)
def test_spectral_gaps_with_closed_forms(chain, gap):
    assert_close(cw.spectral_gap(chain), gap, rtol=1e-6)


def test_the_gap_of_a_large_directed_chain_matches_its_dense_eigenvalues():
    chain = tangle(2_100)
    moduli = np.sort(abs(np.linalg.eigvals(chain.matrix.toarray())))
    assert_close(cw.spectral_gap(chain), 1 - moduli[-2], rtol=1e-6)


@given(chains(irreducible=True))
def test_the_mixing_time_is_the_first_step_within_the_distance(chain):
    assume(cw.classify(chain).is_ergodic)
    steps = cw.mixing_time(chain, distance=0.013)
    worst = np.max(
        [cw.distance_to_stationary(chain, start, steps) for start in chain.states], axis=0
    )
    assert steps.is_exact
    assert worst[-1] <= 0.013 < worst[:-1].min(initial=1)


def test_a_slow_chain_mixes_after_its_closed_form_time():
    bound = cw.mixing_time(cw.models.binary_channel(1e-30))
    assert not bound.is_exact
    assert 1 <= bound / (math.log(2) / 2e-30) <= 1 + 2e-9


def test_a_large_reversible_chain_gets_a_bound_and_a_start_the_exact_time():
    chain = cw.lazy(cw.models.ehrenfest(2_500))
    bound, exact = cw.mixing_time(chain), cw.mixing_time(chain, start=0)
    assert (bound.is_exact, exact.is_exact) == (False, True)
    assert exact == np.argmax(cw.distance_to_stationary(chain, 0, exact) <= 0.25) < bound


def test_what_never_mixes_is_refused():
    with pytest.raises(cw.NoLimitError, match="period 2"):
        cw.mixing_time(cw.models.ring_walk(4))
    with pytest.raises(cw.InputError, match="start="):
        cw.mixing_time(tangle(2_100))


def test_a_gap_lost_in_rounding_is_refused():
    with pytest.raises(cw.ConvergenceError, match="too sensitive"):
        cw.spectral_gap(graph("0>0:1e-18 0>1 1>2 2>0"))


def test_entropy_rate():
    assert_close(cw.entropy_rate(cw.models.binary_channel(0.25)), 2 - 0.75 * math.log2(3))
    tiny = 1e-30
    assert_close(
        cw.entropy_rate(cw.models.binary_channel(tiny), base=math.e), tiny * (1 - math.log(tiny))
    )
