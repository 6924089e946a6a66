"""A stationary distribution: solved, timed along one walk, and counted over many walks."""

import chainwalk as cw

chain = cw.models.birth_death(7, 0.3, 0.4)
exact = cw.stationary(chain)
estimates = [cw.estimate_stationary(chain, method=way, rng=1) for way in ("ergodic", "parallel")]

print("length   exact       one walk         many walks")
for at, length in enumerate(chain.states):
    found = (f"{each.values[at]:.4f} ± {each.stderr[at]:.4f}" for each in estimates)
    print(f"{length:>6}  {exact[length]:.4f}", *found, sep="   ")
cw.plot.save(cw.plot.running_average(chain, lambda length: length, rng=1), "mean_length.png")
