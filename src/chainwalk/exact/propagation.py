"""The distribution after n steps: by sparse products for few, and by squaring for many.

Each square has its rows divided by their sums. Otherwise a rounding of 1e-16 in a row sum would
be raised to the power n.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import scipy

from chainwalk.core.arcs import Arcs, Sparse
from chainwalk.core.arrays import Floats
from chainwalk.core.chain import Chain, transitions_of
from chainwalk.core.checks import whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_distribution
from chainwalk.core.errors import InputError
from chainwalk.core.implicit import ImplicitChain, seeds_of
from chainwalk.core.memory import require_memory
from chainwalk.core.results import StateVector
from chainwalk.core.threads import Crew, spans
from chainwalk.structure.exploring import surroundings
from chainwalk.structure.reach import reachable_from

MOST_STATES_SQUARED = 6_000
# Rough costs, by which the quicker method is chosen and a hopeless request is refused.
_SECONDS_PER_ARC, _SECONDS_PER_CALL, _SECONDS_PER_DENSE_PRODUCT = 1e-9, 5e-6, 3e-11
_PRODUCTS_PER_CALL = 2**33  # Between two chances to answer Ctrl-C.
_MOST_SECONDS = 10_000


def propagate(
    chain: ChainLike | ImplicitChain, start: Distribution, steps: int, *, progress: bool = False
) -> StateVector:
    """The distribution after `steps` steps from `start`.

    If up to 6,000 states can be reached from the start, any number of steps will do. On an
    implicit chain, the result lists the states of positive probability.

    Examples
    --------
    >>> propagate([[0.5, 0.5], [0, 1]], 0, 2).values
    array([0.25, 0.75])
    >>> propagate([[0, 1], [1, 0]], 0, 10**18 + 1).values
    array([0., 1.])
    """
    steps = whole_number("steps", steps)
    if isinstance(chain, ImplicitChain):
        seeds = dict(zip(*seeds_of(start, "start")[:2], strict=True))
        result = propagate(surroundings(chain, seeds, steps), seeds, steps, progress=progress)
        is_possible = result.values > 0
        return StateVector(
            result.states.take(is_possible), result.values[is_possible], result.method
        )
    chain = as_chain(chain)
    values, arcs = as_distribution(chain.states, start, "start"), transitions_of(chain)
    reached = np.arange(chain.n_states)
    if steps > 100:
        reached = np.flatnonzero(reachable_from(chain, values > 0))
        arcs = arcs if len(reached) == chain.n_states else arcs.among(reached)
    current = values[reached]
    if _squaring_is_quicker(arcs, steps):
        method = "repeated squaring"
        matrix = arcs.to_sparse()
        for factor in _factors_of_power(matrix if len(reached) > 300 else matrix.toarray(), steps):
            current = current @ factor
    else:
        method = "sparse products"
        require_steppable(arcs, steps)
        with Crew(1, progress=progress, title="Propagating", total=steps) as crew:
            later = islice(trajectory(arcs, current), 1, None)
            for _ in range(steps):
                current = next(later)
                crew.report(1)
    values[reached] = current / current.sum()
    return StateVector(chain.states, values, method)


def history(chain: ChainLike, start: Distribution, steps: int) -> Floats:
    """The distributions at times 0 to `steps`, as an array of shape (steps + 1, n_states).

    Examples
    --------
    >>> history([[0.5, 0.5], [0, 1]], 0, 2)
    array([[1.  , 0.  ],
           [0.5 , 0.5 ],
           [0.25, 0.75]])
    """
    chain, steps = as_chain(chain), whole_number("steps", steps)
    require_memory(
        8 * (steps + 1) * chain.n_states,
        f"the distributions at {steps + 1:,} times",
        "ask for fewer steps, or only for the last distribution",
    )
    rows = trajectory(transitions_of(chain), as_distribution(chain.states, start, "start"))
    return np.fromiter(rows, np.dtype((np.float64, (chain.n_states,))), steps + 1)


def n_step(chain: ChainLike, steps: int) -> Chain:
    """The chain that takes `steps` steps at once. Its `matrix` is Πⁿ.

    A probability below 1e-308 rounds to 0, and is then no arc.

    Examples
    --------
    >>> n_step([[0.5, 0.5], [0, 1]], 2).matrix.toarray()
    array([[0.25, 0.75],
           [0.  , 1.  ]])
    """
    chain, steps = as_chain(chain), whole_number("steps", steps)
    power: Sparse = scipy.sparse.eye_array(chain.n_states, format="csr")
    for factor in _factors_of_power(transitions_of(chain).to_sparse(), steps):
        power = _product(power, factor)
    return Chain.from_adjacency(power, states=chain.states)


def trajectory(transitions: Arcs, start: Floats) -> Iterator[Floats]:
    """The distribution at times 0, 1, 2 and so on."""
    while True:
        yield start
        start = transitions.carry(start)


def squares(matrix: Sparse | Floats) -> Iterator[Sparse | Floats]:
    """A stochastic matrix to the powers 1, 2, 4 and so on."""
    while True:
        yield matrix
        matrix = _product(matrix, matrix)


def most_steps(arcs: Arcs) -> int:
    """How many sparse products take hours."""
    return int(_MOST_SECONDS / _seconds_per_step(arcs))


def require_steppable(arcs: Arcs, steps: int) -> None:
    if steps > most_steps(arcs):
        raise InputError(
            f"{steps:,} steps over {arcs.n_states:,} states would take hours; ask for at most "
            f"{most_steps(arcs):,}, or call long_run for where the distribution is heading"
        )


def _seconds_per_step(arcs: Arcs) -> float:
    return _SECONDS_PER_CALL + _SECONDS_PER_ARC * (len(arcs.targets) + arcs.n_states)


def _squaring_is_quicker(arcs: Arcs, steps: int) -> bool:
    per_square = 3 * _SECONDS_PER_CALL + _SECONDS_PER_DENSE_PRODUCT * arcs.n_states**3
    steps_in_that_time = steps.bit_length() * per_square / _seconds_per_step(arcs)
    return arcs.n_states <= MOST_STATES_SQUARED and steps > steps_in_that_time


def _factors_of_power(matrix: Sparse | Floats, exponent: int) -> Iterator[Sparse | Floats]:
    for bit, square in zip(range(exponent.bit_length()), squares(matrix), strict=False):
        if exponent >> bit & 1:
            yield square


def _product(a: Any, b: Any) -> Sparse | Floats:
    """The product of stochastic matrices, made dense once that is the quicker form."""
    n = a.shape[0]
    if not (isinstance(a, np.ndarray) or isinstance(b, np.ndarray)):
        terms = int(np.diff(b.indptr)[a.indices].sum())
        if n > MOST_STATES_SQUARED or terms < n**3 / 200:
            require_memory(
                40 * min(terms, n * n),
                f"the transitions among {n:,} states over so many steps",
                "call propagate for the row of one start",
            )
            product = a @ b
            return scipy.sparse.diags_array(1 / product.sum(axis=1)) @ product
        a, b = a.toarray(), b.toarray()
    product = np.empty((n, n))
    for rows in spans(n, max(1, _PRODUCTS_PER_CALL // n**2)):
        product[rows] = a[rows] @ b
    product /= product.sum(axis=1, keepdims=True)
    return product
