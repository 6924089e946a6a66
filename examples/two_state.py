"""The regimes of the two-state chain, which leaves state 0 with chance α and state 1 with β."""

from matplotlib import pyplot

import chainwalk as cw

REGIMES = {
    "persistent": (0.1, 0.15),
    "coin tossing": (0.5, 0.5),
    "anti-persistent": (0.9, 0.85),
    "periodic": (1, 1),
    "reducible": (0, 0),
}

figure, axes = pyplot.subplots(len(REGIMES), sharex=True, figsize=(6, 6), layout="constrained")
for ax, (name, rates) in zip(axes, REGIMES.items(), strict=True):
    chain = cw.models.two_state(*rates)
    try:
        outcome = f"settles at {cw.limiting(chain, 0).values.round(3)}"
    except cw.NoLimitError:
        outcome = f"oscillates, and averages {cw.long_run(chain, 0).values}"
    print(f"{name:<16} from state 0, the distribution {outcome}")
    cw.plot.trajectories(cw.walk(chain, 60, start=0, rng=1), ax=ax)
    ax.set(title=f"{name}: α, β = {rates}", ylim=(-0.2, 1.2), yticks=[0, 1])
    ax.label_outer()
cw.plot.save(ax, "two_state.png")
