"""Walks whose paths are kept."""

from dataclasses import dataclass

import numpy as np

from chainwalk.core.arrays import Flags
from chainwalk.core.checks import require_memory, whole_number
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution
from chainwalk.core.states import State, States
from chainwalk.core.streams import Seed, draw_key
from chainwalk.core.threads import Crew
from chainwalk.core.wording import counted
from chainwalk.walks.engine import STOPPED, DeadEndRule, Paths, Starts, Walkers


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
    chain: ChainLike,
    steps: int,
    *,
    start: Distribution = None,
    walkers: int = 1,
    at_dead_end: DeadEndRule = "stay",
    rng: Seed = None,
    workers: int | None = None,
    progress: bool = False,
) -> Walks:
    """Simulate independent random walks.

    Parameters
    ----------
    start
        A state, or a distribution from which each walker's start is drawn; None is uniform.
    at_dead_end
        A walker at a dead end may "stay" there, as in Π; "stop"; or "restart" from `start`.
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
    chain = as_chain(chain)
    steps, walkers = whole_number("steps", steps), whole_number("walkers", walkers, least=1)
    require_memory(
        4 * walkers * (steps + 1),
        f"the paths of {counted(walkers, 'walker')} over {counted(steps, 'step')}",
        "ask for fewer, or use an estimator, which stores no paths",
    )
    group = Walkers(chain, Starts(chain, start), range(walkers), draw_key(rng), at_dead_end)
    with Crew(workers, progress=progress, title="Walking", total=walkers * steps) as crew:
        paths = group.trace(steps, crew)
    return Walks(chain.states, paths, group.met_dead_end())
