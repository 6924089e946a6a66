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
