"""What a crawl has discovered and fetched, of a live site or of a stored graph in a replay."""

from collections.abc import Iterable, Sequence

import numpy as np

from chainwalk.core.chain import Chain
from chainwalk.core.implicit import ImplicitChain, chain_of_rows
from chainwalk.core.states import State, States


class Terrain(ImplicitChain):
    """An implicit chain whose states may be asked for ahead."""

    def ask_ahead(self, states: Iterable[State]) -> None:
        """These will be needed soon, in this order."""


class Frontier:
    """The pages known so far, in order of discovery.

    Attributes
    ----------
    fetched
        The out-edges of each page, in the order of fetching.
    waiting
        The known pages that are within the depth and have not been fetched.
    """

    def __init__(self, terrain: Terrain, seeds: Sequence[State], max_depth: int | None) -> None:
        self.terrain, self.seeds = terrain, seeds
        self.known: list[State] = []
        self.fetched: dict[State, dict[State, float]] = {}
        self.waiting: set[State] = set()
        self._depth: dict[State, int] = {}
        self._max_depth = np.inf if max_depth is None else max_depth
        self.discover(seeds, 0)

    def discover(self, states: Iterable[State], depth: int) -> None:
        for state in states:
            if state not in self._depth:
                self.known.append(state)
            elif self._depth[state] <= depth:
                continue
            self._depth[state] = depth
            if depth <= self._max_depth and state not in self.fetched:
                self.waiting.add(state)

    def fetch(self, state: State) -> None:
        """Raises `BudgetError` once no more may be fetched."""
        row, depth = self.terrain.out_edges(state).as_dict(), self._depth[state]
        for name in (state, self.terrain.fold(state)):
            self.fetched[name] = row
            self.waiting.discard(name)
            self.discover([name], depth)
        self.discover(row, depth + 1)

    def links_seen(self) -> Chain:
        """The known pages, with the links of those that were fetched."""
        return chain_of_rows(States.distinct(self.known), self.fetched)
