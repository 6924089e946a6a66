"""Small graphs in a short notation, and the public files where they are at hand."""

from pathlib import Path

import numpy as np
import pytest
import scipy.sparse

import chainwalk as cw

ROOT = Path(__file__).parents[1]
PUBLIC = ROOT.parent / "shared" / "data"
MANUAL = ROOT / "datasets" / "postgresql-manual.tsv"

HOSTILE = [
    r"$\frac{$",
    "</script><script>alert(1)</script>",
    "javascript:alert(1)",
    "\x1b[2J",
    "[red]",
    "_x",
]

needs_public_data = pytest.mark.skipif(not PUBLIC.exists(), reason="the public files are absent")


def graph(arcs, **options):
    """'0>1:9 1>0' has an arc of weight 9 from 0 to 1, and one of weight 1 back."""
    edges = []
    for arc in arcs.split():
        ends, _, weight = arc.partition(":")
        labels = [int(label) if label.isdigit() else label for label in ends.split(">")]
        edges.append((*labels, float(weight)) if weight else tuple(labels))
    return cw.Chain.from_edges(edges, **options)


def arcs(chain):
    """The weight of each (source, target) pair of labels."""
    entries = chain.weights.tocoo()
    return {
        (chain.states[source], chain.states[target]): weight
        for source, target, weight in zip(entries.row, entries.col, entries.data, strict=True)
    }


def tangle(n, degree=5, seed=0, weighted=True):
    """An irreducible directed expander."""
    rng = np.random.default_rng(seed)
    targets = rng.integers(n, size=(n, degree))
    targets[:, 0] = np.roll(np.arange(n), -1)
    weights = rng.uniform(0.1, 1, n * degree) if weighted else np.ones(n * degree)
    ends = np.repeat(np.arange(n), degree), targets.ravel()
    matrix = scipy.sparse.coo_array((weights, ends), shape=(n, n)).tocsr()
    return cw.Chain.from_adjacency(matrix if weighted else matrix > 0)


def assert_close(found, expected, rtol=1e-11):
    """Every entry is right relative to its own size."""
    expected = np.array(expected, dtype=float)
    np.testing.assert_allclose(np.asarray(found), expected, rtol=rtol, atol=2.3e-308)
