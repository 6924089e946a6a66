"""Arguments that give a number to each state: starts, teleports and functions of the state."""

from collections.abc import Callable, Iterable, Set
from typing import Any

import numpy as np

from chainwalk.core.arrays import Flags, Floats, Integers
from chainwalk.core.errors import InputError
from chainwalk.core.results import StateVector
from chainwalk.core.states import State, States
from chainwalk.core.weights import as_floats, check_weights
from chainwalk.core.wording import quoted

# A state, a set of states, a mapping from states to weights, a StateVector, an array of floats
# in the order of the states, or None for all states alike.
Distribution = Any
# A function of the label, a mapping, a StateVector, or an array in the order of the states.
StateFunction = Any


def as_distribution(states: States, given: Distribution, name: str) -> Floats:
    """The probability of each state. Errors speak of the argument by its `name`."""
    if given is None:
        return np.full(len(states), 1 / len(states))
    try:
        weights = _weights_of(states, given)
        check_weights(weights, lambda at, weight: f"weight {weight} on {quoted(states[at])}")
        if not weights.any():
            raise InputError("no state has a positive weight")
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    scaled: Floats = weights / weights.max()  # So that the sum cannot overflow.
    scaled /= scaled.sum()
    return scaled


def as_mask(states: States, given: State, name: str) -> Flags:
    """Which states are meant by one state, or by a collection of them."""
    mask = np.zeros(len(states), bool)
    try:
        mask[states.select(given)] = True
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if not mask.any():
        raise InputError(f"{name} must hold at least one state")
    return mask


def as_function(states: States, given: StateFunction, name: str) -> Callable[[Integers], Floats]:
    """A function from positions to values. A user's callable is asked once a state, on need."""
    if callable(given):
        values, known = np.zeros(len(states)), np.zeros(len(states), bool)
    else:
        values, known = values_of(states, given), np.ones(len(states), bool)

    def at(positions: Integers) -> Floats:
        if len(new := positions[~known[positions]]):
            answers = as_floats([given(state) for state in states.take(new)], name)
            if answers.ndim != 1:
                raise InputError(f"{name} must give one number for each state")
            values[new], known[new] = answers, True
        found = values[positions]
        if not np.isfinite(found).all():
            worst = positions[np.isfinite(found).argmin()]
            raise InputError(f"{name} is {values[worst]} at the state {quoted(states[worst])}")
        return found

    return at


def values_of(states: States, given: Any, missing: float = 0.0) -> Floats:
    """A value for each state, from a mapping (`missing` where it is silent) or from an array."""
    if isinstance(given, StateVector) and given.states == states:
        return given.values
    if hasattr(given, "items"):
        pairs: dict[State, Any] = dict(given.items())
        values = np.full(len(states), float(missing))
        values[states.positions(list(pairs))] = as_floats(list(pairs.values()), "the mapping")
        return values
    values = as_floats(given, "the array")
    if values.shape != (len(states),):
        raise InputError(f"an array of shape {values.shape} was given for {len(states):,} states")
    return values


def _weights_of(states: States, given: Distribution) -> Floats:
    if given not in states and (hasattr(given, "items") or _is_weight_array(states, given)):
        return values_of(states, given)
    return np.bincount(states.select(given), minlength=len(states)).astype(np.float64)


def _is_weight_array(states: States, given: object) -> bool:
    """Whether a sequence lists weights and not states. One that could be either is refused."""
    if isinstance(given, str | Set | States | range) or not isinstance(given, Iterable):
        return False
    if not isinstance(given, np.ndarray | list | tuple):
        return False
    if not all(isinstance(item, int | float | np.number) for item in given):
        return False
    if any(isinstance(item, float | np.floating) for item in given):
        return True
    if len(given) == len(states) and all(item in states for item in given):
        raise InputError(
            f"{quoted(given)} could be states or their weights; "
            "pass a set of states, or a mapping from states to weights"
        )
    return len(given) == len(states)
