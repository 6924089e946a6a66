"""Measure an undirected graph by walking it.

A walk visits each state in proportion to its strength s (its degree, if unweighted), so weighing
visits by 1/s removes the bias towards hubs. Two independent visits coincide at a rate whose
1/s-weighted mean is 1/Σs, and that gives the size. Consecutive visits are far from independent,
so only coincidences between batches that are not neighbours are counted.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from chainwalk.core.arcs import Sparse
from chainwalk.core.arrays import Floats
from chainwalk.core.chain import arcs_of
from chainwalk.core.convert import ChainLike
from chainwalk.core.distributions import Distribution
from chainwalk.core.errors import ConvergenceError, InputError
from chainwalk.core.implicit import ImplicitChain
from chainwalk.core.results import Average, Estimate
from chainwalk.core.states import States
from chainwalk.core.streams import Seed
from chainwalk.structure.exploring import surroundings
from chainwalk.walks.batches import BATCHES, Batches

_FEWEST_COLLIDING_PAIRS = 30
# Neighbouring batches may coincide this much more often than distant ones.
_MOST_NEIGHBOUR_EXCESS = 1.25


@dataclass(frozen=True)
class Measurement:
    """Estimates with intervals.

    Attributes
    ----------
    relative_degree
        Each state's share of all degree (or strength).
    degree_distribution
        The share of states that have each degree; the degrees are its labels.
    n_edges, n_edges_by_returns
        From collisions, and from the mean time between returns to the largest hub.
    """

    n_states: Average
    n_edges: Average
    n_edges_by_returns: Average
    mean_degree: Average
    degree_distribution: Estimate
    relative_degree: Estimate


def measure_graph(
    graph: ChainLike | ImplicitChain,
    steps: int = 1_000_000,
    *,
    start: Distribution = None,
    rng: Seed = None,
    progress: bool = False,
) -> Measurement:
    """Estimate the size and degrees of a connected, undirected graph from one walk.

    Only the out-edges of visited states are used. A self-loop adds 2 to a degree.

    Raises
    ------
    ConvergenceError
        If the walk is too short to forget where it has been, or to cross its own path.

    Examples
    --------
    >>> ring = ImplicitChain(lambda n: [(n + hop) % 500 for hop in (-37, -1, 1, 37)])
    >>> round(measure_graph(ring, 200_000, start=0, rng=1).n_states.value, -1)
    500.0
    """
    batches = Batches(graph, start, steps, 1, rng, progress=progress)
    visited, shares = zip(*batches, strict=True)
    rows = np.repeat(np.arange(BATCHES), list(map(len, visited)))
    seen, columns = np.unique(np.concatenate(visited), return_inverse=True)
    table: Sparse = scipy.sparse.csr_array((np.concatenate(shares), (rows, columns)))
    strength, degree = _inspect(graph, batches, batches.states.take(seen))

    per_state = table @ (1 / strength)  # In each batch, this estimates n / Σs.
    per_end = table @ (degree / strength)  # And this 2M / Σs.
    collisions = _collision_rate(table, strength)
    to_hub = table[:, [strength.argmax()]].toarray()[:, 0] / strength.max()
    degrees, class_of = np.unique(degree, return_inverse=True)
    by_degree = (
        table @ scipy.sparse.csr_array((1 / strength, (np.arange(len(seen)), class_of)))
    ).toarray()
    frequency, stderr = _ratio(by_degree, per_state[:, None])
    # A rare degree shows too little spread, so allow for one more visit.
    one_visit = np.bincount(class_of, 1 / strength) / np.bincount(class_of) / batches.visits
    stderr = np.hypot(stderr, one_visit / per_state.mean())
    return Measurement(
        n_states=_over_collisions(per_state, collisions),
        n_edges=_over_collisions(per_end / 2, collisions),
        n_edges_by_returns=_average_ratio(per_end / 2, to_hub),
        mean_degree=_average_ratio(per_end, per_state),
        degree_distribution=Estimate(
            States(degrees),
            frequency,
            "a reweighted walk",
            stderr=stderr,
            degrees_of_freedom=BATCHES - 1,
        ),
        relative_degree=batches.estimate(),
    )


def _inspect(graph: ChainLike, batches: Batches, seen: States) -> tuple[Floats, Floats]:
    """The strength and degree of each visited state."""
    asked = list(dict.fromkeys([*seen, *batches.burn_in]))
    chain = batches.chain or surroundings(graph, asked)
    positions = chain.states.positions(seen)
    among = arcs_of(chain) if batches.chain else arcs_of(chain).among(chain.states.positions(asked))
    if not among.equals(among.transposed()):
        raise InputError(
            "a walk measures only an undirected graph, and this one has an arc without an equal "
            "reverse; read it with directed=False"
        )
    weights: Sparse = arcs_of(chain).to_sparse()[positions]
    degree = np.diff(weights.indptr).astype(np.int64) + (chain.weights.diagonal()[positions] > 0)
    return (weights / weights.data.max()).sum(axis=1), degree


def _collision_rate(table: Sparse, strength: Floats) -> tuple[float, float]:
    """The estimate of 1/Σs, and its relative variance. The pairs' terms are uncorrelated."""
    rates = (table.multiply(1 / strength) @ table.T).toarray()
    distant, neighbouring = rates[np.triu_indices(BATCHES, 2)], rates.diagonal(1)
    if np.count_nonzero(distant) < _FEWEST_COLLIDING_PAIRS:
        fault = "it hardly ever crossed its own path"
    elif (
        neighbouring.mean()
        > _MOST_NEIGHBOUR_EXCESS * distant.mean() + 3 * distant.std() / BATCHES**0.5
    ):
        fault = "it stays near where it has been"
    else:
        return distant.mean(), distant.var(ddof=1) / len(distant) / distant.mean() ** 2
    raise ConvergenceError(
        f"the walk is too short to measure the graph, as {fault}; take more steps"
    )


def _ratio(above: Floats, below: Floats) -> tuple[Floats, Floats]:
    """The ratio of the means of two series of batches, and its standard error."""
    ratio = above.mean(axis=0) / below.mean()
    return ratio, (above - ratio * below).std(axis=0, ddof=1) / below.mean() / BATCHES**0.5


def _average_ratio(above: Floats, below: Floats) -> Average:
    ratio, stderr = _ratio(above, below)
    return Average(float(ratio), float(stderr), BATCHES - 1)


def _over_collisions(batch_means: Floats, collisions: tuple[float, float]) -> Average:
    rate, relative_variance = collisions
    value = batch_means.mean() / rate
    relative_variance += batch_means.var(ddof=1) / BATCHES / batch_means.mean() ** 2
    return Average(float(value), float(value * relative_variance**0.5), BATCHES - 1)
