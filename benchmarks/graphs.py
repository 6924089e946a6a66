"""The graphs that are timed: generated ones, and public ones where they are at hand."""

from functools import cache
from pathlib import Path

import numpy as np
import scipy.sparse

import chainwalk as cw

PUBLIC = Path(__file__).parents[2] / "shared" / "data" / "graphs"


class Missing(Exception):
    """A graph or a peer is not on this machine."""


def unweighted(sources, targets, n):
    matrix = scipy.sparse.coo_array((np.ones(len(sources)), (sources, targets)), shape=(n, n))
    matrix = matrix.tocsr()
    matrix.data[:] = 1
    return cw.Chain.from_adjacency(matrix).weights.copy()


@cache
def expander(n, degree=10, weighted=False):
    """Every state links to uniformly random others: no locality at all."""
    rng = np.random.default_rng(1)
    sources = np.repeat(np.arange(n), degree)
    targets = rng.integers(n, size=n * degree)
    targets[::degree] = rng.permutation(n)  # So that every state can be reached.
    matrix = unweighted(sources, targets, n)
    if weighted:
        matrix.data[:] = rng.lognormal(size=matrix.nnz)
    return matrix


@cache
def web(n):
    """Sites of heavy-tailed size, mostly linked within, with dead ends and closed sites."""
    rng = np.random.default_rng(2)
    sizes = np.minimum(rng.pareto(1.1, n) * 20 + 1, 20_000).astype(int)
    site = np.searchsorted(sizes.cumsum(), np.arange(n), side="right")
    home = np.searchsorted(site, site)
    size = np.bincount(site)[site]
    degrees = np.minimum(rng.lognormal(2.2, 0.9, n), 500).astype(int) * (rng.random(n) > 0.15)
    sources = np.repeat(np.arange(n), degrees)
    inside = home[sources] + (size[sources] * rng.random(len(sources)) ** 3).astype(int)
    outside = home[rng.integers(n, size=len(sources))]
    is_closed = rng.random(n) < 0.1
    leaves = (rng.random(len(sources)) < 0.08) & ~is_closed[site[sources]]
    return unweighted(sources, np.where(leaves, outside, inside), n)


@cache
def social(n):
    """Power-law degrees, a third of the arcs returned, and shuffled ids."""
    rng = np.random.default_rng(3)
    ids = rng.permutation(n)
    sources = ids[(n * rng.random(8 * n) ** 2).astype(int)]
    targets = ids[(n * rng.random(8 * n) ** 3).astype(int)]
    back = len(sources) // 3
    return unweighted(np.r_[sources, targets[:back]], np.r_[targets, sources[:back]], n)


@cache
def public(name):
    path = PUBLIC / name
    if not path.exists():
        raise Missing(name)
    if name.endswith(".gr.xz"):
        ends = np.loadtxt(path, comments=("c", "p"), dtype=int)
        return cw.Chain.from_edges(ends, directed=False).weights.copy()
    return cw.read(path).weights.copy()


def cnr():
    return public("cnr-2000.txt.gz")


def roads():
    return public("road-NY.gr.xz")
