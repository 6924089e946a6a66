"""Correct an approximate solution until its residual proves it.

Hitting times of 1e9 steps leave a float no digits for a residual of 1e-10. So the solution is
kept as a sum of corrections, and the residual of that sum is computed from the original arcs in
twice the precision of a float.
"""

from collections.abc import Callable

import numpy as np

from chainwalk.core.arcs import Arcs
from chainwalk.core.arrays import EPSILON, Flags, Floats
from chainwalk.core.compiling import add_exactly, inlined, kernel, multiply_exactly
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.factors import Factors

# Given a bound on each entry of the residual, and the solution, the error that they prove.
Proof = Callable[[Floats, Floats], float]

_MOST_CORRECTIONS = 12


def refine(
    arcs: Arcs,
    is_free: Flags,
    factors: Factors,
    given: Floats,
    left: bool,
    prove: Proof,
    tol: float,
) -> tuple[Floats, float]:
    """The best solution found, laid out as `Factors.solve` does, and its proven error."""
    residual = np.zeros((arcs.n_states, 3))  # Its leading part, the rest, and its terms' sizes.
    residual[:, 0] = given
    solution = np.where(is_free | left, 0, given)
    _subtract_product(arcs, is_free, solution, left, residual)
    error, accuracy = np.inf, 1e-8
    for _ in range(_MOST_CORRECTIONS):
        remaining = np.where(is_free, residual[:, 0] + residual[:, 1], 0)
        correction = wide.narrow(factors.solve(wide.widen(remaining), left=left, accuracy=accuracy))
        correction[~is_free] = 0
        solution += correction
        _subtract_product(arcs, is_free, correction, left, residual)
        rounding = 4 * arcs.n_states * EPSILON**2 * residual[:, 2]
        bound = np.where(is_free, abs(residual[:, 0] + residual[:, 1]) + rounding, 0)
        previous, error = error, prove(bound, solution) + _MOST_CORRECTIONS * EPSILON
        if error <= tol or not error < previous / 2:
            break
        accuracy = float(np.clip(tol / error / 100, 1e-8, 1e-2))
    if left:
        solution[~is_free] = residual[~is_free, :2].sum(axis=1)
    return solution, error


@inlined
def _add_product(residual: Floats, state: int, weight: float, value: float) -> None:
    product, product_rest = multiply_exactly(weight, value)
    residual[state, 0], sum_rest = add_exactly(residual[state, 0], product)
    residual[state, 1] += sum_rest + product_rest
    residual[state, 2] += abs(product)


@kernel
def _subtract_product(arcs: Arcs, is_free: Flags, x: Floats, left: bool, residual: Floats) -> None:
    for state in range(len(x)):
        if not is_free[state]:
            continue
        for arc in range(arcs.offsets[state], arcs.offsets[state + 1]):
            target, weight = arcs.targets[arc], arcs.weights[arc]
            if target == state:
                continue
            _add_product(residual, state, weight, -x[state])
            if left:
                _add_product(residual, target, weight, x[state])
            else:
                _add_product(residual, state, weight, x[target])
