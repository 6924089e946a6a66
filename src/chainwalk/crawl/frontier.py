"""What a crawl has discovered and fetched, of a live site or of a stored graph in a replay."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np

from chainwalk.core.chain import Chain
from chainwalk.core.implicit import ImplicitChain
from chainwalk.core.states import State, States
from chainwalk.core.weights import arcs_from_edges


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
        self._position: dict[State, int] = {}
        self._sources, self._targets, self._weights = array("i"), array("i"), array("d")
        self._max_depth = np.inf if max_depth is None else max_depth
        self.discover(seeds, 0)

    def discover(self, states: Iterable[State], depth: int) -> None:
        for state in states:
            if state not in self._depth:
                self._position[state] = len(self.known)
                self.known.append(state)
            elif self._depth[state] <= depth:
                continue
            self._depth[state] = depth
            if depth <= self._max_depth and state not in self.fetched:
                self.waiting.add(state)

    def fetch(self, state: State) -> None:
        """Raises `BudgetError` once no more may be fetched."""
        row, depth = self.terrain.out_edges(state).as_dict(), self._depth[state]
        names = dict.fromkeys([state, self.terrain.fold(state)])
        new_names = [name for name in names if name not in self.fetched]
        for name in names:
            self.fetched[name] = row
            self.waiting.discard(name)
            self.discover([name], depth)
        self.discover(row, depth + 1)
        for name in new_names:
            self._sources.extend([self._position[name]] * len(row))
            self._targets.extend(map(self._position.__getitem__, row))
            self._weights.extend(row.values())

    def links_seen(self, *, numbered: bool = False) -> Chain:
        """The known pages, with the links of those that were fetched. Labels take time to index."""
        states = States.numbered(len(self.known)) if numbered else States.distinct(self.known)
        edges = np.array(self._sources), np.array(self._targets), np.array(self._weights)
        return Chain(states, arcs_from_edges(states, *edges))
