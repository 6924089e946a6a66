"""Kemeny's constant.

Pin the likeliest state. With N the expected visits before reaching it and t the times to reach
it, the constant is trace(N) − π·t. That one subtraction loses at most a factor n of accuracy,
since π·t is at most the constant over the pin's probability.
"""

import numpy as np
import scipy

from chainwalk.core.arrays import Floats, Indices
from chainwalk.core.chain import arcs_of
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.errors import ChainwalkError, InputError
from chainwalk.exact.hitting import as_steps
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.effort import UTMOST, only
from chainwalk.exact.solving.passage import Passage
from chainwalk.exact.solving.rounds import Links
from chainwalk.exact.solving.wide import Wides
from chainwalk.exact.stationary import stationary
from chainwalk.structure.classification import require_irreducible

MOST_STATES = 12_000


def kemeny(chain: ChainLike) -> float:
    """The expected steps to a state drawn from the stationary distribution, from any start.

    Reaching the start itself takes 0 steps. The chain must be irreducible, with at most 12,000
    states, since memory grows with the square.

    Examples
    --------
    >>> round(kemeny([[0.9, 0.1], [0.3, 0.7]]), 12)
    2.5
    """
    chain = as_chain(chain)
    require_irreducible(chain, "Kemeny's constant")
    if chain.n_states > MOST_STATES:
        raise InputError(
            f"Kemeny's constant needs memory in the square of the {chain.n_states:,} states, and "
            f"is limited to {MOST_STATES:,}; call hitting_time for the times to chosen states"
        )
    if chain.n_states == 1:
        return 0.0
    probabilities = stationary(chain).values
    is_free = np.arange(chain.n_states) != probabilities.argmax()
    with only(UTMOST):
        passage = Passage(arcs_of(chain), is_free)
    if passage.factors.tangles:
        raise InputError(f"there is not enough memory to eliminate {chain.n_states:,} states")
    times = as_steps(chain, passage.times().values)
    constant = float(_visits_to_own_start(passage).sum() - probabilities @ times)
    if not np.isfinite(constant):
        raise ChainwalkError("Kemeny's constant is too large for a float")
    return constant


def _visits_to_own_start(passage: Passage) -> Floats:
    """The diagonal of N, from the inverses of the two triangular factors. No term is negative."""
    states, pivots, outward, inward = passage.factors.steps
    number_of = np.zeros(len(passage.totals), np.uint32)
    number_of[states] = np.arange(len(states))

    def owners(links: Links) -> Indices:
        return np.repeat(np.arange(len(states), dtype=np.uint32), np.diff(links.offsets))

    def inverse(links: Links, ratios: Wides) -> Floats:
        triangle = np.eye(len(states), order="F")
        triangle[owners(links), number_of[links.states]] = -wide.narrow(ratios)
        return np.asarray(scipy.linalg.lapack.dtrtri(triangle, overwrite_c=True)[0])

    # Weights become probabilities, so that no row's own scale can overflow.
    totals = passage.totals[states]
    rescaling = wide.divide(totals[owners(inward)], passage.totals[inward.states])
    back = inverse(inward, wide.multiply(inward.ratios, rescaling))
    stays = wide.narrow(wide.divide(totals, pivots))
    return np.asarray(np.einsum("jk,jk,k->j", inverse(outward, outward.ratios), back, stays))
