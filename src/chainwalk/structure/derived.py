"""Chains made from chains."""

from collections.abc import Iterable

import numpy as np
import scipy

from chainwalk.core.arcs import Arcs
from chainwalk.core.arrays import Integers
from chainwalk.core.chain import Chain, arcs_of, is_dead_end, moves_of
from chainwalk.core.checks import fraction
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_distribution
from chainwalk.core.errors import InputError
from chainwalk.core.memory import require_memory
from chainwalk.core.states import State
from chainwalk.core.weights import arcs_from_edges
from chainwalk.structure.classification import classify


def subchain(chain: ChainLike, states: Iterable[State]) -> Chain:
    """The chain on these states alone, with the arcs between them.

    The states come in the order given, or in the chain's own order if they are a set.

    Examples
    --------
    >>> subchain(Chain.from_edges([(0, 1), (1, 0), (1, 2)]), {0, 1})
    <Chain: 2 states, 2 arcs>
    """
    chain = as_chain(chain)
    positions = chain.states.select(states)
    distinct, firsts = np.unique(positions, return_index=True)
    if len(distinct) == 0:
        raise InputError("a subchain needs at least one state")
    is_set = isinstance(states, set | frozenset)
    return _restrict(chain, distinct if is_set else positions[np.sort(firsts)])


def largest_class(chain: ChainLike) -> Chain:
    """The chain on the communicating class with the most states; the first, if several tie.

    Examples
    --------
    >>> largest_class(Chain.from_edges([(0, 1), (1, 2), (2, 1), (2, 3)])).states
    [1, 2]
    """
    chain = as_chain(chain)
    classes = classify(chain).classes
    if len(classes) == 1:
        return Chain(chain.states, arcs_of(chain))
    return _restrict(chain, classes.positions(int(classes.sizes.argmax())))


def lazy(chain: ChainLike, hold: float = 0.5) -> Chain:
    """The chain that stays put with probability `hold`, and otherwise steps as this one does.

    It has the same stationary distributions and no period. Dead ends remain dead ends.

    Examples
    --------
    >>> lazy([[0, 1], [1, 0]]).matrix.toarray()
    array([[0.5, 0.5],
           [0.5, 0.5]])
    """
    chain, hold = as_chain(chain), fraction("hold", hold, one=False)
    # Loops on the weights themselves keep a symmetric graph symmetric.
    weights = arcs_of(chain).to_sparse()
    if weights.data.max(initial=0) > 1e280:
        weights = moves_of(chain).to_sparse()
    loops = weights.sum(axis=1) * (hold / (1 - hold))
    return Chain(chain.states, Arcs.from_sparse(weights + scipy.sparse.diags_array(loops)))


def fill_dead_ends(chain: ChainLike, to: Distribution = None) -> Chain:
    """Give each dead end a self-loop, or a jump `to` a state, several states or a distribution.

    Examples
    --------
    >>> fill_dead_ends(Chain.from_edges([("a", "b")]), to="a").matrix.toarray()
    array([[0., 1.],
           [1., 0.]])
    """
    chain = as_chain(chain)
    sources = targets = np.flatnonzero(is_dead_end(chain))
    weights = None
    if to is not None:
        jump = as_distribution(chain.states, to, "to")
        landings, n_dead_ends = np.flatnonzero(jump), len(sources)
        require_memory(
            64 * n_dead_ends * len(landings),
            f"jumps from {n_dead_ends:,} dead ends to {len(landings):,} states",
            "jump to fewer states, or call pagerank, which stores no jumps",
        )
        sources, targets = sources.repeat(len(landings)), np.tile(landings, n_dead_ends)
        weights = jump[targets]
    added = arcs_from_edges(chain.states, sources, targets, weights)
    return Chain(chain.states, Arcs.from_sparse(arcs_of(chain).to_sparse() + added.to_sparse()))


def _restrict(chain: Chain, positions: Integers) -> Chain:
    return Chain(chain.states.take(positions), arcs_of(chain).among(positions))
