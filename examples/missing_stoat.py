"""Find the missing stoat. All the data here are generated.

Four stoats carry a GPS tracker and a camera, which guesses the terrain; a fifth has only the
camera. How much stoats like each terrain is learnt from the four. That carries over to cells that
they never visited, as counts of moves between cells would not.
"""

import numpy as np
import scipy.ndimage

import chainwalk as cw

SIDE, STEPS, SEEDS = 30, 300, 30
TERRAINS = ["lake", "marsh", "sand", "rock", "grass", "heath", "scrub", "forest"]
KINDS = len(TERRAINS)
TRUE_LIKING = np.array([0.05, 0.6, 0.4, 0.8, 1.0, 1.5, 2.0, 3.0])
TRUE_CAMERA = 0.92 * np.eye(KINDS) + 0.01


def make_map(rng):
    heights = scipy.ndimage.gaussian_filter(rng.normal(size=(SIDE, SIDE)), 0.7).ravel()
    return np.searchsorted(np.quantile(heights, np.arange(1, KINDS) / KINDS), heights)


def movement(terrain, liking):
    """A stoat stays or steps to a neighbour, in proportion to its liking for the terrain there."""
    rows, columns = np.divmod(np.arange(SIDE * SIDE), SIDE)
    is_near = abs(rows - rows[:, None]) + abs(columns - columns[:, None]) <= 1
    return cw.Chain.from_adjacency(is_near * liking[terrain])


def learn(terrain, tracks, readings):
    """Maximum likelihood for choices among neighbours, by Hunter's minorise-maximise steps."""
    moves = cw.fit(tracks, states=range(SIDE * SIDE)).counts
    on_offer = movement(terrain, np.ones(KINDS)).weights @ np.eye(KINDS)[terrain]
    chosen, liking = np.bincount(terrain, moves.sum(axis=0), KINDS) + 0.5, np.ones(KINDS)
    for _ in range(100):
        liking = chosen / (moves.sum(axis=1) / (on_offer @ liking) @ on_offer + 0.5 / liking.mean())
    terrains = [terrain[track] for track in tracks]
    camera = cw.hmm.fit_labelled(
        terrains, readings, states=range(KINDS), emission_prior=1
    ).emissions
    return cw.hmm.Model(movement(terrain, liking), camera.take(terrain))


def search(seed):
    rng = np.random.default_rng(seed)
    terrain = make_map(rng)
    world = cw.hmm.Model(movement(terrain, TRUE_LIKING), cw.hmm.Categorical(TRUE_CAMERA[terrain]))
    tracks, readings = map(
        list, zip(*(world.simulate(STEPS, rng=rng) for _ in range(5)), strict=True)
    )
    model = learn(terrain, tracks[:4], readings[:4])
    return terrain, np.array(tracks[4]), model.smooth(readings[4]), model.viterbi(readings[4])


scores, misses = [], []
for seed in reversed(range(SEEDS)):
    terrain, truth, posterior, best = search(seed)
    scores.append(posterior.probabilities[range(STEPS), truth].mean() * SIDE**2)
    misses.append(
        np.median(abs(np.subtract(np.divmod(truth, SIDE), np.divmod(best.path, SIDE))).sum(axis=0))
    )

print(f"On generated data, over {SEEDS} maps of {SIDE} × {SIDE} cells:")
print(f"the true cell gets {np.mean(scores):.0f} times the probability of a uniform guess", end=" ")
print(f"(from {min(scores):.0f} to {max(scores):.0f})")
print(
    f"the median distance of the Viterbi path from the truth, in cells, is {np.median(misses):.0f}"
)
cw.plot.save(cw.plot.heat_map(posterior, best, truth=truth, shape=(SIDE, SIDE)), "stoat.png")
