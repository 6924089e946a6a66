"""Change a graph, and see who gains."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from chainwalk.core.arcs import find_arc
from chainwalk.core.arrays import Flags, Floats, Integers
from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.checks import whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_distribution
from chainwalk.core.edges import split_edges
from chainwalk.core.errors import InputError
from chainwalk.core.memory import require_memory
from chainwalk.core.results import largest_first
from chainwalk.core.states import State, States
from chainwalk.core.weights import arcs_from_edges, name_edge
from chainwalk.core.wording import quoted
from chainwalk.experiments.outcome import Experiment, table_of
from chainwalk.experiments.places import Places, exact_scores

_NOISE = 1e-11


def what_if(
    chain: ChainLike,
    *,
    add: Iterable[Any] = (),
    remove: Iterable[tuple[State, State]] = (),
    add_pages: Iterable[State] = (),
    remove_pages: Iterable[State] = (),
    farm: State = None,
    farm_size: int = 100,
    trusted: Distribution = None,
    top: int = 10,
    damping: float = 0.85,
) -> Experiment:
    """PageRank before and after a change, for the `top` gainers and as many losers.

    Parameters
    ----------
    add, remove
        Links, as (source, target). An added link may have a weight, which adds to any there is.
    add_pages, remove_pages
        A new page must be named here before `add` links it, so that a typo is not taken for one.
    farm, farm_size
        Attach so many new pages that link to this page, and that it links to.
    trusted
        Repeat the experiment with the surfer jumping only to these pages.

    Examples
    --------
    >>> star = Chain.from_edges([("a", "hub"), ("b", "hub"), ("hub", "a"), ("hub", "b")])
    >>> what_if(star, farm="a", farm_size=10).table.row(0, named=True)["place_after"]
    1
    """
    chain, top = as_chain(chain), whole_number("top", top, least=1)
    n_farm = 0 if farm is None else whole_number("farm_size", farm_size, least=1)
    require_memory(200 * n_farm, f"a farm of {n_farm:,} pages", "attach a smaller one")
    new_pages = [add_pages] if isinstance(add_pages, str | int) else list(add_pages)
    states = States.of([*chain.states, *new_pages]) if new_pages else chain.states
    is_kept = np.ones(len(states) + n_farm, bool)
    is_kept[states.select(remove_pages)] = False
    changed = _edited(chain, states, list(add), list(remove), farm, is_kept)
    if is_kept.all() and arcs_of(changed).equals(arcs_of(chain)):
        raise InputError("nothing would change; add or remove a link or a page, or attach a farm")

    jumps: dict[str, Floats | None] = {"uniform": None}
    if trusted is not None:
        jumps["trusted"] = as_distribution(chain.states, trusted, "trusted")
    tables, findings = [], []
    for rule, jump in jumps.items():
        shift = _Shift(chain, changed, states, is_kept, damping, jump)
        gainers, losers = shift.leaders(top, 1), shift.leaders(top, -1)
        watched = [] if farm is None else [states.index(farm)]
        tables.append(shift.table(rule, np.union1d(np.r_[gainers, losers], watched).astype(int)))
        opening = f"With jumps to {'all' if jump is None else 'the trusted'} pages,"
        if farm is not None:
            held = f"the farm holds {shift.after[len(states) :].sum():.3g} of the rank"
            findings.append(f"{opening} {held}, and {shift.story(watched[0])}.")
        else:
            moved = abs(shift.gain).sum() / 2 if len(gainers) else 0
            findings.append(f"{opening} {moved:.3g} of the rank moves.")
            findings += [f"The largest gain: {shift.story(at)}." for at in gainers[:1]]
            findings += [f"The largest loss: {shift.story(at)}." for at in losers[:1]]
    return Experiment("what-if", findings, {"changes": pl.concat(tables)})


class _Shift:
    """Scores and places before and after, over the old pages, the new ones and the farm's."""

    def __init__(
        self,
        chain: Chain,
        changed: Chain,
        states: States,
        is_kept: Flags,
        damping: float,
        jump: Floats | None,
    ) -> None:
        self._states, self._n_old, self._is_kept = states, chain.n_states, is_kept
        padding = 0, len(is_kept) - chain.n_states
        self.before = np.pad(exact_scores(chain, damping, jump), padding)
        if jump is not None and not (jump := np.pad(jump, padding)[is_kept]).any():
            raise InputError("every trusted page would be removed")
        self.after = np.zeros(len(is_kept))
        self.after[is_kept] = exact_scores(changed, damping, jump)
        self.gain = (self.after - self.before)[: len(states)]
        self._old, self._new = Places.of(self.before).place, Places.of(self.after).place

    def leaders(self, top: int, sign: int) -> Integers:
        gain = sign * self.gain
        return largest_first(gain, min(top, int(np.count_nonzero(gain > _NOISE))))

    def story(self, at: int) -> str:
        was, now = (
            f"{scores[at]:.3g} (place {places[at]:,})" if scores[at] else "nothing"
            for scores, places in ((self.before, self._old), (self.after, self._new))
        )
        return f"{quoted(self._states[at])} goes from {was} to {now}"

    def table(self, rule: str, rows: Integers) -> pl.DataFrame:
        rows = rows[np.argsort(-self.gain[rows], kind="stable")]
        columns = {
            "teleport": pl.Series([rule] * len(rows), dtype=pl.String),
            "state": self._states.take(rows),
            "before": self.before[rows],
            "after": self.after[rows],
            "gain": self.gain[rows],
            "place_before": pl.Series(self._old[rows]).set(pl.Series(rows >= self._n_old), None),
            "place_after": pl.Series(self._new[rows]).set(pl.Series(~self._is_kept[rows]), None),
        }
        return table_of(columns)


def _edited(
    chain: Chain, states: States, add: list[Any], remove: list[Any], farm: State, is_kept: Flags
) -> Chain:
    """The new graph, on numbered states: the old pages, the new ones, and then the farm's."""
    arcs = arcs_of(chain)
    parts: list[tuple[Integers, Integers, Floats]] = [
        (arcs.sources(), arcs.targets, arcs.weights.copy())
    ]
    for source, target in zip(*split_edges(remove)[0].within(chain.states)[1:], strict=True):
        if (arc := find_arc(arcs, source, target)) < 0:
            raise InputError(
                f"cannot remove {name_edge(chain.states, source, target)}: there is none"
            )
        parts[0][2][arc] = 0
    ends, weights = split_edges(add)
    if unknown := [label for label in ends.states if label not in states]:
        raise InputError(
            f"unknown state {quoted(unknown[0])}; if it is a new page, pass add_pages="
        )
    added = ends.within(states)[1:]
    for source, target in zip(*added, strict=True) if weights is None else ():
        if max(source, target) < chain.n_states and find_arc(arcs, source, target) >= 0:
            raise InputError(f"{name_edge(states, source, target)} is there already")
    parts.append((*added, np.ones(len(add)) if weights is None else weights))
    if farm is not None:
        pages = np.arange(len(states), len(is_kept))
        hub = np.full(len(pages), states.index(farm))
        parts.append((np.r_[pages, hub], np.r_[hub, pages], np.ones(2 * len(pages))))
    if not is_kept.any():
        raise InputError("every page would be removed")
    numbered = States.numbered(len(is_kept))
    edited = arcs_from_edges(numbered, *map(np.concatenate, zip(*parts, strict=True)))
    return Chain(States.numbered(int(is_kept.sum())), edited.among(np.flatnonzero(is_kept)))
