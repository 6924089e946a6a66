"""Sample N(0, 1) with displacements from U[−δ, δ], for several δ.

Small steps are nearly all accepted and go nowhere; large ones are nearly all rejected. Efficiency
is the number of independent draws that one draw is worth.
"""

import chainwalk as cw

print("    δ  accepted  efficiency  variance")
for size in (0.3, 1, 2, 4, 8, 30):
    run = cw.metropolis(
        lambda x: -(x**2) / 2,
        0.0,
        20_000,
        walkers=8,
        vectorized=True,
        displacement="uniform",
        step_size=size,
        rng=1,
    )
    variance = run.average(lambda x: x**2, vectorized=True)
    efficiency = run.ess[0] / run.samples.size
    print(f"{size:>5}  {run.acceptance_rate:>8.2f}  {efficiency:>10.3f}  {variance}")
    if size == 1:
        cw.plot.save(cw.plot.histogram(run, lambda x: -(x**2) / 2), "histogram.png")
        cw.plot.save(cw.plot.autocorrelation(run), "autocorrelation.png")
