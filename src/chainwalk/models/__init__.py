"""Textbook chains. Each is an ordinary `Chain`."""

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

__all__ = [
    "absorbing_two_state",
    "bernoulli_counter",
    "binary_channel",
    "birth_death",
    "ehrenfest",
    "gamblers_ruin",
    "independent",
    "population",
    "queue",
    "ring_walk",
    "segment_walk",
    "two_level",
    "two_state",
    "weather",
]
