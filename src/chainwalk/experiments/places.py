"""Places in a ranking, and the agreement of two rankings, with ties treated as ties."""

from typing import NamedTuple

import numpy as np
import scipy

from chainwalk.core.arrays import Floats, Integers
from chainwalk.core.chain import Chain
from chainwalk.core.checks import fraction
from chainwalk.core.distributions import Distribution
from chainwalk.ranking.exact import pagerank

# Scores that differ by less than this share are equal but for the solver's error.
_TIE = 1e-8
PERSISTENCE = 0.9


def exact_scores(chain: Chain, damping: float, teleport: Distribution = None) -> Floats:
    """PageRank, as finely as iteration can prove, so that ties show."""
    tol = min(2e-13 / (1 - fraction("damping", damping, one=False)), 1e-10)
    return pagerank(chain, damping=damping, teleport=teleport, tol=tol).values


class Places(NamedTuple):
    """Each state's place from 1, which tied states share, and how many states share it."""

    place: Integers
    ties: Integers

    @classmethod
    def of(cls, scores: Floats) -> "Places":
        order = np.argsort(-scores, kind="stable")
        ranked = scores[order]
        firsts = np.flatnonzero(np.r_[True, -np.diff(ranked) > _TIE * abs(ranked[1:])])
        sizes = np.diff(firsts, append=len(scores))
        place, ties = np.empty((2, len(scores)), np.int64)
        place[order], ties[order] = np.repeat(firsts + 1, sizes), np.repeat(sizes, sizes)
        return cls(place, ties)

    def top(self, k: int) -> Integers:
        """The positions of the first k states. Ties keep the order of the states."""
        candidates = np.flatnonzero(self.place <= k)
        return candidates[np.argsort(self.place[candidates], kind="stable")[:k]]

    def share_in_top(self, k: int) -> Floats:
        """States that are tied across the k-th place share the places that are left."""
        return np.asarray((k + 1 - self.place) / self.ties).clip(0, 1)

    def among(self, positions: Integers) -> "Places":
        return Places(self.place[positions], self.ties[positions])


def overlap(first: Places, second: Places, k: int) -> float:
    """How many states the two top k have in common."""
    return float(np.minimum(first.share_in_top(k), second.share_in_top(k)).sum())


def rank_biased_overlap(first: Places, second: Places) -> float:
    """The mean overlap over all depths, each weighing 0.9 of the one before (Webber et al.)."""
    depths = np.arange(1, min(len(first.place), 250) + 1)
    near = np.flatnonzero(np.maximum(first.place, second.place) <= depths[-1])
    first, second = first.among(near), second.among(near)
    shares = np.array([overlap(first, second, depth) for depth in depths.tolist()]) / depths
    rest = shares[-1] * PERSISTENCE ** depths[-1]
    return float((1 - PERSISTENCE) * shares @ PERSISTENCE ** (depths - 1) + rest)


def kendall_tau(first: Places, second: Places) -> float | None:
    """Tau-b, or None if either ranking is one tie."""
    if np.ptp(first.place) == 0 or np.ptp(second.place) == 0:
        return None
    return float(scipy.stats.kendalltau(first.place, second.place).statistic)
