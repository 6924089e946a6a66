"""Chains that move one step up or down a line or a ring of states."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
import scipy

from chainwalk.core.arcs import Arcs
from chainwalk.core.arrays import EPSILON, Floats
from chainwalk.core.chain import Chain
from chainwalk.core.checks import fraction, whole_number
from chainwalk.core.errors import InputError
from chainwalk.core.memory import require_memory
from chainwalk.core.states import States
from chainwalk.core.weights import arcs_from_edges, as_floats

End = Literal["reflecting", "absorbing"]
# A probability, one for each state, or a function of the state.
Rate = float | Sequence[float] | Floats | Callable[[int], float]


def birth_death(
    n_states: int, up: Rate, down: Rate, *, lower: End = "reflecting", upper: End = "reflecting"
) -> Chain:
    """On the states 0 to n − 1, step up or down with these probabilities, and otherwise hold.

    At a reflecting end, a step that would leave the line holds instead. An absorbing end is
    never left.

    Examples
    --------
    >>> birth_death(3, up=0.2, down=0.5, upper="absorbing").matrix.toarray()
    array([[0.8, 0.2, 0. ],
           [0.5, 0.3, 0.2],
           [0. , 0. , 1. ]])
    """
    n = _size("n_states", n_states, least=1)
    ups, downs = _rates("up", up, n), _rates("down", down, n)
    downs[0] = ups[-1] = 0
    for name, end, state in (("lower", lower, 0), ("upper", upper, -1)):
        if end not in ("reflecting", "absorbing"):
            raise InputError(f"{name} must be 'reflecting' or 'absorbing', not {end!r}")
        if end == "absorbing":
            ups[state] = downs[state] = 0
    diagonals: Any = [downs[1:], holding(ups, downs), ups[:-1]]
    matrix = scipy.sparse.diags_array(diagonals, offsets=[-1, 0, 1], shape=(n, n), format="csr")
    return Chain(States.numbered(n), Arcs.from_sparse(matrix))


def population(capacity: int, birth: Rate, death: Rate, *, extinction: bool = False) -> Chain:
    """A population of 0 to `capacity`, with at most one birth or death in a step.

    With `extinction`, a population of 0 stays 0.
    """
    n = _size("capacity", capacity, least=1) + 1
    births, deaths = _rates("birth", birth, n), _rates("death", death, n)
    return birth_death(n, births, deaths, lower="absorbing" if extinction else "reflecting")


def queue(capacity: int, arrival: Rate, service: Rate) -> Chain:
    """A queue of 0 to `capacity` customers, with at most one arrival or departure in a step.

    With constant rates, the stationary probability of k is in proportion to (arrival / service)ᵏ.
    """
    n = _size("capacity", capacity, least=1) + 1
    return birth_death(n, _rates("arrival", arrival, n), _rates("service", service, n))


def gamblers_ruin(goal: int, p: float = 0.5) -> Chain:
    """A fortune of 0 to `goal` that gains 1 with probability `p`, else loses 1, until an end."""
    n, p = _size("goal", goal, least=1) + 1, fraction("p", p)
    return birth_death(n, p, 1 - p, lower="absorbing", upper="absorbing")


def ehrenfest(balls: int) -> Chain:
    """How many `balls` are in the first of two urns, when a random one changes urn each step.

    The stationary distribution is Binomial(balls, 1/2), and the period is 2.
    """
    inside = np.arange(_size("balls", balls, least=1) + 1)
    return birth_death(len(inside), inside[::-1] / balls, inside / balls)


def bernoulli_counter(limit: int, p: float) -> Chain:
    """The successes so far, counted up to `limit`: Binomial(n, p) after n ≤ `limit` steps."""
    return birth_death(_size("limit", limit, least=1) + 1, fraction("p", p), 0)


def segment_walk(
    n_states: int, p: float = 0.5, q: float | None = None, *, ends: End = "reflecting"
) -> Chain:
    """Step right with probability `p` and left with `q` (by default 1 − p), on 0 to n − 1."""
    p = fraction("p", p)
    return birth_death(
        n_states, p, 1 - p if q is None else fraction("q", q), lower=ends, upper=ends
    )


def ring_walk(n_states: int, p: float = 0.5, q: float | None = None) -> Chain:
    """Step forward with probability `p` and back with `q` (by default 1 − p), modulo n."""
    n, p = _size("n_states", n_states, least=1), fraction("p", p)
    ups, downs = np.full(n, p), np.full(n, 1 - p if q is None else fraction("q", q))
    states, here = States.numbered(n), np.arange(n)
    targets = np.concatenate([(here + 1) % n, (here - 1) % n, here])
    weights = np.concatenate([ups, downs, holding(ups, downs)])
    return Chain(states, arcs_from_edges(states, np.tile(here, 3), targets, weights))


def _size(name: str, value: int, least: int) -> int:
    size = whole_number(name, value, least=least)
    require_memory(150 * size, f"a chain of {size:,} states", f"lower {name}")
    return size


def _rates(name: str, rate: Rate, n: int) -> Floats:
    given = as_floats([rate(state) for state in range(n)] if callable(rate) else rate, name)
    if given.shape not in ((), (n,)):
        raise InputError(f"{name} needs one probability, or one for each of the {n:,} states")
    rates = np.broadcast_to(given, n).copy()
    if not (is_valid := (rates >= 0) & (rates <= 1)).all():
        state = is_valid.argmin()
        raise InputError(f"{name} is {rates[state]:g} at state {state}, which is no probability")
    return rates


def holding(ups: Floats, downs: Floats, first_state: int = 0) -> Floats:
    holds = 1 - ups - downs
    if holds.min() < -EPSILON:
        state = holds.argmin()
        raise InputError(
            f"at state {first_state + state} the chances of a step up and down sum to "
            f"{1 - holds[state]:.9g}, which is more than 1"
        )
    # 1 − 0.7 − 0.3 is not quite 0, and a loop of that weight would hide the period.
    holds[holds <= EPSILON] = 0
    return holds
