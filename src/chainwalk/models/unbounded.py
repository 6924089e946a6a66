"""Textbook chains with infinitely many states. Each is an `ImplicitChain`."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from chainwalk.core.checks import fraction
from chainwalk.core.errors import InputError
from chainwalk.core.implicit import ImplicitChain
from chainwalk.models.lines import holding

Rate = float | Callable[[int], float]


def integer_walk(p: float = 0.5, q: float | None = None) -> ImplicitChain:
    """On all the integers, step up with probability `p` and down with `q` (by default 1 − p)."""
    p = fraction("p", p)
    q = 1 - p if q is None else fraction("q", q)
    hold = _hold(p, q, 0)
    return ImplicitChain(lambda n: {n - 1: q, n: hold, n + 1: p})


def unbounded_population(birth: Rate, death: Rate, *, extinction: bool = False) -> ImplicitChain:
    """A population or queue on 0, 1, 2 and so on. With `extinction`, 0 is never left.

    With constant rates and birth < death, the stationary distribution is geometric.
    """

    def successors(size: int) -> dict[int, float]:
        if size < 0:
            raise InputError(f"a population cannot be {size}")
        up = fraction(f"birth at {size}", birth(size) if callable(birth) else birth)
        down = fraction(f"death at {size}", death(size) if callable(death) else death)
        if size == 0:
            up, down = 0 if extinction else up, 0
        return {size - 1: down, size: _hold(up, down, size), size + 1: up}

    return ImplicitChain(successors)


def unbounded_counter(p: float) -> ImplicitChain:
    """The successes so far: Binomial(n, p) after n steps from 0."""
    return integer_walk(p, 0)


def recurrence(
    up: float, down: float, *, both_ways: bool = False
) -> Literal["positive recurrent", "null recurrent", "transient"]:
    """The kind of a birth–death chain with constant rates, on 0, 1, 2, ... or on all integers.

    Examples
    --------
    >>> recurrence(0.3, 0.5), recurrence(0.5, 0.5), recurrence(0.3, 0.5, both_ways=True)
    ('positive recurrent', 'null recurrent', 'transient')
    """
    _hold(fraction("up", up), fraction("down", down), 1)
    if up == down == 0:
        raise InputError("with both rates 0, every state is absorbing")
    if up == down:
        return "null recurrent"
    return "transient" if both_ways or up > down else "positive recurrent"


def _hold(up: float, down: float, state: int) -> float:
    return float(holding(np.array([up], float), np.array([down], float), first_state=state)[0])
