import math

import numpy as np
import pytest
import scipy.stats

import chainwalk as cw
from chainwalk import models

from samples import assert_close


@pytest.mark.parametrize(("alpha", "beta"), [(0.1, 0.2), (0.9, 0.8), (0.25, 0.75), (1, 1)])
def test_two_states(alpha, beta):
    chain = models.two_state(alpha, beta)
    assert_close(cw.stationary(chain), np.array([beta, alpha]) / (alpha + beta))
    assert cw.autocorrelation(chain, float, 4) == pytest.approx((1 - alpha - beta) ** np.arange(5))
    assert cw.is_independent(chain) == (alpha + beta == 1)
    assert cw.classify(chain).periods == [2 if alpha == beta == 1 else 1]


def test_the_relatives_of_the_two_state_chain():
    assert cw.classify(models.two_state(0, 0)).absorbing == [0, 1]
    assert_close(cw.propagate(models.binary_channel(0.1), 0, 7)[1], (1 - 0.8**7) / 2)
    assert_close(cw.absorption(models.absorbing_two_state(0.2), 0).time, 5)


def test_an_independent_chain():
    chain = models.independent({"a": 1, "b": 0, "c": 3})
    assert cw.is_independent(chain)
    assert cw.stationary(chain).to_dict() == pytest.approx({"a": 0.25, "b": 0, "c": 0.75})
    assert models.independent([1, 0, 3]).weights[1, 2] == 0.75


def test_only_the_metropolis_rule_gives_boltzmann():
    a = math.exp(-2 * 0.7)
    assert_close(cw.stationary(models.two_level(0.7, 2)), [1 - a, a])
    assert_close(
        cw.stationary(models.two_level(0.7, 2, rule="metropolis")), np.array([1, a]) / (1 + a)
    )


def test_the_weather():
    chain = models.weather()
    assert_close(cw.propagate(chain, "grey", 2)["rain"], 0.15)
    assert_close(cw.conditional(chain, 1, {0: "rain", 2: "rain"})["drizzle"], 9 / 11)
    assert_close(cw.stationary(chain), np.array([15, 40, 62]) / 117)


@pytest.mark.parametrize("n", [330, 1_000_000])
def test_a_steep_birth_death_chain_does_not_overflow(n):
    assert_close(cw.stationary(models.birth_death(n, 0.5, 0.05)).values[-2:], [0.09, 0.9])


def test_a_climb_against_the_drift():
    assert_close(cw.hitting_time(models.birth_death(20, 0.1, 0.7), 19)[0], 22164518416003300)


def test_a_queue_is_geometric_and_a_population_poisson():
    geometric = 0.6 ** np.arange(31)
    assert_close(cw.stationary(models.queue(30, 0.3, 0.5)), geometric / geometric.sum())
    population = models.population(60, 0.03, lambda size: 0.01 * size)
    assert_close(cw.stationary(population), scipy.stats.poisson.pmf(np.arange(61), 3))
    assert cw.classify(models.population(9, 0.3, 0.1, extinction=True)).recurrent_classes == [[0]]


def test_gamblers_ruin():
    fortunes = np.arange(41)
    winning = cw.hitting_probability(models.gamblers_ruin(40, 0.4), 40)
    assert_close(winning, (1 - 1.5**fortunes) / (1 - 1.5**40))
    assert_close(cw.absorption(models.gamblers_ruin(40)).times, fortunes * (40 - fortunes))


def test_ehrenfest_and_the_counter_are_binomial():
    binomial = scipy.stats.binom.pmf
    assert_close(cw.stationary(models.ehrenfest(700)), binomial(np.arange(701), 700, 0.5), 1e-10)
    assert cw.classify(models.ehrenfest(700)).periods == [2]
    counts = cw.propagate(models.bernoulli_counter(50, 0.3), 0, 40)
    assert_close(counts, binomial(np.arange(51), 40, 0.3))


def test_walks_on_a_segment_and_a_ring():
    states = np.arange(12)
    assert_close(cw.stationary(models.segment_walk(12, 0.2, 0.1)), 2.0**states / (2**12 - 1))
    assert_close(cw.hitting_time(models.ring_walk(12), 0), states * (12 - states))
    drifting = models.ring_walk(12, 0.7, 0.3)
    assert_close(cw.stationary(drifting), np.full(12, 1 / 12))
    assert (cw.classify(drifting).periods, cw.is_reversible(drifting)) == ([2], False)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: models.two_state(1.5, 0), "alpha must be"),
        (lambda: models.birth_death(5, 0.7, 0.7), "at state 1 .* sum to 1.4"),
        (lambda: models.birth_death(5, [0.1, 0.2], 0.1), "each of the 5 states"),
        (lambda: models.queue(5, lambda n: 0.2 - n / 8, 0.1), "-0.05 at state 2"),
        (lambda: models.ehrenfest(10**12), "GB of memory"),
    ],
)
def test_bad_parameters_are_named(build, message):
    with pytest.raises(cw.InputError, match=message):
        build()
