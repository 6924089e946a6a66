"""Gather what there is to say about a chain at a glance."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from chainwalk.core.chain import Chain, arcs_of, is_dead_end
from chainwalk.core.errors import ChainwalkError
from chainwalk.core.results import StateVector, largest_first
from chainwalk.core.wording import counted, listed
from chainwalk.exact.absorption import Absorption, absorption
from chainwalk.exact.balance import is_symmetric
from chainwalk.exact.mixing import mixing_time
from chainwalk.exact.solving.effort import BRIEF, only
from chainwalk.exact.stationary import stationary
from chainwalk.ranking.exact import pagerank
from chainwalk.structure.classification import classify

Rows = list[dict[str, Any]]
Answer = TypeVar("Answer")

_MOST_ARCS_TO_SOLVE = 5_000_000
_MOST_STATES_TO_MIX = 1_500
_ENDINGS_SHOWN = 5


@dataclass(frozen=True)
class Findings:
    """Plain values, fit for JSON. A trap is a recurrent class of a reducible chain with arcs.

    `periods` counts the recurrent classes of each period. `endings` are the likeliest recurrent
    classes from a uniform start, each named by its first state. What is costly is left as None,
    or empty.
    """

    notes: list[str]
    n_states: int
    n_arcs: int
    n_self_loops: int
    is_symmetric: bool
    n_classes: int
    largest_class: int
    n_recurrent_classes: int
    n_transient_states: int
    n_dead_ends: int
    n_traps: int
    largest_trap: int
    periods: dict[int, int]
    is_irreducible: bool
    is_aperiodic: bool
    is_ergodic: bool
    verdict: str
    mixing_time: int | None
    steps_to_end: float | None
    share_in_dead_ends: float | None
    endings: Rows
    stationary: Rows
    ranking: Rows


def summarize(chain: Chain, *, top: int = 10, progress: bool = False) -> Findings:
    """The structure of a chain, where its walkers end up, and its `top` states."""
    arcs, found = arcs_of(chain), classify(chain)
    recurrent_sizes, n_dead_ends = found.recurrent_classes.sizes, int(is_dead_end(chain).sum())
    n_traps = 0 if found.is_irreducible else len(recurrent_sizes) - n_dead_ends
    periods, how_many = np.unique(found.periods, return_counts=True)
    in_degrees = arcs.in_degrees()

    def leading(result: StateVector, name: str) -> Rows:
        return [
            {
                "state": chain.states[row],
                name: float(result.values[row]),
                "in_degree": int(in_degrees[row]),
            }
            for row in largest_first(result.values, top)
        ]

    has_stationary = len(recurrent_sizes) == 1 and not n_dead_ends
    equilibrium = _if_quick(stationary, chain) if has_stationary else None
    ending = _if_quick(absorption, chain) if len(recurrent_sizes) > 1 else None
    mixes = has_stationary and found.is_aperiodic and chain.n_states <= _MOST_STATES_TO_MIX
    verdict = _verdict(chain)
    if has_stationary and equilibrium is None:
        verdict += " That takes longer to find here: run `chainwalk stationary`."
    return Findings(
        notes=list(chain.notes),
        n_states=chain.n_states,
        n_arcs=len(arcs.targets),
        n_self_loops=int(np.count_nonzero(arcs.to_sparse().diagonal())),
        is_symmetric=is_symmetric(chain),
        n_classes=found.n_classes,
        largest_class=int(found.classes.sizes.max()),
        n_recurrent_classes=len(recurrent_sizes),
        n_transient_states=chain.n_states - int(recurrent_sizes.sum()),
        n_dead_ends=n_dead_ends,
        n_traps=n_traps,
        largest_trap=int(recurrent_sizes.max()) if n_traps else 0,
        periods=dict(zip(periods.tolist(), how_many.tolist(), strict=True)),
        is_irreducible=found.is_irreducible,
        is_aperiodic=found.is_aperiodic,
        is_ergodic=found.is_ergodic,
        verdict=verdict,
        mixing_time=_if_quick(lambda chain: int(mixing_time(chain)), chain) if mixes else None,
        steps_to_end=_if_quick(lambda _: ending.time, chain) if ending else None,
        share_in_dead_ends=float(ending.probabilities.values @ is_dead_end(chain))
        if ending
        else None,
        endings=_likeliest_endings(ending, min(top, _ENDINGS_SHOWN)) if ending else [],
        stationary=leading(equilibrium, "probability") if equilibrium else [],
        ranking=leading(pagerank(chain, progress=progress), "score"),
    )


def _if_quick(solve: Callable[[Chain], Answer], chain: Chain) -> Answer | None:
    if len(arcs_of(chain).targets) <= _MOST_ARCS_TO_SOLVE or is_symmetric(chain):
        with suppress(ChainwalkError), only(BRIEF):
            return solve(chain)
    return None


def _likeliest_endings(ending: Absorption, top: int) -> Rows:
    chances = ending.class_probabilities
    classes = ((ending.classes[number], chances[number]) for number in largest_first(chances, top))
    return [
        {"state": members[0], "probability": float(chance), "size": len(members)}
        for members, chance in classes
    ]


def _verdict(chain: Chain) -> str:
    found, dead_ends = classify(chain), chain.dead_ends
    recurrent = found.recurrent_classes
    if len(recurrent) > 1:
        places = [(len(dead_ends), "dead end"), (len(recurrent) - len(dead_ends), "trap")]
        return (
            f"A walker ends up in one of {' or '.join(counted(*p) for p in places if p[0])}, and "
            "never leaves. Which one can depend on its start and on chance, so there is no single "
            "stationary distribution. PageRank avoids this by letting the walker jump."
        )
    if dead_ends:
        return (
            f"Every walker ends up at the one dead end, {listed(dead_ends)}, and stays there, so "
            "a stationary distribution would say nothing. PageRank lets the walker jump out."
        )
    where = "A walker can reach every state from every other."
    if not found.is_irreducible:
        where = f"Every walker ends up in one trap of {counted(len(recurrent[0]), 'state')}"
        where += f" ({listed(recurrent[0])}), and never leaves."
    if (period := found.periods[0]) > 1:
        return (
            f"{where} It goes round {period:,} groups of states in turn, so its distribution can "
            "oscillate for ever, but its share of time in each state tends to the stationary one."
        )
    return f"{where} Wherever it starts, its distribution settles to the stationary one."
