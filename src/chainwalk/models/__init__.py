"""Textbook chains. Each is an ordinary `Chain`, or an `ImplicitChain` if it has no end."""

from chainwalk.models.lines import (
    bernoulli_counter,
    birth_death,
    ehrenfest,
    gamblers_ruin,
    population,
    queue,
    ring_walk,
    segment_walk,
)
from chainwalk.models.small import (
    absorbing_two_state,
    binary_channel,
    independent,
    two_level,
    two_state,
    weather,
)
from chainwalk.models.unbounded import (
    integer_walk,
    recurrence,
    unbounded_counter,
    unbounded_population,
)

__all__ = [
    "absorbing_two_state",
    "bernoulli_counter",
    "binary_channel",
    "birth_death",
    "ehrenfest",
    "gamblers_ruin",
    "independent",
    "integer_walk",
    "population",
    "queue",
    "recurrence",
    "ring_walk",
    "segment_walk",
    "two_level",
    "two_state",
    "unbounded_counter",
    "unbounded_population",
    "weather",
]
