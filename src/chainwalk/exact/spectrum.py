"""The spectral gap.

An eigenvalue near 1 is known to about 1e-16, which leaves nothing of a gap of 1e-18. So a small
gap is found as the largest eigenvalue of the inverse of I − Π, applied by elimination. That is
done on the chain's double cover, which has each eigenvalue with both signs, so that an
eigenvalue near −1 is found too.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy

from chainwalk.core.arcs import Arcs, Sparse
from chainwalk.core.arrays import Floats
from chainwalk.core.chain import Chain, arcs_of, once_per_chain, transitions_of
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.errors import ConvergenceError
from chainwalk.core.states import States
from chainwalk.exact.balance import find_balance
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.passage import Passage
from chainwalk.exact.solving.wide import Wides
from chainwalk.exact.stationary import equilibrium_of
from chainwalk.structure.classification import classify
from chainwalk.structure.components import components_of

MOST_DENSE_STATES = 2_000
_RELATIVE_ACCURACY = 1e-6
_ARNOLDI = {"ncv": 40, "maxiter": 150, "return_eigenvectors": False}


def spectral_gap(chain: ChainLike) -> float:
    """One minus the second largest modulus among the eigenvalues of Π.

    It is exactly 0 for a periodic chain, or one with several recurrent classes. Otherwise it is
    right to about six digits however small, or `ConvergenceError` is raised.

    Examples
    --------
    >>> round(spectral_gap([[0.9, 0.1], [0.3, 0.7]]), 12)
    0.4
    """
    return _gap_of(as_chain(chain))


@once_per_chain
def _gap_of(chain: Chain) -> float:
    found = classify(chain)
    if len(found.recurrent_classes) > 1 or not found.is_aperiodic:
        return 0.0
    if chain.n_states == 1:
        return 1.0
    matrix, is_symmetric = _similar_matrix(chain)
    if is_symmetric and (abs(np.subtract(*matrix.nonzero())) <= 1).all():
        direct, error = _tridiagonal_gap(matrix)
    elif chain.n_states <= MOST_DENSE_STATES:
        direct, error = _dense_gap(matrix, is_symmetric)
    elif is_symmetric and found.is_irreducible and (gap := _gap_by_inversion(chain)):
        return gap
    else:
        direct, error = _sparse_gap(matrix, is_symmetric)
    if error <= _RELATIVE_ACCURACY * direct:
        return direct
    # Inversion sees only the eigenvalues near ±1, so it must agree with the direct estimate.
    if error < 1e-9 and (gap := _gap_by_inversion(chain)) and abs(gap - direct) <= 10 * error:
        return gap
    raise ConvergenceError(
        "the second eigenvalue is too sensitive to rounding, or too close to others, to be found "
        "reliably; call mixing_time with start=, which does not need it"
    )


def _similar_matrix(chain: Chain) -> tuple[Sparse, bool]:
    """A matrix with Π's eigenvalues, and whether it is symmetric.

    Arcs between classes do not move eigenvalues, and only make them sensitive to rounding.
    """
    transitions, class_of = transitions_of(chain), components_of(chain).of_state
    is_within = class_of[transitions.sources()] == class_of[transitions.targets]
    matrix: Sparse = transitions.to_sparse().copy()
    matrix.data *= is_within
    if find_balance(Arcs.from_sparse(matrix), np.ones(chain.n_states, bool)).imbalance == np.inf:
        return matrix, False
    roots = matrix.sqrt()
    return roots.multiply(roots.T).tocsr(), True


def _gap_among(eigenvalues: Floats) -> float:
    others = np.delete(eigenvalues, abs(eigenvalues - 1).argmin())
    return float(1 - abs(others).max())


def _tridiagonal_gap(matrix: Sparse) -> tuple[float, float]:
    """For a birth–death chain, whose eigenvalues crowd too closely for iteration."""
    n, diagonals = matrix.shape[0], (matrix.diagonal(), matrix.diagonal(1))
    lowest, second = (
        scipy.linalg.eigvalsh_tridiagonal(*diagonals, "i", (rank, rank))[0] for rank in (0, n - 2)
    )
    return float(1 - max(abs(lowest), abs(second))), 1e-13


def _dense_gap(matrix: Sparse, is_symmetric: bool) -> tuple[float, float]:
    """The gap and its likely error, which is how far a nudge at the level of rounding moves it."""
    dense = matrix.toarray()
    if is_symmetric:
        return _gap_among(np.linalg.eigvalsh(dense)), 1e-13
    nudged = dense.T * (1 + 1e-15 * np.random.default_rng(0).standard_normal(dense.shape))
    gap, check = (_gap_among(np.linalg.eigvals(each)) for each in (dense, nudged))
    return gap, abs(gap - check) + 1e-13


def _sparse_gap(matrix: Sparse, is_symmetric: bool) -> tuple[float, float]:
    start = np.random.default_rng(0).random(matrix.shape[0])
    linalg: Any = scipy.sparse.linalg
    solver = linalg.eigsh if is_symmetric else linalg.eigs
    try:
        sides = [matrix] if is_symmetric else [matrix, matrix.T]
        count = 2 if is_symmetric else 7
        gaps = [_gap_among(solver(side, count, v0=start, tol=1e-10, **_ARNOLDI)) for side in sides]
    except scipy.sparse.linalg.ArpackError:
        return 0.0, np.inf
    return min(gaps), float(np.ptp(gaps)) + 1e-10


def _gap_by_inversion(chain: Chain) -> float | None:
    """The least gap among the eigenvalues nearest ±1; None if they cannot be found."""
    weights = (transitions_of if chain.dead_ends else arcs_of)(chain).to_sparse()
    both_sides = scipy.sparse.block_array([[None, weights], [weights, None]])
    cover = Chain(States.numbered(2 * chain.n_states), Arcs.from_sparse(both_sides))
    if (invert := _inverse_of(cover)) is None:
        return None
    n, start = cover.n_states, np.random.default_rng(0).standard_normal(cover.n_states)
    sample = invert(start)
    scale = sample[[wide.log(sample).argmax()]]
    scale.real = abs(scale.real)
    inverse = scipy.sparse.linalg.LinearOperator(
        (n, n), lambda f: wide.narrow(wide.divide(invert(f.ravel()), scale)), dtype=np.float64
    )
    try:
        [largest] = scipy.sparse.linalg.eigs(inverse, 1, v0=start, tol=1e-10, maxiter=60)[0]
    except scipy.sparse.linalg.ArpackError:
        return None
    shortfall = 1 / largest * wide.narrow(wide.divide(np.array([wide.ONE]), scale))[0]
    # This is 1 − |1 − shortfall|, written so that it cancels only far from the real axis.
    gap = float((2 * shortfall.real - abs(shortfall) ** 2) / (1 + abs(1 - shortfall)))
    return gap if gap > 1e-4 * abs(shortfall) else None


def _inverse_of(chain: Chain) -> Callable[[Floats], Wides] | None:
    """The inverse of I − Π on functions of mean 0, scaled to be symmetric if Π is reversible."""
    probabilities, _, error = equilibrium_of(chain)
    is_free = np.arange(chain.n_states) != wide.log(probabilities).argmax()
    passage = Passage(arcs_of(chain), is_free)
    if error or passage.factors.tangles:
        return None
    n, ones = chain.n_states, np.full(chain.n_states, wide.ONE)
    roots = wide.square_root(probabilities) if classify(chain).is_irreducible else ones

    def centred(values: Wides) -> Wides:
        terms = wide.multiply(values, probabilities)
        mean = wide.add_into(wide.zeros(1), np.zeros(n, np.uint32), terms)[0]
        negated = np.full(n, complex(-mean.real, mean.imag))
        return wide.add_into(negated, np.arange(n, dtype=np.uint32), values)

    def invert(f: Floats) -> Wides:
        given = wide.multiply(centred(wide.divide(wide.widen(f.copy()), roots)), passage.totals)
        solution = passage.factors.solve(np.where(is_free, given, wide.ZERO), left=False)
        return wide.multiply(centred(solution), roots)

    return invert
