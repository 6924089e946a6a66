"""Diffusion in miniature, on a generated picture.

The picture is a distribution on a grid. A lazy walk blurs samples of it into noise. The reverse of
each step is fitted from those walks read backwards, and walkers that start as pure noise and
follow the fitted steps draw the picture again.
"""

import networkx as nx
import numpy as np
from matplotlib import pyplot

import chainwalk as cw

SIDE, STEPS, WALKERS = 24, 250, 100_000

y, x = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j]
outline = abs(np.hypot(x, y) - 0.85) < 0.07
eyes = np.hypot(abs(x) - 0.3, y + 0.25) < 0.13
mouth = (abs(np.hypot(x, y) - 0.5) < 0.07) & (y > 0.2)
picture = (outline | eyes | mouth).ravel() / (outline | eyes | mouth).sum()

torus = nx.convert_node_labels_to_integers(nx.grid_2d_graph(SIDE, SIDE, periodic=True))
blur = cw.lazy(torus, 0.2)
blurred = cw.walk(blur, STEPS, start=picture, walkers=WALKERS, rng=1).indices
# A faint prior on the grid's own arcs gives a way out of any cell that no sample was in.
faint = cw.Chain.from_adjacency(blur.matrix * 1e-3)
reverse_steps = [cw.fit(blurred[:, [time, time - 1]], prior=faint) for time in range(STEPS, 0, -1)]
drawn = cw.walk_varying(reverse_steps, walkers=WALKERS, rng=2).indices


def histogram(cells):
    return np.bincount(cells, minlength=SIDE**2) / WALKERS


print("Total-variation distance from the generated picture")
for name, cells in {
    "samples of it": blurred[:, 0],
    "after blurring": blurred[:, -1],
    "pure noise": drawn[:, 0],
    "after the reverse steps": drawn[:, -1],
}.items():
    print(f"{name:<24}{abs(histogram(cells) - picture).sum() / 2:.3f}")

figure, axes = pyplot.subplots(2, 5, figsize=(8, 3.8), layout="constrained")
moments = np.array([0, 2, 10, 40, STEPS])
films = {"blur": (blurred, moments), "reverse": (drawn, STEPS - moments[::-1])}
for row, (name, (paths, times)) in zip(axes, films.items(), strict=True):
    for ax, time in zip(row, times, strict=True):
        frame = histogram(paths[:, time]).reshape(SIDE, SIDE)
        ax.imshow(frame, "Blues", vmin=0, vmax=picture.max())
        ax.set(xticks=[], yticks=[], title=f"{name} {time}")
cw.plot.save(ax, "diffusion.png")
