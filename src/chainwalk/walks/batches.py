"""The time spent in each state along a walk, in batches.

Along a walk, states are correlated. So after a burn-in the walk is cut into 32 stretches, whose
averages are nearly independent once each stretch is longer than the chain's memory.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np

from chainwalk.core.arcs import tally
from chainwalk.core.arrays import Floats, Integers
from chainwalk.core.chain import Chain
from chainwalk.core.checks import run_length, whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution
from chainwalk.core.errors import NotUniqueError
from chainwalk.core.implicit import ImplicitChain
from chainwalk.core.results import Estimate
from chainwalk.core.states import State, States
from chainwalk.core.streams import Seed, draw_key
from chainwalk.core.threads import Crew, Workers
from chainwalk.core.wording import listed
from chainwalk.structure.classification import require_one_stationary
from chainwalk.walks.engine import Starts, Walkers
from chainwalk.walks.forgetting import PROBES, warn_unless_mixed
from chainwalk.walks.implicit import Asker

BATCHES = 32


class Batches:
    """Iterate once, for the positions that each batch visited and the share of its time in each.

    For an implicit chain, `states` are those visited after the `burn_in`, and `chain` is None.
    """

    def __init__(
        self,
        chain: ChainLike | ImplicitChain,
        start: Distribution,
        steps: int,
        walkers: int,
        rng: Seed,
        workers: Workers = None,
        progress: bool = False,
    ) -> None:
        self._steps = run_length("steps", steps, least=BATCHES + 1)
        self._walkers = whole_number("walkers", walkers, least=1)
        self._length = self._steps // (BATCHES + 1)
        self.visits = BATCHES * self._walkers * self._length
        self.chain = None if isinstance(chain, ImplicitChain) else as_chain(chain)
        self.burn_in: Counter[State] = Counter()
        self._counts: Iterator[tuple[Integers, Integers]]
        if self.chain is None:
            with Crew(1, progress=progress, title="Walking", total=self.visits) as crew:
                counts = self._ask(Asker(chain, start, rng), crew)
            self.states = States.found({state: None for count in counts for state in count})
            self._counts = (
                (self.states.positions(list(c)), np.array([*c.values()])) for c in counts
            )
        else:
            require_one_stationary(self.chain)
            self.states = self.chain.states
            self._counts = self._walk(self.chain, start, draw_key(rng), workers, progress)
        self.shares, self._squares = np.zeros((2, len(self.states)))

    def __iter__(self) -> Iterator[tuple[Integers, Floats]]:
        for visited, counts in self._counts:
            shares = counts / (self._walkers * self._length)
            self.shares[visited] += shares / BATCHES
            self._squares[visited] += shares**2 / BATCHES
            yield visited, shares

    def estimate(self) -> Estimate:
        """The share of time in each state, once the batches have been run."""
        variance = np.maximum(self._squares - self.shares**2, 0) / (BATCHES - 1)
        # Batches show no spread where visits are rare, so allow for one more visit.
        stderr = np.sqrt(variance + self.visits**-2.0)
        return Estimate(
            self.states, self.shares, "time averages", stderr=stderr, degrees_of_freedom=BATCHES - 1
        )

    def _walk(
        self, chain: Chain, start: Distribution, key: np.uint64, workers: Workers, progress: bool
    ) -> Iterator[tuple[Integers, Integers]]:
        group = Walkers(chain, Starts(chain, start), range(self._walkers), key)
        total = self._walkers * self._steps
        with Crew(workers, progress=progress, title="Walking", total=total) as crew:
            group.advance(self._steps - BATCHES * self._length, crew)
            for _ in range(BATCHES):
                counts = np.zeros(chain.n_states, np.int64)
                for block in group.stretches(self._length, crew):
                    tally(block.ravel().view(np.uint32), counts)
                visited = np.flatnonzero(counts)
                yield visited, counts[visited]
            warn_unless_mixed(chain, self.shares, max(1, self._length // 2), PROBES, key, crew)

    def _ask(self, asker: Asker, crew: Crew) -> list[Counter[State]]:
        counts: list[Counter[State]] = [Counter() for _ in range(BATCHES)]
        for _ in range(self._walkers):
            walk = asker.walk()
            self.burn_in.update(islice(walk, self._steps - BATCHES * self._length + 1))
            for count in counts:
                count.update(islice(walk, self._length))
                refuse_dead_ends(asker)
                crew.report(self._length)
        return counts


def refuse_dead_ends(asker: Asker) -> None:
    if asker.dead_ends:
        raise NotUniqueError(
            f"a walker met the dead end {listed(list(asker.dead_ends))}, where all its time would "
            "be spent; call pagerank_by_walking, or give that state an out-edge"
        )
