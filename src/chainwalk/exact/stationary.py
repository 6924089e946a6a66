"""The stationary distribution."""

import numpy as np

from chainwalk.core.chain import Chain, arcs_of, once_per_chain
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.errors import ChainwalkError
from chainwalk.core.results import StateVector
from chainwalk.structure.classification import require_one_stationary


@once_per_chain
def is_symmetric(chain: Chain) -> bool:
    """Whether each arc has a reverse arc of the same weight, as in an undirected graph."""
    arcs = arcs_of(chain)
    if not np.array_equal(arcs.in_degrees(), arcs.out_degrees()):
        return False
    reverse = arcs.to_sparse().T.tocsr()
    return np.array_equal(reverse.indices, arcs.targets) and np.array_equal(
        reverse.data, arcs.weights
    )


def stationary(chain: ChainLike) -> StateVector:
    """The distribution that one step leaves unchanged."""
    chain = as_chain(chain)
    require_one_stationary(chain)
    if not is_symmetric(chain):
        raise ChainwalkError("the stationary distribution of a directed chain is not supported yet")
    weights = arcs_of(chain).to_sparse()
    strength = (weights / weights.data.max()).sum(axis=1)
    return StateVector(chain.states, strength / strength.sum(), "degree / 2M")
