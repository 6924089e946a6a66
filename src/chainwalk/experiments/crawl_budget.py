"""Replay the crawler's own strategies on a stored graph, whose true ranking is known."""

from collections.abc import Iterable
from contextlib import suppress
from typing import get_args

import numpy as np

from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.checks import one_of, whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_mask
from chainwalk.core.errors import BudgetError, InputError
from chainwalk.core.results import StateVector
from chainwalk.core.streams import Seed, draw_key
from chainwalk.core.wording import counted, listed
from chainwalk.crawl.frontier import Frontier, Terrain
from chainwalk.crawl.strategies import Strategy, run_strategy
from chainwalk.crawl.surfing import DESTINATIONS, JumpRule, Surfer
from chainwalk.experiments.outcome import Experiment, table_of
from chainwalk.experiments.places import Places, exact_scores
from chainwalk.ranking.exact import pagerank
from chainwalk.structure.classification import classify
from chainwalk.structure.reach import reachable_from

_SHARES = 0.005, 0.01, 0.02, 0.05, 0.1
_SHARES_OF_SMALL = 0.02, 0.05, 0.1, 0.25, 0.5
_SMALL = 20_000
_MOST_DEFAULT_PAGES = 50_000


def crawl_budget(
    chain: ChainLike,
    *,
    start: Distribution = None,
    budgets: Iterable[int] | None = None,
    top: int = 100,
    damping: float = 0.85,
    jump_to: JumpRule = "discovered",
    rng: Seed = None,
) -> Experiment:
    """How much of the true top each strategy finds for each budget of pages.

    The table counts the true top pages that were fetched, those in the top by PageRank solved on
    the links seen, and for the surfer those in the top by visits. By default the crawl starts
    at the page of the largest class that has the most out-links, as a home page does; and `top`
    is at most a tenth of the pages.
    """
    chain, seed = as_chain(chain), int(draw_key(rng))
    one_of("jump_to", jump_to, JumpRule)
    top = min(whole_number("top", top, least=1), max(1, chain.n_states // 10))
    truth = Places.of(exact_scores(chain, damping))
    is_seed = as_mask(chain.states, _home(chain) if start is None else start, "start")
    reachable = reachable_from(chain, is_seed)
    sizes = _budgets(budgets, int(reachable.sum()))

    def found(result: StateVector) -> float:
        scores = np.full(chain.n_states, -1.0)
        scores[np.asarray(result.states)] = result.values
        share = np.minimum(truth.share_in_top(top), Places.of(scores).share_in_top(top))
        return float(share[scores >= 0].sum())

    rows = []
    for strategy in get_args(Strategy):
        for size in sizes:
            frontier = Frontier(_terrain(chain, size), np.flatnonzero(is_seed).tolist(), None)
            surfer = Surfer(frontier, damping, jump_to, seed, None)
            with suppress(BudgetError):
                run_strategy(strategy, frontier, surfer)
            seen = frontier.links_seen()
            teleport = set(frontier.seeds) if jump_to == "seeds" else None
            rows.append(
                {
                    "strategy": strategy,
                    "budget": size,
                    "pages": len(frontier.fetched),
                    "top": top,
                    "top_fetched": truth.share_in_top(top)[list(frontier.fetched)].sum(),
                    "top_by_solving": found(pagerank(seen, damping=damping, teleport=teleport)),
                    "top_by_visits": found(surfer.visits(seen.states)) if surfer.walks else None,
                }
            )
    last = [row for row in rows if row["budget"] == sizes[-1]]
    findings = [
        f"From {listed(chain.states.take(is_seed))}, a crawl can reach "
        f"{counted(int(reachable.sum()), 'page')}, among them "
        f"{truth.share_in_top(top)[reachable].sum():.3g} of the true top {top:,}.",
        f"With a budget of {counted(sizes[-1], 'page')}, PageRank on the links seen finds "
        + ", ".join(f"{row['top_by_solving']:.3g} of them by {row['strategy']}" for row in last)
        + ".",
    ]
    if (visits := last[-1]["top_by_visits"]) is not None:
        findings.append(
            f"The surfer's visits alone find {visits:.3g}, jumping to {DESTINATIONS[jump_to]}."
        )
    table = table_of({name: [row[name] for row in rows] for name in rows[0]})
    return Experiment("crawl-budget", findings, {"budgets": table})


def _home(chain: Chain) -> set[object]:
    classes = classify(chain).classes
    degrees = arcs_of(chain).out_degrees()
    members = classes.positions(int(classes.sizes.argmax()))
    home = members[degrees[members].argmax()] if len(members) > 1 else degrees.argmax()
    return {chain.states[int(home)]}


def _budgets(given: Iterable[int] | None, reachable: int) -> list[int]:
    if given is None:
        shares = np.array(_SHARES_OF_SMALL if reachable < _SMALL else _SHARES)
        scale = min(reachable, _MOST_DEFAULT_PAGES / shares[-1])
        given = np.ceil(shares * scale).astype(int).tolist()
    if not (sizes := sorted({whole_number("a budget", size, least=1) for size in given})):
        raise InputError("budgets must list at least one number of pages")
    return sizes


def _terrain(chain: Chain, budget: int) -> Terrain:
    """The graph as a crawler meets it, with positions for states."""
    offsets, targets, weights = arcs_of(chain)

    def successors(position: int) -> dict[int, float]:
        row = slice(offsets[position], offsets[position + 1])
        return dict(zip(targets[row].tolist(), weights[row].tolist(), strict=True))

    return Terrain(successors, cache_size=budget + 1, budget=budget)
