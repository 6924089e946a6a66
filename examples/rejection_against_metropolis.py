"""Sample the unit ball as its dimension grows, by rejection from the cube and by Metropolis.

The ball's share of the cube vanishes faster than exponentially, while Metropolis slows down only
about as the square of the dimension. Both columns are independent draws for each evaluation.
"""

import numpy as np

import chainwalk as cw

WALKERS, STEPS = 16, 20_000


def is_inside(points):
    return (points**2).sum(axis=1) <= 1


print("dimension  rejection  Metropolis")
for dim in (1, 2, 5, 10, 20):
    cube = cw.monte_carlo(
        lambda rng, n, dim=dim: rng.uniform(-1, 1, (n, dim)), WALKERS * STEPS, rng=1
    )
    kept = is_inside(cube.samples[0]).mean()
    run = cw.metropolis(
        lambda x: np.where(is_inside(x), 0, -np.inf),
        np.zeros(dim),
        STEPS,
        walkers=WALKERS,
        vectorized=True,
        rng=1,
    )
    print(f"{dim:>9}  {kept:>9.5f}  {run.ess.mean() / (WALKERS * STEPS):>10.5f}")
