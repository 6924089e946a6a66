"""A core too large and too well connected to eliminate, solved approximately by a Krylov method.

Such graphs mix fast, which is when Krylov methods converge fast. Nothing here is trusted:
`refinement` proves the final answer on the original arcs.
"""

import numpy as np
import scipy

from chainwalk.core.arrays import Floats
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.rounds import Remainder, Step, new_links
from chainwalk.exact.solving.wide import Wides

_INNER_STEPS, _RECYCLED = 20, 6


class Tangle:
    def __init__(self, core: Remainder, restarts: int) -> None:
        self.states, n = core.states, len(core.states)
        self._restarts = restarts
        sources = np.repeat(np.arange(n, dtype=np.uint32), np.diff(core.offsets))
        self._totals = wide.add_into(core.exits.copy(), sources, core.weights)
        probabilities = np.empty(len(sources))
        for first in range(0, len(sources), 2**20):
            part = slice(first, first + 2**20)
            ratios = wide.divide(core.weights[part], self._totals[sources[part]])
            probabilities[part] = wide.narrow(ratios)
        arrays = probabilities, core.targets.astype(np.int32), core.offsets.astype(np.int32)
        self._matrix = scipy.sparse.csr_array(arrays, shape=(n, n))

    def placeholder(self) -> Step:
        """A step that leaves these states' values as `solve` sets them."""
        no_links = new_links(np.zeros(len(self.states), np.uint32))
        return Step(self.states, np.full(len(self.states), wide.ONE), no_links, no_links)

    def solve(self, values: Wides, left: bool, accuracy: float) -> None:
        """Replace the right-hand side at these states by an approximate solution."""
        given = values[self.states]
        per_step = wide.narrow(given if left else wide.divide(given, self._totals))
        solution = wide.widen(self._iterate(per_step, left, accuracy))
        values[self.states] = wide.divide(solution, self._totals) if left else solution

    def _iterate(self, given: Floats, left: bool, accuracy: float) -> Floats:
        scale = abs(given).max()
        if not 0 < scale < np.inf:
            return np.zeros(len(given))
        matrix = self._matrix.T if left else self._matrix
        system = scipy.sparse.linalg.LinearOperator(
            matrix.shape, lambda x: x - matrix @ x, dtype=np.float64
        )
        solution, _ = scipy.sparse.linalg.gcrotmk(
            system,
            given / scale,
            rtol=accuracy,
            m=_INNER_STEPS,
            k=_RECYCLED,
            maxiter=self._restarts,
        )
        return np.asarray(solution * scale)
