"""Gibbs sampling: redraw one discrete variable at a time, given all the others."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, product
from operator import contains

import numpy as np

from chainwalk.core.chain import Chain
from chainwalk.core.checks import whole_number
from chainwalk.core.errors import InputError
from chainwalk.core.memory import require_memory
from chainwalk.core.states import State
from chainwalk.core.streams import Seed, as_generator
from chainwalk.core.weights import as_floats
from chainwalk.core.wording import quoted
from chainwalk.mcmc.samples import Samples
from chainwalk.structure.classification import classify

Configuration = tuple[State, ...]
LogWeight = Callable[[Configuration], float]
Domains = Sequence[Sequence[State]]

MOST_CONFIGURATIONS = 2**16


def gibbs(
    log_weight: LogWeight,
    domains: Domains,
    steps: int,
    *,
    start: Sequence[float] | None = None,
    walkers: int = 4,
    warmup: int = 100,
    rng: Seed = None,
) -> Samples:
    """Sample tuples of numbers in proportion to ``exp(log_weight(x))``.

    `domains` lists the values of each variable. A step redraws every variable once, in order.
    Without a `start` each walker begins at random, which lets R-hat expose a stuck sampler.

    Examples
    --------
    >>> run = gibbs(lambda spins: spins[0] * spins[1], [(-1, 1)] * 2, 5_000, rng=1)
    >>> round(run.average(lambda spins: spins[0] * spins[1]).value, 1)  # tanh(1)
    0.8
    """
    steps, warmup = whole_number("steps", steps, least=1), whole_number("warmup", warmup)
    walkers, generator = whole_number("walkers", walkers, least=1), as_generator(rng)
    _check_domains(domains)
    as_floats([value for domain in domains for value in domain], "for samples, the domains")
    require_memory(24 * walkers * steps * len(domains), f"{steps:,} steps", "take fewer")
    draws = np.empty((walkers, steps, len(domains)))
    for walker in range(walkers):
        here = _first_configuration(log_weight, domains, start, generator)
        for time in range(-warmup, steps):
            for variable, point in enumerate(generator.random(len(domains)).tolist()):
                options, chances = _conditional(log_weight, domains, here, variable)
                totals = list(accumulate(chances))
                here = options[bisect_right(totals, point * totals[-1])]
            draws[walker, max(time, 0)] = here
    result = Samples(draws)
    result.warn_if_untrustworthy()
    return result


def gibbs_chain(log_weight: LogWeight, domains: Domains) -> Chain:
    """The Gibbs sampler that redraws one random variable a step, as a chain on tuples.

    Configurations of weight 0 are left out. There may be at most 65,536 in all.

    Examples
    --------
    >>> gibbs_chain(lambda spins: spins[0] * spins[1], [(-1, 1)] * 2).states
    [(-1, -1), (-1, 1), (1, -1), (1, 1)]
    """
    _check_domains(domains)
    if math.prod(map(len, domains)) > MOST_CONFIGURATIONS:
        raise InputError(f"there are over {MOST_CONFIGURATIONS:,} configurations; call gibbs")
    logs = {each: _checked(log_weight, each) for each in product(*domains)}
    states = [each for each, log in logs.items() if log > -math.inf]
    edges = [
        (state, option, max(chance, 5e-324))
        for state in states
        for variable in range(len(domains))
        for option, chance in zip(
            *_conditional(logs.__getitem__, domains, state, variable), strict=True
        )
        if logs[option] > -math.inf
    ]
    chain = Chain.from_edges(edges, states=states)
    if not classify(chain).is_irreducible:
        raise InputError(
            "configurations of weight 0 cut the others apart, so changing one variable at a time "
            "cannot reach them all; join the variables that must change together into one"
        )
    return chain


def _check_domains(domains: Domains) -> None:
    if not len(domains) or not all(0 < len(set(domain)) == len(domain) for domain in domains):
        raise InputError("domains must list, for each variable, its distinct values")


def _checked(log_weight: LogWeight, configuration: Configuration) -> float:
    if not (log := float(log_weight(configuration))) < math.inf:
        raise InputError(f"log_weight is {log} at {quoted(configuration)}")
    return log


def _conditional(
    log_weight: LogWeight, domains: Domains, here: Configuration, variable: int
) -> tuple[list[Configuration], list[float]]:
    options = [(*here[:variable], value, *here[variable + 1 :]) for value in domains[variable]]
    logs = [_checked(log_weight, option) for option in options]
    largest = max(logs)
    weights = [math.exp(log - largest) for log in logs]
    total = sum(weights)
    return options, [weight / total for weight in weights]


def _first_configuration(
    log_weight: LogWeight,
    domains: Domains,
    start: Sequence[float] | None,
    generator: np.random.Generator,
) -> Configuration:
    if start is not None:
        is_allowed = len(start) == len(domains) and all(map(contains, domains, start))
        if not is_allowed or _checked(log_weight, tuple(start)) == -math.inf:
            raise InputError(f"the start {quoted(start)} is outside the domains, or has weight 0")
        return tuple(start)
    for _ in range(1_000):
        here = tuple(domain[int(generator.integers(len(domain)))] for domain in domains)
        if _checked(log_weight, here) > -math.inf:
            return here
    raise InputError("no random configuration had a positive weight; pass start=")
