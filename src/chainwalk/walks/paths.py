"""Walks whose paths are kept."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from chainwalk.core.arrays import Flags
from chainwalk.core.checks import whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution
from chainwalk.core.errors import InputError
from chainwalk.core.implicit import ImplicitChain
from chainwalk.core.memory import require_memory
from chainwalk.core.states import State, States
from chainwalk.core.streams import Seed, draw_key
from chainwalk.core.threads import Crew, Workers
from chainwalk.core.wording import counted
from chainwalk.walks.biased import Bias
from chainwalk.walks.engine import Starts, Walkers
from chainwalk.walks.implicit import Asker
from chainwalk.walks.stepping import STOPPED, DeadEndRule, Paths, rule_number


@dataclass(frozen=True, eq=False, repr=False)
class Walks:
    """The paths of some walkers.

    Attributes
    ----------
    indices
        Positions in `states`, of shape (walkers, steps + 1). After a walker stops they are −1.
    met_dead_end
        Whether each walker came to a dead end.
    """

    states: States
    indices: Paths
    met_dead_end: Flags

    @property
    def n_met_dead_end(self) -> int:
        """How many walkers came to a dead end."""
        return int(self.met_dead_end.sum())

    def labels(self) -> list[list[State]]:
        """Each path as a list of labels. The list of a walker that stopped is shorter."""
        paths: list[list[State]] = np.asarray(self.states)[self.indices].tolist()
        for walker in np.flatnonzero(self.indices[:, -1] == STOPPED):
            del paths[walker][self.indices[walker].argmin() :]
        return paths

    def __repr__(self) -> str:
        walkers, length = self.indices.shape
        met = f", {self.n_met_dead_end:,} met a dead end" if self.n_met_dead_end else ""
        return f"<Walks: {counted(walkers, 'walker')}, {counted(length - 1, 'step')}{met}>"


def walk(
    chain: ChainLike | ImplicitChain,
    steps: int,
    *,
    start: Distribution = None,
    walkers: int = 1,
    at_dead_end: DeadEndRule = "stay",
    restart: float = 0.0,
    non_backtracking: bool = False,
    p: float = 1.0,
    q: float = 1.0,
    rng: Seed = None,
    workers: Workers = None,
    progress: bool = False,
) -> Walks:
    """Simulate independent random walks.

    Parameters
    ----------
    start
        A state, or a distribution from which each walker's start is drawn; None is uniform.
    at_dead_end
        A walker at a dead end may "stay" there, as in Π; "stop"; or "restart" from `start`.
    restart
        The chance, at each step, of jumping back to `start` instead.
    non_backtracking
        Never return to the state just left, unless there is no other way.
    p, q
        node2vec's parameters: an arc back weighs 1/p as much, and one to a state that the last
        state has no arc to 1/q as much.
    rng
        A seed or a generator. One seed gives the same walks for any number of `workers`.

    Examples
    --------
    >>> from chainwalk import Chain
    >>> walks = walk(Chain.from_edges([("a", "b"), ("b", "c")]), 4, start="a")
    >>> walks
    <Walks: 1 walker, 4 steps, 1 met a dead end>
    >>> walks.labels()
    [['a', 'b', 'c', 'c', 'c']]
    """
    bias = Bias.of(restart, non_backtracking, p, q)
    steps, walkers = whole_number("steps", steps), whole_number("walkers", walkers, least=1)
    require_memory(
        4 * walkers * (steps + 1),
        f"the paths of {counted(walkers, 'walker')} over {counted(steps, 'step')}",
        "ask for fewer, or use an estimator, which stores no paths",
    )
    if isinstance(chain, ImplicitChain):
        if bias[1:] != Bias()[1:]:
            raise InputError("p, q and non_backtracking need a stored graph; call explore first")
        return _by_asking(Asker(chain, start, rng), steps, walkers, at_dead_end, restart)
    chain = as_chain(chain)
    group = Walkers(chain, Starts(chain, start), range(walkers), draw_key(rng), at_dead_end, bias)
    with Crew(workers, progress=progress, title="Walking", total=walkers * steps) as crew:
        paths = group.trace(steps, crew)
    return Walks(chain.states, paths, group.met_dead_end())


def _by_asking(asker: Asker, steps: int, walkers: int, at_dead_end: str, restart: float) -> Walks:
    """The states are those visited. A walker's last state is not asked whether it is a dead end."""
    rule_number(at_dead_end)
    paths = np.full((walkers, steps + 1), STOPPED, np.int32)
    met_dead_end, position = np.zeros(walkers, bool), dict[State, int]()
    for walker in range(walkers):
        visits = islice(asker.walk(at_dead_end, restart), steps + 1)
        path = [position.setdefault(state, len(position)) for state in visits]
        paths[walker, : len(path)], met_dead_end[walker] = path, bool(asker.dead_ends)
        asker.dead_ends.clear()
    return Walks(States.distinct(list(position)), paths, met_dead_end)
