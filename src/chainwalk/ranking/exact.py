"""PageRank, solved and proven.

A surfer follows an arc with probability d (the damping), and otherwise jumps to a state drawn
from the teleport distribution v. From a dead end it always jumps. PageRank is the surfer's
stationary distribution, which is y / Σy for the y with y = v + d Pᵀy.
"""

import numpy as np

from chainwalk.core.checks import fraction
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_distribution
from chainwalk.core.errors import InputError
from chainwalk.core.results import StateVector
from chainwalk.core.threads import Crew
from chainwalk.ranking.by_elimination import pagerank_by_elimination
from chainwalk.ranking.certificate import ROUNDING, error_bound, exact_sum, residual
from chainwalk.ranking.solver import solve

_ROUNDS = 4
_FINEST_TOL = 1e-15
_FINEST_SOLVE = 2e-13  # Sweeps round at about this level; further rounds correct what is left.


def pagerank(
    chain: ChainLike,
    *,
    damping: float = 0.85,
    teleport: Distribution = None,
    tol: float = 1e-10,
    workers: int | None = None,
    progress: bool = False,
) -> StateVector:
    """The share of time that a random surfer spends in each state.

    Parameters
    ----------
    damping
        The probability of following an arc, in [0, 1).
    teleport
        Where the surfer jumps to otherwise, and from a dead end. None is uniform.
    tol
        The L1 error allowed. The result's `error_bound` is proven, and is no larger.

    Examples
    --------
    >>> from chainwalk import Chain
    >>> ranks = pagerank(Chain.from_edges([(0, 1), (1, 0), (2, 0)]), damping=0.9)
    >>> ranks.values.round(4), ranks.error_bound <= 1e-10
    (array([0.4912, 0.4754, 0.0333]), True)
    """
    chain = as_chain(chain)
    damping, tol = fraction("damping", damping, one=False), fraction("tol", tol, zero=False)
    if tol < _FINEST_TOL:
        raise InputError(
            f"tol must be at least {_FINEST_TOL:g}, since rounding hides anything finer"
        )
    jump = as_distribution(chain.states, teleport, "teleport")
    if damping < 1e-100:  # The solver divides by the damping.
        return StateVector(chain.states, jump, "teleporting alone", 2 * damping)
    allowed_residual = tol * (1 - damping) - ROUNDING
    ranks, remainder = np.zeros(chain.n_states), jump
    accuracy = allowed_residual
    with Crew(workers, progress=progress, title="Ranking") as crew:
        for _ in range(_ROUNDS if allowed_residual > 2 * ROUNDING else 0):
            ranks += solve(chain, damping, remainder, max(accuracy, _FINEST_SOLVE), crew)
            np.maximum(ranks, 0, out=ranks)
            ranks /= exact_sum(ranks)
            remainder = residual(chain, ranks, damping, jump, crew)
            if (bound := error_bound(remainder, damping)) <= tol:
                return StateVector(chain.states, ranks, "Gauss–Seidel iteration", bound)
            accuracy = allowed_residual / bound / 8
    return pagerank_by_elimination(chain, damping, jump, tol)
