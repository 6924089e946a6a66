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
from chainwalk.core.results import Estimate, StateVector
from chainwalk.core.states import State, States
from chainwalk.crawl.frontier import Frontier
from chainwalk.walks.replicas import REPLICAS, combine_replicas

JumpRule = Literal["discovered", "seeds"]
DESTINATIONS = {"discovered": "the pages discovered", "seeds": "the seeds"}

_FEWEST_WALKS = 20_000
_WALKS_PER_PAGE = 32


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class InDegrees(StateVector):
    """An estimate of how many of the pages discovered link to each; `seen` of them surely do.

    It has no interval: the pages still waiting are no random sample, and the bias that follows
    goes up on some sites and down on others.
    """

    seen: Floats


class Surfer:
    """Walks that end with probability 1 − damping at each step, dealt in turn to 16 replicas."""

    def __init__(
        self, frontier: Frontier, damping: float, jump_to: JumpRule, seed: int, walks: int | None
    ) -> None:
        self._frontier, self.damping, self._random = frontier, damping, Random(seed).random
        self._most_walks = walks
        self._origins = frontier.known if jump_to == "discovered" else frontier.seeds
        self._tallies: list[Counter[State]] = [Counter() for _ in range(REPLICAS)]
        self.walks = 0

    def run(self) -> None:
        """Surf until nothing is waiting, or raise `BudgetError`."""
        frontier = self._frontier
        while frontier.waiting:
            usual = max(_FEWEST_WALKS, _WALKS_PER_PAGE * len(frontier.fetched))
            if self.walks >= (self._most_walks or usual):
                raise BudgetError(f"the limit of {self.walks:,} walks")
            self._walk(self._tallies[self.walks % REPLICAS])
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
        return combine_replicas(states, self._counts(states), 1 / REPLICAS, "counting visits")

    def in_degrees(self, seen: Chain) -> InDegrees:
        """The pages still waiting are taken to link as the least visited of those fetched do.

        A page is far likelier to link to one that links to it, so those are counted apart.
        """
        links: Sparse = seen.weights.astype(bool).astype(float)
        fetched = np.array([state in self._frontier.fetched for state in seen.states])
        visits = self._counts(seen.states).sum(axis=0)
        sample = fetched & (visits <= np.quantile(visits[fetched], 0.25))
        n_linked, n_linked_waiting = links @ sample, links @ ~fetched
        n_returning = links.multiply(links.T) @ sample
        returning = n_linked_waiting * _shares(n_returning, n_linked)
        others = (np.sum(~fetched) - n_linked_waiting) * _shares(
            sample @ links - n_returning, sample.sum() - n_linked
        )
        certain = links.sum(axis=0)
        return InDegrees(seen.states, certain + returning + others, "surfing", seen=certain)

    def _counts(self, states: States) -> Floats:
        counts, fold = np.zeros((REPLICAS, len(states))), self._frontier.terrain.fold
        position = dict(zip(states, range(len(states)), strict=True))
        for row, tally in zip(counts, self._tallies, strict=True):
            for state, count in tally.items():
                if (at := position.get(fold(state))) is not None:
                    row[at] += count
        return counts


def _shares(hits: Floats, trials: Floats) -> Floats:
    """Each page's own share, or where it had no trial, the share over all pages."""
    pooled = np.full(len(hits), hits.sum() / max(trials.sum(), 1))
    shares: Floats = np.divide(hits, trials, out=pooled, where=trials > 0)
    return shares
