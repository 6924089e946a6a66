"""A bootstrap particle filter, for chains that are implicit or too large to carry a vector over.

The errors come from the spread between 16 families of common descent (after Chan and Lai). When a
few families have taken over, the particles are divided afresh, with near relatives kept together.
"""

import warnings
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from chainwalk.core.arrays import Floats, Integers
from chainwalk.core.checks import whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution
from chainwalk.core.errors import ConvergenceError, InputError, MixingWarning
from chainwalk.core.implicit import ImplicitChain
from chainwalk.core.memory import require_memory
from chainwalk.core.results import Average, Estimate
from chainwalk.core.states import States
from chainwalk.core.streams import Seed, as_generator, draw_key
from chainwalk.core.threads import Crew
from chainwalk.hmm.evidence import Evidence, as_rows, items_of
from chainwalk.walks.engine import Starts, Walkers
from chainwalk.walks.implicit import Asker
from chainwalk.walks.replicas import REPLICAS, combine_replicas

_FEWEST_EFFECTIVE = 4 * REPLICAS


@dataclass(frozen=True, eq=False, repr=False)
class ParticlePosterior:
    """``posterior[t]`` estimates the filter at time t.

    Its states are the chain's; or, if that is implicit, those that then hold a particle.
    """

    states: States
    estimates: list[Estimate]
    log_likelihood: Average
    is_stored: bool

    @property
    def probabilities(self) -> Floats:
        """A row for each time, and a column for each of `states`."""
        shape = len(self), len(self.states)
        require_memory(8 * shape[0] * shape[1], "the table", "take one time at a time")
        table = np.zeros(shape)
        for row, estimate in zip(table, self.estimates, strict=True):
            row[self.states.positions(estimate.states)] = estimate.values
        return table

    def __getitem__(self, time: int) -> Estimate:
        found = self.estimates[time]
        if not self.is_stored:
            return found
        values, stderr = np.zeros(len(self.states)), np.full(len(self.states), found.stderr.min())
        places = self.states.positions(found.states)
        values[places], stderr[places] = found.values, found.stderr
        return replace(found, states=self.states, values=values, stderr=stderr)

    def __len__(self) -> int:
        return len(self.estimates)

    def __repr__(self) -> str:
        return f"<ParticlePosterior: {len(self):,} times, log-likelihood {self.log_likelihood}>"


def particle_filter(
    chain: ChainLike | ImplicitChain,
    log_emissions: Evidence,
    *,
    start: Distribution = None,
    particles: int = 10_000,
    rng: Seed = None,
) -> ParticlePosterior:
    """Estimate the filter. A row that is a function is asked only of the occupied states.

    On an implicit chain, each row must be a function, a mapping, a set or None.

    Raises
    ------
    ConvergenceError
        If no particle can explain an observation.

    Examples
    --------
    >>> line = ImplicitChain(lambda n: [n - 1, n + 1])
    >>> particle_filter(line, [None, None, {2, 4}], start=0, rng=1)[2].to_dict()
    {2: 1.0}
    """
    generator = as_generator(rng)
    size = -(-whole_number("particles", particles, least=REPLICAS) // REPLICAS)
    require_memory(100 * REPLICAS * size, f"{particles:,} particles", "take fewer")
    kind = _AskedCloud if isinstance(chain, ImplicitChain) else _StoredCloud
    cloud = kind(chain, start, REPLICAS * size, generator)
    estimates, total, variance, scarcest = [], 0.0, 0.0, (np.inf, 0)
    family = founders = np.arange(REPLICAS).repeat(size)
    for time, row in enumerate(cloud.rows(log_emissions)):
        occupied, place = cloud.advance() if time else cloud.occupied()
        logs = _logs_at(row, occupied, cloud, time)
        if (highest := logs.max()) == -np.inf:
            raise ConvergenceError(
                f"no particle explains the observation at time {time:,}, which is impossible or "
                "very unlikely; take more particles, or call filter"
            )
        weights, is_possible = np.exp(logs - highest)[place], logs > -np.inf
        held = np.bincount(family * len(logs) + place, weights, REPLICAS * len(logs))
        held = held.reshape(REPLICAS, -1)[:, is_possible]
        one_more = weights.max() / REPLICAS
        estimates.append(
            combine_replicas(occupied.take(is_possible), held, one_more, "particles", False)
        )
        total += highest + np.log(weights.mean())
        scarcest = min(scarcest, (weights.sum() ** 2 / (weights**2).sum(), time))
        cloud.keep(chosen := _resample(weights, generator))
        shares = held.sum(axis=1) / held.sum()
        family, unevenness = family[chosen], REPLICAS * shares.var(ddof=1)
        if shares @ shares > 2 / REPLICAS:
            family, variance, unevenness = founders, variance + unevenness, 0.0
    if not estimates:
        raise InputError("log_emissions has no rows")
    if scarcest[0] < _FEWEST_EFFECTIVE:
        few = "only about {:.0f} particles explained the observation at time {:,}".format(*scarcest)
        warnings.warn(f"{few}, so the errors may be too small; take more", MixingWarning, 2)
    likelihood = Average(float(total), float(variance + unevenness) ** 0.5, REPLICAS - 1)
    return ParticlePosterior(
        cloud.all_states(estimates), estimates, likelihood, kind is _StoredCloud
    )


def _logs_at(row: Any, occupied: States, cloud: "_StoredCloud | _AskedCloud", time: int) -> Floats:
    if isinstance(row, np.ndarray) and isinstance(cloud, _StoredCloud):
        return np.asarray(row[cloud.chain.states.positions(occupied)])
    if isinstance(row, Set):
        row = dict.fromkeys(row, 0.0)
    if hasattr(row, "items"):
        pairs = dict(row.items())
        row = [pairs.get(state, -np.inf) for state in occupied]
    elif not (row is None or callable(row)):
        raise InputError("on an implicit chain, a row is a function, a mapping, a set or None")
    return as_rows(occupied, row, time).ravel()


def _resample(weights: Floats, generator: np.random.Generator) -> Integers:
    """The particle that each new one copies, systematically and so in order of descent."""
    cumulative = np.cumsum(weights)
    spacing = cumulative[-1] * (1 - 1e-15) / len(weights)
    points = (np.arange(len(weights)) + generator.random()) * spacing
    return np.asarray(cumulative.searchsorted(points, "right"))


class _StoredCloud:
    def __init__(self, chain: ChainLike, start: Distribution, count: int, rng: Seed) -> None:
        self.chain = as_chain(chain)
        self._walkers = Walkers(self.chain, Starts(self.chain, start), range(count), draw_key(rng))

    def rows(self, evidence: Evidence) -> Iterator[Any]:
        time = 0
        for item in items_of(self.chain.states, evidence):
            rows = (
                [item] if item is None or callable(item) else as_rows(self.chain.states, item, time)
            )
            yield from rows
            time += len(rows)

    def occupied(self) -> tuple[States, Integers]:
        positions, place = np.unique(self._walkers.positions, return_inverse=True)
        return self.chain.states.take(positions), place

    def advance(self) -> tuple[States, Integers]:
        with Crew() as crew:
            self._walkers.advance(1, crew)
        return self.occupied()

    def keep(self, chosen: Integers) -> None:
        self._walkers.positions[:] = self._walkers.positions[chosen]

    def all_states(self, estimates: list[Estimate]) -> States:
        return self.chain.states


class _AskedCloud:
    def __init__(self, chain: ImplicitChain, start: Distribution, count: int, rng: Seed) -> None:
        self._asker = Asker(chain, start, rng)
        self._at = [self._asker.draw(self._asker.seeds) for _ in range(count)]

    def rows(self, evidence: Evidence) -> Iterator[Any]:
        return iter(items_of(States.numbered(0), evidence))

    def occupied(self) -> tuple[States, Integers]:
        states = States.found(dict.fromkeys(self._at))
        return states, states.positions(self._at)

    def advance(self) -> tuple[States, Integers]:
        rows = map(self._asker.chain.out_edges, self._at)
        self._at = [
            self._asker.draw(row) if row.targets else state
            for state, row in zip(self._at, rows, strict=True)
        ]
        return self.occupied()

    def keep(self, chosen: Integers) -> None:
        self._at = [self._at[particle] for particle in chosen.tolist()]

    def all_states(self, estimates: list[Estimate]) -> States:
        return States.found({state: None for each in estimates for state in each.states})
