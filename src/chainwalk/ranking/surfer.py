"""PageRank from counted visits, with no linear solve.

Each walk starts from the teleport distribution, and ends with probability 1 − d at each step or
at a dead end. Its expected visits are the y with y = v + d Pᵀy, and PageRank is y / Σy. Starts
are spread evenly and not drawn independently. One exact step, y ← v + d Pᵀy, is applied to the
counts: it leaves their mean alone and removes the noise of the last move.

The error comes from the spread between 16 independent replicas. A state that is rarely reached
may show no spread, so the square of one more visit's largest effect is added to its variance.
"""

from collections import Counter

import numpy as np

from chainwalk.core.arrays import Floats, Indices, Integers
from chainwalk.core.chain import Chain, moves_of
from chainwalk.core.checks import fraction, run_length
from chainwalk.core.compiling import kernel, prefetch
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_distribution, values_of
from chainwalk.core.errors import InputError
from chainwalk.core.implicit import ImplicitChain
from chainwalk.core.results import Estimate
from chainwalk.core.states import State
from chainwalk.core.streams import STRIDE, Seed, as_generator, draw_key, open_stream, random_bits
from chainwalk.core.threads import Crew, spans
from chainwalk.structure.exploring import surroundings
from chainwalk.walks.engine import cumulative_of
from chainwalk.walks.implicit import Asker
from chainwalk.walks.replicas import REPLICAS, combine_replicas
from chainwalk.walks.stepping import LANES, pick, prefetch_slot, step_table_of, word_of

MOST_DAMPING = 0.999999
_FEWEST_DEFAULT_WALKS = 100_000
_DEFAULT_IMPLICIT_WALKS = 20_000
_STEPS_PER_CALL = 2**21


def pagerank_by_walking(
    chain: ChainLike | ImplicitChain,
    *,
    damping: float = 0.85,
    teleport: Distribution = None,
    walks: int | None = None,
    rng: Seed = None,
    workers: int | None = None,
    progress: bool = False,
) -> Estimate:
    """Estimate PageRank by simulating the random surfer, with standard errors and intervals.

    Parameters
    ----------
    damping, teleport
        As for `pagerank`, with a damping of at most 0.999999. An implicit chain needs seeds to
        teleport to.
    walks
        How many walks in all, of 1 / (1 − damping) visits each on average. The default is 16
        for each state, and at least 100,000; or 20,000 on an implicit chain.

    Examples
    --------
    >>> chain = Chain.from_edges([(0, 1), (1, 0), (2, 0)])
    >>> pagerank_by_walking(chain, damping=0.9, rng=1).values.round(2)
    array([0.49, 0.48, 0.03])
    """
    damping = fraction("damping", damping, one=False)
    if damping > MOST_DAMPING:
        raise InputError(
            f"at damping {damping} a walk takes over a million steps; call pagerank, which is exact"
        )
    if isinstance(chain, ImplicitChain):
        sizes = replica_sizes(_DEFAULT_IMPLICIT_WALKS if walks is None else walks)
        return _surf_by_asking(Asker(chain, teleport, rng, "teleport"), damping, sizes, progress)
    chain, generator = as_chain(chain), as_generator(rng)
    surfer = StoredSurfer(chain, damping, as_distribution(chain.states, teleport, "teleport"))
    sizes = replica_sizes(default_walks(chain.n_states) if walks is None else walks)
    plans = [(size, generator.random(), draw_key(generator)) for size in sizes]
    with Crew(workers, progress=progress, title="Surfing", total=sum(sizes)) as crew:
        replicas = crew.map(lambda plan: surfer.run_replica(*plan, crew), plans)
        return combine_replicas(chain.states, replicas, surfer.largest_effect() / sum(sizes))


def default_walks(n_states: int) -> int:
    return max(REPLICAS * n_states, _FEWEST_DEFAULT_WALKS)


def replica_sizes(walks: int) -> list[int]:
    walks = run_length("walks", walks, least=REPLICAS)
    return [(walks + number) // REPLICAS for number in range(REPLICAS)]


def _surf_by_asking(asker: Asker, damping: float, sizes: list[int], progress: bool) -> Estimate:
    """The result covers the states visited and their targets."""
    tallies: list[Counter[State]] = [Counter() for _ in sizes]
    with Crew(1, progress=progress, title="Surfing", total=sum(sizes)) as crew:
        for tally, size in zip(tallies, sizes, strict=True):
            for _ in range(size):
                for state in asker.walk("stop"):
                    tally[state] += 1
                    if asker.random() >= damping:
                        break
            crew.report(size)
    seeds = asker.seeds.as_dict()
    visited = seeds | {state: None for tally in tallies for state in tally}
    chain = surroundings(asker.chain, visited)
    surfer = StoredSurfer(chain, damping, as_distribution(chain.states, seeds, "teleport"))
    replicas = (
        surfer.step_exactly(values_of(chain.states, tally), size)
        for tally, size in zip(tallies, sizes, strict=True)
    )
    return combine_replicas(chain.states, replicas, surfer.largest_effect() / sum(sizes))


class StoredSurfer:
    def __init__(self, chain: Chain, damping: float, jump: Floats) -> None:
        self._damping, self._jump = damping, jump
        self._chain, self._table = chain, step_table_of(chain)
        self._carry_on = np.uint64(int(damping * 2**64))
        self._support, self._cumulative = cumulative_of(jump)

    def count_visits(self, states: Integers, walkers: Integers, key: np.uint64) -> Floats:
        """The visits of so many walks from each of these states."""
        counts, ends = np.zeros(len(self._jump)), np.cumsum(walkers)
        for part in spans(int(ends[-1]), _STEPS_PER_CALL):
            here = np.diff(ends.clip(part.start, part.stop), prepend=part.start)
            _surf(
                *self._table,
                states.astype(np.uint32).repeat(here),
                key,
                part.start,
                self._carry_on,
                counts,
            )
        return counts

    def run_replica(self, walks: int, shift: float, key: np.uint64, crew: Crew) -> Floats:
        """One unbiased estimate of the visits per walk."""
        counts = np.zeros(len(self._jump))
        most = max(1, int(_STEPS_PER_CALL * (1 - self._damping)))
        for first in range(0, walks, most):
            points = (np.arange(first, min(first + most, walks)) + shift) / walks
            chosen = np.searchsorted(self._cumulative[:-1], points * self._cumulative[-1], "right")
            _surf(*self._table, self._support[chosen], key, first, self._carry_on, counts)
            crew.report(len(points))
        return self.step_exactly(counts, walks)

    def step_exactly(self, counts: Floats, walks: int) -> Floats:
        return self._jump + (self._damping / walks) * moves_of(self._chain).carry(counts)

    def largest_effect(self) -> Floats:
        """The most that one visit anywhere adds to each state's count, after the exact step."""
        moves, likeliest = moves_of(self._chain), np.zeros(len(self._jump))
        np.maximum.at(likeliest, moves.targets, moves.weights)
        return self._damping * likeliest


@kernel
def _surf(
    offsets: Indices,
    slots: Indices,
    weighted: bool,
    starts: Indices,
    key: np.uint64,
    first_number: int,
    carry_on: np.uint64,
    counts: Floats,
) -> None:
    """Count the visits of one walk from each start. A lane whose walk ends takes the next."""
    here, counter = np.empty(LANES, np.uint32), np.empty(LANES, np.uint64)
    slot_of, coin_of = np.empty(LANES, np.uint64), np.empty(LANES, np.uint32)
    launched = busy = 0
    while busy > 0 or launched < len(starts):
        while busy < LANES and launched < len(starts):
            here[busy], counter[busy] = starts[launched], open_stream(key, first_number + launched)
            busy, launched = busy + 1, launched + 1
        moving = 0
        for lane in range(busy):
            state, now = here[lane], counter[lane]
            counts[state] += 1
            degree = offsets[state + 1] - offsets[state]
            slot_of[moving], coin_of[moving] = pick(offsets[state], degree, random_bits(now))
            prefetch_slot(slots, weighted, slot_of[moving])
            counter[moving] = now + STRIDE + STRIDE
            moving += (degree > 0) & (random_bits(now + STRIDE) < carry_on)
        busy = moving
        for lane in range(busy):
            here[lane] = slots[word_of(slots, weighted, slot_of[lane], coin_of[lane])]
            prefetch(offsets, here[lane])
            prefetch(counts, here[lane])
