"""Chains with no last state: the walk on the integers, a queue, and a population that may die."""

import numpy as np

import chainwalk as cw

line = cw.models.integer_walk(0.5)
after = cw.propagate(line, 0, 100)
variance = np.square(after.states) @ after.values
print(f"Variance on the integers after a hundred steps: {variance:.2f}")
cw.plot.save(cw.plot.trajectories(cw.walk(line, 200, start=0, walkers=30, rng=1)), "integers.png")

queue = cw.models.unbounded_population(0.3, 0.5)
length = cw.time_average(queue, lambda waiting: waiting, start=0, steps=300_000, rng=1)
print(f"The queue is {cw.models.recurrence(0.3, 0.5)}: mean length {length}, in theory 1.5")

colony = cw.models.unbounded_population(0.5, 0.4, extinction=True)
print(f"A colony of three dies out with chance {cw.propagate(colony, 3, 2_000)[0]:.4f}", end=", ")
print(f"in theory {(0.4 / 0.5) ** 3:.4f}")
