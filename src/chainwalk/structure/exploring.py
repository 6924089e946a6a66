"""Turn a part of an implicit chain into a `Chain`."""

import warnings
from collections.abc import Iterable, Mapping

from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.checks import whole_number
from chainwalk.core.distributions import Distribution
from chainwalk.core.errors import BudgetError, InputError, TruncationWarning
from chainwalk.core.implicit import ImplicitChain, OutEdges, chain_of_rows, seeds_of
from chainwalk.core.states import State, States
from chainwalk.core.wording import counted

MOST_STATES = 1_000_000


def explore(
    implicit: ImplicitChain, start: Distribution, *, max_states: int | None = None
) -> Chain:
    """The states that can be reached from `start`, breadth first, with the arcs among them.

    If `max_states` or the budget stops the search, a `TruncationWarning` and the chain's `notes`
    say so. Arcs to states that were not explored are then left out. Without `max_states`, a chain
    that goes on past a million states is refused.

    Examples
    --------
    >>> explore(ImplicitChain(lambda n: [2 * n % 7]), 1).states
    [1, 2, 4]
    """
    if not isinstance(implicit, ImplicitChain):
        raise InputError("explore takes an ImplicitChain")
    most = MOST_STATES if max_states is None else whole_number("max_states", max_states, least=1)
    queue = list(seeds_of(start, "start").targets)
    seen, limit = set(queue), f"max_states={most:,}"
    rows: dict[State, OutEdges] = {}
    for state in queue:
        if max_states is None and len(queue) > most:
            raise InputError(
                f"over {most:,} states can be reached; pass max_states= to take the nearest so many"
            )
        if len(rows) == most:
            break
        try:
            rows[state] = implicit.out_edges(state)
        except BudgetError:
            if not rows:
                raise
            limit = "the budget"
            break
        queue += [target for target in rows[state].targets if target not in seen]
        seen.update(rows[state].targets)
    folded = dict.fromkeys(map(implicit.fold, rows))
    is_plain = folded.keys() == rows.keys()
    chain = _chain_of(
        rows if is_plain else {each: implicit.out_edges(each) for each in folded}, folded
    )
    if len(rows) == len(queue):
        return Chain(chain.states, arcs_of(chain), ["explored completely"])
    note = (
        f"exploration stopped at {limit}, and is incomplete: the arcs to "
        f"{counted(len(queue) - len(rows), 'further state')} are left out"
    )
    warnings.warn(note, TruncationWarning, stacklevel=2)
    return Chain(chain.states, arcs_of(chain), [note])


def surroundings(implicit: ImplicitChain, states: Iterable[State], steps: int = 1) -> Chain:
    """All that a walker from these states can use in so many steps. The rim is dead ends."""
    known, rows = dict.fromkeys(states), {}
    frontier = list(known)
    for _ in range(steps):
        rows.update({state: implicit.out_edges(state) for state in frontier})
        targets = (target for state in frontier for target in rows[state].targets)
        frontier = list(dict.fromkeys(target for target in targets if target not in known))
        known.update(dict.fromkeys(frontier))
        if not frontier:
            break
        if steps > 1 and len(known) > MOST_STATES:
            raise InputError(
                f"over {MOST_STATES:,} states can be reached in {steps:,} steps; "
                "ask for fewer steps, or call estimate_distribution"
            )
    return _chain_of(rows, known)


def _chain_of(rows: Mapping[State, OutEdges], states: Mapping[State, object]) -> Chain:
    return chain_of_rows(States.found(states), {state: rows[state].as_dict() for state in rows})
