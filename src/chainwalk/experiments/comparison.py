"""How far two rankings agree."""

from typing import Any

import numpy as np
import polars as pl

from chainwalk.core.arrays import Floats
from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.checks import whole_number
from chainwalk.core.convert import as_chain
from chainwalk.core.errors import InputError
from chainwalk.core.results import StateVector, largest_first
from chainwalk.core.states import States
from chainwalk.core.streams import Seed
from chainwalk.core.weights import as_floats
from chainwalk.core.wording import counted, quoted
from chainwalk.experiments.outcome import Experiment, table_of
from chainwalk.experiments.places import (
    Places,
    exact_scores,
    kendall_tau,
    overlap,
    rank_biased_overlap,
)
from chainwalk.ranking.surfer import pagerank_by_walking

_MOVERS = 5


def compare(
    first: Any, second: Any = None, *, top: int = 10, damping: float = 0.85, rng: Seed = None
) -> Experiment:
    """Top-k overlap, Kendall's tau, rank-biased overlap, and the biggest movers.

    Each of `first` and `second` is a graph, which stands for its exact PageRank, or scores: a
    `StateVector` or a mapping. A state that only one of them has comes last in the other. If
    `first` is a graph, `second` may be "walk" or "in-degree", and is by default both in turn.

    Examples
    --------
    >>> result = compare({"a": 3, "b": 2, "c": 1}, {"a": 3, "b": 1, "c": 2}, top=2)
    >>> result.table["overlap"].item(), round(result.table["kendall_tau"].item(), 3)
    (1.0, 0.333)
    """
    top = whole_number("top", top, least=1)
    if second is None or isinstance(second, str):
        chain = as_chain(first)
        states, own = chain.states, exact_scores(chain, damping)
        names = ["walk", "in-degree"] if second is None else [second]
        others = {name: _scores_by(name, chain, damping, rng) for name in names}
        shared = np.arange(len(states))
        base, remarks = "exact PageRank", list[str]()
    else:
        given = _as_scores(first, damping), _as_scores(second, damping)
        states, own, other, remarks = _aligned(*given)
        shared = np.intersect1d(states.positions(given[0][0]), states.positions(given[1][0]))
        base, others = "the first ranking", {"second": other}
    top, places = min(top, len(states)), Places.of(own)
    measures, movers, findings, curves = [], [], [], []
    depths = np.unique(np.geomspace(1, len(states), 12).round().astype(int)).tolist()
    for name, scores in others.items():
        theirs = Places.of(scores)
        common = overlap(places, theirs, top)
        tau = kendall_tau(places.among(shared), theirs.among(shared))
        measures.append((name, top, common, tau, rank_biased_overlap(places, theirs)))
        curves += [(name, depth, overlap(places, theirs, depth) / depth) for depth in depths]
        leaders = np.union1d(places.top(top), theirs.top(top))
        jumps = abs(np.log(theirs.place[leaders] / places.place[leaders]))
        moved = leaders[largest_first(jumps, min(_MOVERS, int(np.count_nonzero(jumps))))]
        movers += [(name, at, places.place[at], theirs.place[at]) for at in moved]
        findings.append(
            f"The {name} ranking shares {common:.3g} of its top {top:,} with {base}"
            + (
                "."
                if tau is None
                else f"; over the {len(shared):,} states in both, Kendall's tau is {tau:.2f}."
            )
        )
        findings += [
            f"Its biggest mover is {quoted(states[at])}, from place {places.place[at]:,} to "
            f"{theirs.place[at]:,}."
            for at in moved[:1]
        ]
    headings = "against", "top", "overlap", "kendall_tau", "rank_biased_overlap"
    columns = dict(zip(headings, map(list, zip(*measures, strict=True)), strict=True))
    at, before, after = np.array([mover[1:] for mover in movers], int).reshape(-1, 3).T
    moves: dict[str, Any] = {"against": [mover[0] for mover in movers], "state": states.take(at)}
    moves |= {"place": before, "other_place": after}
    tables = {"measures": table_of(columns), "movers": table_of(moves)}
    tables["depths"] = pl.DataFrame(curves, ["against", "top", "share"], orient="row")
    return Experiment("compare", findings + remarks, tables)


def _scores_by(name: str, chain: Chain, damping: float, rng: Seed) -> Floats:
    if name == "walk":
        return pagerank_by_walking(chain, damping=damping, rng=rng).values
    if name == "in-degree":
        return arcs_of(chain).in_degrees().astype(float)
    raise InputError(f"compare with 'walk', 'in-degree', a graph or scores, not {quoted(name)}")


def _as_scores(given: Any, damping: float) -> tuple[States, Floats]:
    if isinstance(given, StateVector):
        states, scores = given.states, given.values
    elif hasattr(given, "items") and not hasattr(given, "columns"):
        pairs = dict(given.items())
        states, scores = States.of(pairs), as_floats(list(pairs.values()), "the scores")
    else:
        chain = as_chain(given)
        states, scores = chain.states, exact_scores(chain, damping)
    if scores.ndim != 1 or not len(scores) or not np.isfinite(scores).all():
        raise InputError("a ranking needs one finite score for each state")
    return states, scores


def _aligned(
    first: tuple[States, Floats], second: tuple[States, Floats]
) -> tuple[States, Floats, Floats, list[str]]:
    states = (
        first[0] if first[0] == second[0] else States.found(dict.fromkeys([*first[0], *second[0]]))
    )
    if len(states) == len(first[0]) + len(second[0]):
        raise InputError(
            f"the rankings have no state in common: one has {quoted(first[0][0])}, "
            f"and the other {quoted(second[0][0])}"
        )
    columns, remarks = [], []
    for (own, scores), name in ((first, "first"), (second, "second")):
        columns.append(np.full(len(states), scores.min() - abs(scores.min()) - 1))
        columns[-1][states.positions(own)] = scores
        if missing := len(states) - len(own):
            remarks.append(f"The {name} ranking lacks {counted(missing, 'state')}, placed last.")
    return states, columns[0], columns[1], remarks
