"""Draw whole paths from the posterior: filter forward, then draw each state given the next."""

import numpy as np

from chainwalk.core.arrays import Floats
from chainwalk.core.chain import is_dead_end
from chainwalk.core.checks import whole_number
from chainwalk.core.compiling import inlined, kernel
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution
from chainwalk.core.memory import require_memory
from chainwalk.core.streams import Seed, as_generator
from chainwalk.exact.passes import PACK, Flow, flows_of
from chainwalk.exact.solving.wide import ZERO, over, plus, times, to_float, unpack
from chainwalk.hmm.evidence import Evidence
from chainwalk.hmm.inference import forward_table
from chainwalk.walks.paths import Walks
from chainwalk.walks.stepping import Paths

_WORK_PER_CALL = 2**22


def sample_paths(
    chain: ChainLike,
    log_emissions: Evidence,
    walkers: int = 1,
    *,
    start: Distribution = None,
    rng: Seed = None,
) -> Walks:
    """Independent paths, each drawn in proportion to its probability given all the observations."""
    chain, generator = as_chain(chain), as_generator(rng)
    walkers = whole_number("walkers", walkers, least=1)
    tracker, table = forward_table(chain, log_emissions, start, PACK)
    require_memory(4 * walkers * len(table), f"{walkers:,} paths", "ask for fewer")
    paths, flow = np.empty((walkers, len(table)), np.int32), flows_of(chain).forward
    paths[:, -1] = generator.choice(chain.n_states, walkers, p=tracker.belief.values)
    most = max(1, _WORK_PER_CALL * chain.n_states // (walkers * len(flow.givers)))
    for last in range(len(table) - 1, 0, -most):
        _draw_back(flow, table, generator.random((min(most, last), walkers)), last, paths)
    return Walks(chain.states, paths, is_dead_end(chain)[paths[:, -1]])


@inlined
def _odds(flow: Flow, table: Floats, time: int, arc: int) -> complex:
    return times(unpack(table[time, flow.givers[arc]]), flow.wide_chances[arc])


@kernel
def _draw_back(flow: Flow, table: Floats, points: Floats, last: int, paths: Paths) -> None:
    for done in range(len(points)):
        time = last - done - 1
        for walker in range(len(paths)):
            state, total, left = paths[walker, time + 1], ZERO, points[done, walker]
            for arc in range(flow.offsets[state], flow.offsets[state + 1]):
                total = plus(total, _odds(flow, table, time, arc))
            for arc in range(flow.offsets[state], flow.offsets[state + 1]):
                share = to_float(over(_odds(flow, table, time, arc), total))
                if share > 0 and left >= 0:
                    paths[walker, time] = flow.givers[arc]
                left -= share
