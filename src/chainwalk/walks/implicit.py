"""Walks on an implicit chain. Asking is the cost, so these run in Python."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random

from chainwalk.core.distributions import Distribution
from chainwalk.core.implicit import ImplicitChain, OutEdges, seeds_of
from chainwalk.core.states import State
from chainwalk.core.streams import Seed, draw_key


class Asker:
    """Makes walks from a start, one after another, with one random stream."""

    def __init__(
        self, chain: ImplicitChain, start: Distribution, rng: Seed, name: str = "start"
    ) -> None:
        self.chain, self.seeds = chain, seeds_of(start, name)
        self.random = Random(int(draw_key(rng))).random
        self.dead_ends: set[State] = set()

    def draw(self, row: OutEdges) -> State:
        return row.draw(self.random())

    def walk(self, at_dead_end: str = "stay", restart: float = 0.0) -> Iterator[State]:
        """The start, and then each state in turn."""
        state, out_edges = self.draw(self.seeds), self.chain.out_edges
        while True:
            yield state
            if restart and self.random() < restart:
                state = self.draw(self.seeds)
            elif (row := out_edges(state)).targets:
                state = self.draw(row)
            else:
                self.dead_ends.add(state)
                if at_dead_end == "stop":
                    return
                if at_dead_end == "restart":
                    state = self.draw(self.seeds)

    def occupancies(self, walkers: int, times: list[int]) -> list[Counter[State]]:
        """How many of the walkers are in each state at each of these times, which ascend."""
        counts: list[Counter[State]] = [Counter() for _ in times]
        for _ in range(walkers):
            walk, now = self.walk(), -1
            for count, time in zip(counts, times, strict=True):
                if time > now:
                    state, now = next(islice(walk, time - now - 1, None)), time
                count[state] += 1
        return counts
