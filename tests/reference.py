"""Slow answers in exact fractions, by textbook formulas that share nothing with the library."""

from fractions import Fraction

import numpy as np


def transition_matrix(chain, dead_end=None):
    """Π in fractions. A dead end stays put, or has the given row."""
    rows = []
    for state, weights in enumerate(chain.weights.toarray().tolist()):
        total = sum(map(Fraction, weights))
        stay = [Fraction(other == state) for other in range(chain.n_states)]
        rows.append([Fraction(w) / total for w in weights] if total else dead_end or stay)
    return np.array(rows, dtype=object)


def identity(n):
    return np.array([[Fraction(i == j) for j in range(n)] for i in range(n)]).reshape(n, n)


def solve(matrix, right):
    rows = [[*row, Fraction(value)] for row, value in zip(matrix.tolist(), right, strict=True)]
    for column in range(len(rows)):
        pivot = next(row for row in range(column, len(rows)) if rows[row][column])
        rows[column], rows[pivot] = rows[pivot], rows[column]
        top = rows[column] = [value / rows[column][column] for value in rows[column]]
        for at, row in enumerate(rows):
            if at != column:
                rows[at] = [value - row[column] * own for value, own in zip(row, top, strict=True)]
    return np.array([row[-1] for row in rows], dtype=object)


def pagerank(chain, damping, teleport):
    teleport = [Fraction(weight) / sum(map(Fraction, teleport)) for weight in teleport]
    damping, matrix = Fraction(damping), transition_matrix(chain, dead_end=teleport)
    return solve(identity(len(matrix)) - damping * matrix.T, [(1 - damping) * v for v in teleport])


def reaches(matrix):
    """Whether there is a path, of any length from 0, between each two states."""
    steps = np.eye(len(matrix)) + (matrix != 0)
    return np.linalg.matrix_power(steps, len(matrix)) > 0


def stationary(matrix):
    """Of a chain with one recurrent class."""
    system = (identity(len(matrix)) - matrix).T
    system[0] = Fraction(1)
    return solve(system, [1] + [0] * (len(matrix) - 1))


def _until(matrix, is_free, gain):
    """The expected sum of `gain` over the steps taken from free states."""
    free = np.flatnonzero(is_free)
    values = np.full(len(matrix), Fraction(0))
    values[free] = solve(identity(len(free)) - matrix[np.ix_(free, free)], gain[free])
    return values


def hitting_probability(matrix, targets):
    is_target = np.isin(np.arange(len(matrix)), targets)
    is_free = reaches(matrix)[:, is_target].any(axis=1) & ~is_target
    return _until(matrix, is_free, matrix[:, is_target].sum(axis=1)) + is_target.astype(int)


def hitting_time(matrix, targets):
    is_certain = hitting_probability(matrix, targets) == 1
    is_free = is_certain & ~np.isin(np.arange(len(matrix)), targets)
    return np.where(is_certain, _until(matrix, is_free, np.full(len(matrix), Fraction(1))), np.inf)


def long_run(matrix, start):
    paths, shares = reaches(matrix), np.full(len(matrix), Fraction(0))
    for state in range(len(matrix)):
        members = np.flatnonzero(paths[state])
        if paths[members, state].all():
            within = stationary(matrix[np.ix_(members, members)])
            shares[members] = hitting_probability(matrix, members)[start] * within
    return shares
