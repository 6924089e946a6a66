"""The chain run backwards in time."""

from contextlib import suppress

import numpy as np

from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.errors import ConvergenceError
from chainwalk.exact.balance import balance_of
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.effort import efforts, only
from chainwalk.exact.stationary import Equilibrium, equilibrium_of
from chainwalk.structure.classification import require_irreducible, require_one_stationary

_FINEST_TOL = 1e-14


def is_reversible(chain: ChainLike) -> bool:
    """Whether, in equilibrium, each arc carries as much probability as its reverse.

    Each pair must agree to 1e-9 of its own size. Transient states carry none, and with several
    recurrent classes each must be reversible. Dead ends are refused, as by `stationary`.

    Examples
    --------
    >>> is_reversible([[0, 2, 1], [1, 0, 2], [2, 1, 0]])
    False
    """
    chain = as_chain(chain)
    if chain.dead_ends:
        require_one_stationary(chain)
    return bool(balance_of(chain).imbalance < np.inf)


def reverse(chain: ChainLike) -> Chain:
    """The time reversal of an irreducible chain: it steps from j to i with π[i] Π[i, j] / π[j].

    Examples
    --------
    >>> reverse([[0, 1, 0], [0, 0, 1], [1, 0, 0]]).matrix.toarray()
    array([[0., 0., 1.],
           [1., 0., 0.],
           [0., 1., 0.]])
    """
    chain = as_chain(chain)
    require_irreducible(chain, "the time reversal")
    if chain.n_states == 1:
        return Chain(chain.states, arcs_of(chain))
    arcs, equilibrium = arcs_of(chain), equilibrium_of(chain)
    if _is_too_rough(equilibrium):
        with suppress(ConvergenceError), only(efforts.get()[0]):
            equilibrium = equilibrium_of(chain, _FINEST_TOL)
    if _is_too_rough(equilibrium):
        raise ConvergenceError(
            "the graph is too tangled to eliminate, and iteration leaves its smallest stationary "
            "probabilities, which the reversal divides by, too uncertain"
        )
    per_weight = wide.divide(equilibrium.probabilities, wide.row_sums(arcs.offsets, arcs.weights))
    flux = wide.multiply(per_weight[arcs.sources()], wide.widen(arcs.weights))
    # The smallest float keeps an arc whose probability underflows, and with it the structure.
    backward = wide.narrow(wide.shares(flux, arcs.targets)).clip(min=np.nextafter(0, 1))
    return Chain(chain.states, arcs._replace(weights=backward).transposed())


def _is_too_rough(equilibrium: Equilibrium) -> bool:
    return bool(equilibrium.error > 1e-6 * wide.narrow(equilibrium.probabilities).min())
