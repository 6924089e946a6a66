"""PageRank for a damping so near 1 that iteration cannot prove it.

Teleporting becomes an arc from every state to one extra state. The visits on the way there, from
the teleport distribution, are in proportion to PageRank.
"""

import numpy as np
import scipy

from chainwalk.core.arcs import Arcs, Sparse
from chainwalk.core.arrays import Floats
from chainwalk.core.chain import Chain, arcs_of, is_dead_end, probabilities_of
from chainwalk.core.results import StateVector
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.passage import Passage


def pagerank_by_elimination(chain: Chain, damping: float, jump: Floats, tol: float) -> StateVector:
    arcs, n = arcs_of(chain), chain.n_states
    # The weights themselves are exact, where probabilities would carry a rounding on every arc.
    if not 1e-200 < arcs.weights.min(initial=1) <= arcs.weights.max(initial=1) < 1e200:
        arcs = arcs._replace(weights=probabilities_of(chain))
    weights: Sparse = arcs.to_sparse()
    leaving = np.where(is_dead_end(chain), 1, weights.sum(axis=1) * ((1 - damping) / damping))
    extended: Sparse = scipy.sparse.hstack(
        [weights, scipy.sparse.csr_array(leaving[:, None])], format="csr"
    )
    extended.resize(n + 1, n + 1)
    passage = Passage(Arcs.from_sparse(extended), np.arange(n + 1) < n, tol)
    visits, error = passage.flow(wide.widen(np.append(jump, 0)), proven=True)
    return StateVector(chain.states, wide.narrow(wide.shares(visits[:n])), "elimination", error)
