"""Communicating classes, recurrence and periods. All come from the edges, with no tolerance."""

from collections.abc import Sequence
from functools import cached_property
from typing import overload

import numpy as np

from chainwalk.core.arrays import Flags, Indices, Integers
from chainwalk.core.chain import Chain, is_dead_end, once_per_chain
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.errors import NotUniqueError
from chainwalk.core.states import State, States
from chainwalk.core.wording import counted, listed
from chainwalk.structure.components import components_of, cycles_of, group_by


class Classes(Sequence[States]):
    """A sequence of collections of states. Each is made only when it is asked for."""

    def __init__(
        self, states: States, members: Indices, offsets: Indices, groups: Integers
    ) -> None:
        self._states, self._members, self._offsets, self._groups = states, members, offsets, groups

    @property
    def sizes(self) -> Integers:
        """The number of states in each class."""
        return (self._offsets[self._groups + 1] - self._offsets[self._groups]).astype(np.int64)

    def positions(self, number: int) -> Indices:
        """Where the states of one class stand in ``chain.states``."""
        group = self._groups[number]
        return self._members[self._offsets[group] : self._offsets[group + 1]].copy()

    @overload
    def __getitem__(self, number: int) -> States: ...
    @overload
    def __getitem__(self, number: slice) -> "Classes": ...
    def __getitem__(self, number: int | slice) -> "States | Classes":
        if isinstance(number, slice):
            return Classes(self._states, self._members, self._offsets, self._groups[number])
        return self._states.take(self.positions(number))

    def __len__(self) -> int:
        return len(self._groups)

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, Sequence) else NotImplemented

    def __repr__(self) -> str:
        return f"[{listed(self, most=6)}]"


class Classification:
    """The classes of a chain, in the order of their first states. See `classify`."""

    def __init__(self, chain: Chain) -> None:
        self._states = chain.states
        self._is_dead_end = is_dead_end(chain)
        self._components, self._cycles = components_of(chain), cycles_of(chain)
        self._members, self._offsets = group_by(self._components.of_state, self._components.sizes)
        self._ordered = np.argsort(self._members[self._offsets[:-1]])
        self._recurrent = self._ordered[self._cycles.is_closed[self._ordered]]

    @property
    def n_classes(self) -> int:
        """The number of communicating classes."""
        return len(self._ordered)

    @property
    def classes(self) -> Classes:
        """Every communicating class."""
        return self._classes(self._ordered)

    @property
    def recurrent_classes(self) -> Classes:
        """The classes that a walker never leaves. Each dead end is one."""
        return self._classes(self._recurrent)

    @property
    def transient_classes(self) -> Classes:
        """The classes that a walker leaves for good."""
        return self._classes(self._ordered[~self._cycles.is_closed[self._ordered]])

    @property
    def periods(self) -> list[int]:
        """The period of each recurrent class."""
        return list(self._cycles.period[self._recurrent].tolist())

    @property
    def transient(self) -> States:
        """The states of the transient classes."""
        return self._states.take(~self._cycles.is_closed[self._components.of_state])

    @property
    def absorbing(self) -> States:
        """The states that are never left: dead ends, and those whose only arc is a loop."""
        is_absorbing = self._cycles.is_closed & (self._components.sizes == 1)
        return self._states.take(is_absorbing[self._components.of_state])

    @property
    def dead_ends(self) -> States:
        """The states that no arc leaves."""
        return self._states.take(self._is_dead_end)

    @property
    def is_irreducible(self) -> bool:
        """Whether every state can reach every other."""
        return self.n_classes == 1

    @property
    def is_aperiodic(self) -> bool:
        """Whether every recurrent class has period 1, so that every start has a limit."""
        return bool((self._cycles.period[self._recurrent] == 1).all())

    @property
    def is_ergodic(self) -> bool:
        """Whether the chain is irreducible and aperiodic."""
        return self.is_irreducible and self.is_aperiodic

    def class_of(self, state: State) -> States:
        """The class that holds this state."""
        return self._classes(np.array([self._component(state)]))[0]

    def period_of(self, state: State) -> int:
        """The period of this state's class, recurrent or not; 0 if no walk returns to it."""
        return int(self._cycles.period[self._component(state)])

    def cyclic_subclasses(self, state: State) -> Classes:
        """The parts of this state's class that a walker visits in turn, this state's first."""
        members = self._classes(np.array([self._component(state)])).positions(0)
        period, depth = max(self.period_of(state), 1), self._components.depth
        phase = (depth[members].astype(np.int64) - depth[self._states.index(state)]) % period
        order, offsets = group_by(phase.astype(np.uint32), np.bincount(phase))
        return Classes(self._states, members[order], offsets, np.arange(period))

    @cached_property
    def recurrent_class_index(self) -> Integers:
        """For each state, the place of its class in `recurrent_classes`, or −1 if transient."""
        number = np.full(self.n_classes, -1)
        number[self._recurrent] = np.arange(len(self._recurrent))
        index = number[self._components.of_state]
        index.flags.writeable = False
        return index

    def _component(self, state: State) -> int:
        return int(self._components.of_state[self._states.index(state)])

    def _classes(self, components: Integers) -> Classes:
        return Classes(self._states, self._members, self._offsets, components)

    def __repr__(self) -> str:
        return (
            f"<Classification: {counted(self.n_classes, 'class')}, "
            f"{len(self._recurrent):,} recurrent, periods {listed(sorted(set(self.periods)))}>"
        )


_classification_of = once_per_chain(Classification)


def classify(chain: ChainLike) -> Classification:
    """Find the communicating classes, which of them are recurrent, and their periods.

    Examples
    --------
    >>> found = classify(Chain.from_edges([(0, 1), (1, 2), (2, 1), (0, 3)]))
    >>> found.recurrent_classes, found.periods, found.transient
    ([[1, 2], [3]], [2, 1], [0])
    >>> found.cyclic_subclasses(2)
    [[2], [1]]
    """
    return _classification_of(as_chain(chain))


def is_recurrent(chain: Chain) -> Flags:
    """Whether each state is recurrent."""
    return cycles_of(chain).is_closed[components_of(chain).of_state]


def require_one_stationary(chain: Chain) -> None:
    """Refuse a chain whose stationary distribution is not unique, or is an accident of the data."""
    n_recurrent = int(cycles_of(chain).is_closed.sum())
    if dead_ends := chain.dead_ends:
        among = f", among {n_recurrent:,} recurrent classes" if n_recurrent > len(dead_ends) else ""
        raise NotUniqueError(
            f"the chain has {counted(len(dead_ends), 'dead end')} ({listed(dead_ends)}){among}, "
            "and walkers would collect there; call pagerank to rank the states, largest_class "
            "to keep the connected core, or fill_dead_ends to say where a walker goes next"
        )
    if n_recurrent > 1:
        raise NotUniqueError(
            f"the chain has {n_recurrent:,} recurrent classes, each with its own stationary "
            "distribution; call stationary_distributions for them all, long_run for a given "
            "start, largest_class to keep one class, or pagerank to rank the states"
        )


def require_irreducible(chain: Chain, subject: str) -> None:
    if (count := len(components_of(chain).sizes)) > 1:
        raise NotUniqueError(
            f"{subject} is defined for an irreducible chain, and this one has {count:,} classes; "
            "call largest_class to keep one"
        )
