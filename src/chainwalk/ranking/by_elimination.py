"""PageRank for a damping so near 1 that iteration cannot prove it.

Teleporting becomes an arc from every state to one extra state. The visits on the way there, from
the teleport distribution, are in proportion to PageRank.
"""

from typing import Any

import numpy as np
import scipy

from chainwalk.core.arcs import Arcs, Sparse
from chainwalk.core.arrays import Floats
from chainwalk.core.chain import Chain, arcs_of, is_dead_end, moves_of
from chainwalk.core.results import StateVector
from chainwalk.core.states import States
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.passage import Passage
from chainwalk.exact.stationary import find_equilibrium
from chainwalk.structure.classification import classify


def pagerank_by_elimination(chain: Chain, damping: float, jump: Floats, tol: float) -> StateVector:
    arcs, n = arcs_of(chain), chain.n_states
    # The weights themselves are exact, where probabilities would carry a rounding on every arc.
    if not 1e-200 < arcs.weights.min(initial=1) <= arcs.weights.max(initial=1) < 1e200:
        arcs = moves_of(chain)
    weights: Sparse = arcs.to_sparse()
    leaving = np.where(is_dead_end(chain), 1, weights.sum(axis=1) * ((1 - damping) / damping))
    blocks: Any = [
        [weights, scipy.sparse.csr_array(leaving[:, None])],
        [scipy.sparse.csr_array(jump[None]), None],
    ]
    extended = Arcs.from_sparse(scipy.sparse.block_array(blocks))
    if classify(chain).is_irreducible:
        # Pinning a busy state keeps the system well conditioned, which a tangled graph needs.
        surfer = Chain(States.numbered(n + 1), extended)
        visits, _, error = find_equilibrium(surfer, tol / 4, proven=True)
        error *= 2 / (1 - wide.narrow(visits[n:])[0])
    else:
        passage = Passage(extended, np.arange(n + 1) < n, tol)
        visits, error = passage.flow(wide.widen(np.append(jump, 0)), proven=True)
    ranks = wide.narrow(wide.shares(visits[:n]))
    return StateVector(chain.states, ranks, "elimination", float(error))
