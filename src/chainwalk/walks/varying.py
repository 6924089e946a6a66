"""Walks on a chain that changes with time."""

from collections.abc import Iterable

import numpy as np

from chainwalk.core.chain import Chain, arcs_of, is_dead_end
from chainwalk.core.checks import whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution
from chainwalk.core.errors import InputError
from chainwalk.core.memory import require_memory
from chainwalk.core.streams import Seed, draw_key
from chainwalk.core.threads import Crew, Workers
from chainwalk.walks.engine import Starts, Walkers
from chainwalk.walks.paths import Walks


def walk_varying(
    chains: Iterable[ChainLike],
    *,
    start: Distribution = None,
    walkers: int = 1,
    rng: Seed = None,
    workers: Workers = None,
) -> Walks:
    """Take one step on each chain in turn. They must have the same states, in any order.

    Examples
    --------
    >>> stay, swap = [[1, 0], [0, 1]], [[0, 1], [1, 0]]
    >>> walk_varying([stay, swap, stay], start=0).labels()
    [[0, 0, 1, 1]]
    """
    if not isinstance(chains, Iterable):
        raise InputError("chains must be a list, with a chain for each step")
    stages, walkers = list(map(as_chain, chains)), whole_number("walkers", walkers, least=1)
    if not stages:
        raise InputError("chains must hold a chain for each step, and holds none")
    require_memory(4 * walkers * (len(stages) + 1), f"{walkers:,} paths", "ask for fewer")
    states, paths = stages[0].states, np.empty((walkers, len(stages) + 1), np.int32)
    group = Walkers(
        stages[0], Starts(stages[0], start), range(walkers), draw_key(rng), is_all=False
    )
    paths[:, 0], met_dead_end = group.positions, np.zeros(walkers, bool)
    with Crew(workers) as crew:
        for step, chain in enumerate(stages):
            if chain.states != states:
                if set(chain.states) != set(states):
                    raise InputError(f"the chain for step {step} has other states than the first")
                chain = Chain(states, arcs_of(chain).among(chain.states.positions(states)))
            met_dead_end |= is_dead_end(chain)[group.positions]
            group.chain = chain
            group.advance(1, crew)
            paths[:, step + 1] = group.positions
    return Walks(states, paths, met_dead_end)
