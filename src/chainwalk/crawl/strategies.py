"""Orders in which to fetch. Each runs until nothing is waiting, or raises `BudgetError`."""

from typing import Literal

import numpy as np

from chainwalk.core.results import largest_first
from chainwalk.crawl.frontier import Frontier
from chainwalk.crawl.surfing import Surfer
from chainwalk.ranking.exact import pagerank

Strategy = Literal["breadth-first", "best-first", "surfer"]

_LOOKAHEAD = 64
# The ranks are solved again whenever the fetched pages have grown by this share.
_GROWTH = 0.1


def run_strategy(strategy: Strategy, frontier: Frontier, surfer: Surfer) -> None:
    if strategy == "surfer":
        surfer.run()
    elif strategy == "best-first":
        best_first(frontier, surfer.damping)
    else:
        breadth_first(frontier)


def breadth_first(frontier: Frontier) -> None:
    asked = 0
    for done, state in enumerate(frontier.known):
        ahead = frontier.known[asked : done + _LOOKAHEAD]
        asked += len(ahead)
        frontier.terrain.ask_ahead(page for page in ahead if page in frontier.waiting)
        if state in frontier.waiting:
            frontier.fetch(state)


def best_first(frontier: Frontier, damping: float) -> None:
    """Fetch the waiting pages whose PageRank on the links seen is highest."""
    while frontier.waiting:
        size = max(1, int(_GROWTH * len(frontier.fetched)))
        if len(frontier.waiting) <= size:  # There is no choice, as along a calendar.
            batch = sorted(frontier.waiting)
        else:
            is_waiting = np.fromiter(map(frontier.waiting.__contains__, frontier.known), bool)
            seen = frontier.links_seen(numbered=True)
            ranks = pagerank(seen, damping=damping, tol=1e-6, workers=1).values
            batch = [frontier.known[at] for at in largest_first(ranks * is_waiting, size)]
        frontier.terrain.ask_ahead(batch)
        for state in batch:
            frontier.fetch(state)
