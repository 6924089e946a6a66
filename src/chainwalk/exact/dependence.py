"""How much a chain in equilibrium remembers from one step to the next."""

import math

import numpy as np

from chainwalk.core.arcs import Sparse
from chainwalk.core.arrays import Floats
from chainwalk.core.chain import transitions_of
from chainwalk.core.checks import whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import StateFunction, as_function
from chainwalk.core.errors import ConvergenceError, InputError
from chainwalk.core.memory import require_memory
from chainwalk.core.results import StateVector
from chainwalk.exact.propagation import require_steppable
from chainwalk.exact.stationary import stationary


def autocorrelation(chain: ChainLike, g: StateFunction, lags: int) -> Floats:
    """The correlation of g(state) with its value 0, 1, ..., `lags` steps later, in equilibrium.

    `g` is as for `time_average`.

    Examples
    --------
    >>> autocorrelation([[0.75, 0.25], [0.25, 0.75]], lambda state: state, 2)
    array([1.  , 0.5 , 0.25])
    """
    chain, lags = as_chain(chain), whole_number("lags", lags)
    require_memory(8 * lags, f"{lags:,} correlations", "ask for fewer lags")
    require_steppable(transitions_of(chain), lags)
    equilibrium = stationary(chain)
    probabilities = equilibrium.values
    values = as_function(chain.states, g, "g")(np.arange(chain.n_states))
    values = values - values[probabilities.argmax()]  # So that a large offset costs no digits.
    values -= probabilities @ values
    if not values[probabilities > 0].any():
        raise InputError("g is constant in equilibrium, so it has no autocorrelation")
    values /= abs(values).max()  # So that squares stay in range.
    matrix: Sparse = transitions_of(chain).to_sparse()
    weighted, covariances = probabilities * values, np.empty(lags + 1)
    for lag in range(lags + 1):
        covariances[lag] = weighted @ values
        values = matrix @ values
    _require_resolved(equilibrium, covariances[0], "g's variance")
    return covariances / float(covariances[0])


def entropy_rate(chain: ChainLike, *, base: float = 2) -> float:
    """The entropy of the next state given the present one, in equilibrium. Base 2 gives bits.

    Examples
    --------
    >>> entropy_rate([[0.5, 0.5], [0.5, 0.5]])
    1.0
    """
    if not base > 1:
        raise InputError(f"base must be greater than 1, not {base!r}")
    chain = as_chain(chain)
    transitions = transitions_of(chain)
    sources, chances = transitions.sources(), transitions.weights
    # A chance near 1 has lost its distance from 1, which the row's other chances still hold.
    is_major = chances > 0.75
    rest = np.bincount(sources, np.where(is_major, 0, chances))
    logs = np.log(chances, out=np.zeros_like(chances), where=chances > 0)
    logs[is_major] = np.log1p(-rest[sources[is_major]])
    equilibrium, entropies = stationary(chain), abs(np.bincount(sources, chances * logs))
    rate = float(equilibrium.values @ entropies)
    _require_resolved(equilibrium, rate / entropies.max() if rate else 1, "the entropy rate")
    return rate / math.log(base)


def is_independent(chain: ChainLike) -> bool:
    """Whether every row of Π is the same, to 1e-9 of each entry: the chain has no memory.

    Examples
    --------
    >>> is_independent([[0.3, 0.7], [0.3, 0.7]])
    True
    """
    transitions = transitions_of(as_chain(chain))
    if np.ptp(transitions.out_degrees()):
        return False
    targets, chances = (part.reshape(transitions.n_states, -1) for part in transitions[1:])
    return bool((targets == targets[0]).all() and np.allclose(chances, chances[0], 1e-9, 0))


def _require_resolved(equilibrium: StateVector, share: float, subject: str) -> None:
    """Refuse a mean that is too small a `share` of its largest term for an L1 bound to settle."""
    if (equilibrium.error_bound or 0) > 1e-6 * share:
        raise ConvergenceError(
            f"{subject} rests on states whose probabilities are below the error of iteration"
        )
