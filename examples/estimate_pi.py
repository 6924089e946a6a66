"""Estimate π from independent points, and from a Metropolis walk, in the square [−1, 1]².

A step that leaves the square is rejected, and the walker's point counts again. Successive points
are then correlated, so the same number of them gives a larger error.
"""

import numpy as np

import chainwalk as cw

POINTS = 200_000


def in_square(points):
    return np.where((abs(points) <= 1).all(axis=1), 0, -np.inf)


def four_if_in_circle(points):
    return 4 * ((points**2).sum(axis=1) <= 1)


runs = {"independent": cw.monte_carlo(lambda rng, n: rng.uniform(-1, 1, (n, 2)), POINTS, rng=1)}
for size in (0.2, 1.0):
    runs[f"steps of up to {size}"] = cw.metropolis(
        in_square,
        [0, 0],
        POINTS // 20,
        walkers=20,
        vectorized=True,
        displacement="uniform",
        step_size=size,
        rng=1,
    )
for name, run in runs.items():
    pi = run.average(four_if_in_circle, vectorized=True)
    print("{:<20} {}, 95% interval {:.4f} to {:.4f}".format(name, pi, *pi.interval()))
