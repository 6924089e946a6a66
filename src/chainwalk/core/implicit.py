"""A graph that is known only by asking a state for its out-edges."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from chainwalk.core.chain import Chain
from chainwalk.core.checks import whole_number
from chainwalk.core.errors import BudgetError, InputError
from chainwalk.core.states import State, States
from chainwalk.core.weights import arcs_from_edges, as_floats, check_weights
from chainwalk.core.wording import quoted

Successors = Callable[[State], Mapping[State, float] | Iterable[State]]


class OutEdges(NamedTuple):
    """A state's targets, their positive weights, and the running total of their probabilities."""

    targets: tuple[State, ...]
    weights: tuple[float, ...]
    cumulative: tuple[float, ...]

    def draw(self, point: float) -> State:
        """The target at a point of [0, 1)."""
        return self.targets[bisect_right(self.cumulative, point)]

    def as_dict(self) -> dict[State, float]:
        return dict(zip(self.targets, self.weights, strict=True))


class ImplicitChain:
    """A chain too large to store: the integers, a puzzle's positions, a remote service.

    Parameters
    ----------
    successors
        Gives a state's out-edges, as a mapping from states to weights or as just the states.
    cache_size
        How many of the latest states' answers are kept.
    budget
        How many times `successors` may be called in all. One more raises `BudgetError`.

    Attributes
    ----------
    calls
        How many times it has been called.

    Examples
    --------
    >>> import chainwalk as cw
    >>> integers = ImplicitChain(lambda n: {n + 1: 3, n - 1: 1})
    >>> cw.propagate(integers, 0, 2).to_dict(), integers.calls
    ({-2: 0.0625, 0: 0.375, 2: 0.5625}, 3)
    """

    def __init__(
        self, successors: Successors, *, cache_size: int = 100_000, budget: int | None = None
    ) -> None:
        if not callable(successors):
            raise InputError("successors must be a function from a state to its out-edges")
        self.calls = 0
        self.budget = None if budget is None else whole_number("budget", budget)
        self._successors = successors
        self.out_edges = lru_cache(whole_number("cache_size", cache_size))(self._ask)

    def _ask(self, state: State) -> OutEdges:
        if self.budget is not None and self.calls >= self.budget:
            raise BudgetError(
                f"the budget of {self.budget:,} calls ran out at the state {quoted(state)}; "
                "raise it, or ask for less"
            )
        self.calls += 1
        answer = self._successors(state)
        if isinstance(answer, str) or not isinstance(answer, Iterable):
            raise InputError(
                f"successors({quoted(state)}) gave {quoted(answer)}, not a mapping from states to "
                "weights or a collection of states"
            )
        row = weighed(answer, f"the edge {quoted(state)} -> ")
        if not (isinstance(state, tuple) or hasattr(answer, "items")) and any(
            type(end) is tuple and len(end) == 2 and type(end[1]) is float for end in row.targets
        ):
            raise InputError(
                f"successors({quoted(state)}) seems to give (state, weight) pairs; "
                "give a mapping from states to weights"
            )
        return row

    def fold(self, state: State) -> State:
        """The state that this one has turned out to be another name for, as a redirect is."""
        return state

    def __repr__(self) -> str:
        return f"<ImplicitChain: asked {self.calls:,} times>"


def weighed(given: Mapping[State, float] | Iterable[State], place: str) -> OutEdges:
    """States with their weights, checked. A state that is listed twice weighs 2."""
    try:
        pairs = dict(given.items()) if hasattr(given, "items") else Counter(given)
    except TypeError as error:
        raise InputError(f"{place}...: a state must be hashable ({error})") from None
    if not all(type(w) in (int, float) and 0 <= w < math.inf for w in pairs.values()):
        labels, numbers = list(pairs), as_floats(list(pairs.values()), "the weights")
        check_weights(numbers, lambda at, weight: f"weight {weight} on {place}{quoted(labels[at])}")
    positive = {state: float(weight) for state, weight in pairs.items() if weight > 0}
    largest = max(positive.values(), default=1.0)
    totals = list(accumulate(weight / largest for weight in positive.values()))
    cumulative = tuple(total / totals[-1] for total in totals)
    return OutEdges(tuple(positive), tuple(positive.values()), cumulative)


def chain_of_rows(states: States, rows: Mapping[State, Mapping[State, float]]) -> Chain:
    """The chain with these out-edges, less any that leave `states`. Others are dead ends."""
    position = dict(zip(states, range(len(states)), strict=True))
    lengths, targets, weights = list[int](), list[int](), list[float]()
    for state in states:
        row = rows.get(state, {})
        kept = [end for end in row if end in position]
        lengths.append(len(kept))
        targets += map(position.__getitem__, kept)
        weights += map(row.__getitem__, kept)
    ends = np.arange(len(states)).repeat(lengths), np.array(targets, np.int32)
    return Chain(states, arcs_from_edges(states, *ends, np.array(weights, float)))


def seeds_of(given: State | Mapping[State, float], name: str) -> OutEdges:
    """A start on an implicit chain: a state, a list or set of states, or a mapping to weights."""
    if given is None:
        raise InputError(f"an implicit chain has no list of states, so it needs {name}=")
    if isinstance(given, set):  # A set's order would make a seed's result vary between runs.
        given = sorted(given, key=repr)
    seeds = weighed(
        given if isinstance(given, list) or hasattr(given, "items") else [given], f"{name} "
    )
    if not seeds.targets:
        raise InputError(f"{name}: no state has a positive weight")
    return seeds
