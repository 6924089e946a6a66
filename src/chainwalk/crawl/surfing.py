"""The random surfer as a crawler, and what its visits say of rank and in-degree.

A live site has no list of pages to jump to. Jumping to the seeds estimates PageRank personalised
to them. Jumping to the pages discovered so far tends to ordinary PageRank, but favours the pages
found early, and the intervals do not cover that bias.
"""

from collections import Counter
from dataclasses import dataclass
from random import Random
from typing import Literal

import numpy as np

from chainwalk.core.arcs import Sparse
from chainwalk.core.arrays import Floats
from chainwalk.core.chain import Chain
from chainwalk.core.errors import BudgetError
from chainwalk.core.results import Estimate, t_quantile
from chainwalk.core.states import State, States
from chainwalk.crawl.frontier import Frontier
from chainwalk.ranking.surfer import ROUNDS, combine_rounds

JumpRule = Literal["discovered", "seeds"]
DESTINATIONS = {"discovered": "the pages discovered", "seeds": "the seeds"}

_FEWEST_WALKS = 20_000
_WALKS_PER_PAGE = 32


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class InDegrees(Estimate):
    """How many pages link to each. `seen` of them were fetched."""

    seen: Floats
    degrees_of_freedom: float = np.inf

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """Chao's log-normal interval for the unseen part, so it never falls below `seen`."""
        unseen = self.values - self.seen
        spread = np.log1p((self.stderr / np.where(unseen > 0, unseen, 1)) ** 2)
        factor = np.exp(t_quantile(level, np.inf) * np.sqrt(spread))
        return self.seen + unseen / factor, self.seen + unseen * factor


class Surfer:
    """Walks that end with probability 1 − damping at each step, dealt in turn to 16 rounds."""

    def __init__(
        self, frontier: Frontier, damping: float, jump_to: JumpRule, seed: int, walks: int | None
    ) -> None:
        self._frontier, self.damping, self._random = frontier, damping, Random(seed).random
        self._most_walks = walks
        self._origins = frontier.known if jump_to == "discovered" else frontier.seeds
        self._tallies: list[Counter[State]] = [Counter() for _ in range(ROUNDS)]
        self.walks = 0

    def run(self) -> None:
        """Surf until nothing is waiting, or raise `BudgetError`."""
        frontier = self._frontier
        while frontier.waiting:
            usual = max(_FEWEST_WALKS, _WALKS_PER_PAGE * len(frontier.fetched))
            if self.walks >= (self._most_walks or usual):
                raise BudgetError(f"the limit of {self.walks:,} walks")
            self._walk(self._tallies[self.walks % ROUNDS])
            self.walks += 1

    def _walk(self, tally: Counter[State]) -> None:
        frontier, terrain, random = self._frontier, self._frontier.terrain, self._random
        state = self._origins[int(random() * len(self._origins))]
        if self._origins is frontier.known and terrain.fold(state) != state:
            return  # An alias must not double its page's share of the jumps.
        while True:
            if state in frontier.waiting:
                frontier.fetch(state)
            tally[state] += 1
            if state not in frontier.fetched or random() >= self.damping:
                return
            if not (row := terrain.out_edges(state)).targets:
                return
            state = row.draw(random())

    def visits(self, states: States) -> Estimate:
        """Each page's share of the visits."""
        return combine_rounds(states, self._counts(states), 1 / ROUNDS, "counting visits")

    def in_degrees(self, seen: Chain) -> InDegrees:
        """Chao's estimate from how many of the linking pages were met in one round, and in two.

        It is a lower bound where some of them are far harder to reach than others.
        """
        rounds_met = np.count_nonzero(self._counts(seen.states), axis=0)
        links: Sparse = seen.weights.astype(bool).astype(float)
        once, twice = (rounds_met == 1) @ links, (rounds_met == 2) @ links
        share, ratio = (ROUNDS - 1) / ROUNDS, once / (twice + 1)
        unseen = share * ratio * once / 2
        variance = unseen + share**2 * (ratio**2 * once + ratio**4 * twice / 4)
        found = links.sum(axis=0)
        method = "Chao's estimator"
        return InDegrees(seen.states, found + unseen, method, stderr=variance**0.5, seen=found)

    def _counts(self, states: States) -> Floats:
        counts, fold = np.zeros((ROUNDS, len(states))), self._frontier.terrain.fold
        position = dict(zip(states, range(len(states)), strict=True))
        for row, tally in zip(counts, self._tallies, strict=True):
            for state, count in tally.items():
                if (at := position.get(fold(state))) is not None:
                    row[at] += count
        return counts
