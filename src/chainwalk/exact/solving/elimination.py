"""Decide how to eliminate: sparse rounds while they pay, then dense tables or a tangle.

Each strongly connected component is eliminated apart from the rest, so arcs between components
cause no fill. Web and road graphs collapse to a core of a few thousand states. A mesh is
dissected. In an expander the arcs multiply, and what is left is handed to iteration.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from chainwalk.core.arcs import Arcs
from chainwalk.core.arrays import Flags, Indices, Integers
from chainwalk.core.memory import available_memory
from chainwalk.exact.solving.dissection import dissect
from chainwalk.exact.solving.effort import Effort
from chainwalk.exact.solving.factors import Factors
from chainwalk.exact.solving.fronts import eliminate_fronts, eliminate_whole
from chainwalk.exact.solving.rounds import Remainder, Round, Step, remainder_of
from chainwalk.exact.solving.tangles import Tangle
from chainwalk.structure.components import group_by, label_components

_FEW_STATES = 100
_OWN_BATCH = 1_000  # Smaller components share their rounds.
_MESH_WORK = 40  # Times the states squared. A cubic lattice needs less; an expander far more.
_MESH_LINKS = 6  # Made in tables, this many links cost as much as one arc of fill in rounds.
_BYTES_PER_LINK = 48  # A link, its copy when the steps are joined, and its place in the table.


def eliminate(arcs: Arcs, is_free: Flags, effort: Effort) -> Factors:
    """Factor the system on the free states, each of which must have a path out of them."""
    if np.count_nonzero(is_free) <= min(_FEW_STATES, effort.dense_states):
        return _in_one_table(arcs, is_free)
    component_of, _ = label_components(arcs, is_free)
    plan = _Plan(component_of, effort)
    scratch = np.empty(arcs.n_states, np.uint32)
    for states in _batches(component_of, is_free):
        plan.finish(plan.reduce(remainder_of(arcs, component_of, states, scratch)))
    return Factors(arcs, component_of, plan.steps, plan.tangles)


def _in_one_table(arcs: Arcs, is_free: Flags) -> Factors:
    """Planning would take longer than treating all the free states as one dense component."""
    component_of, states = (~is_free).astype(np.uint32), np.flatnonzero(is_free).astype(np.uint32)
    core = remainder_of(arcs, component_of, states, np.empty(arcs.n_states, np.uint32))
    return Factors(arcs, component_of, [eliminate_whole(core)], [])


def _batches(component_of: Indices, is_free: Flags) -> Iterator[Indices]:
    """The free states in order of component: the small components, then each large one."""
    free = np.flatnonzero(is_free).astype(np.uint32)
    sizes = np.bincount(component_of[free])
    order, bounds = group_by(component_of[free], sizes)
    states = free[order]
    if sizes.min() < _OWN_BATCH:
        yield states[np.repeat(sizes < _OWN_BATCH, sizes)]
    for component in np.flatnonzero(sizes >= _OWN_BATCH):
        yield states[bounds[component] : bounds[component + 1]]


class _Plan:
    def __init__(self, component_of: Indices, effort: Effort) -> None:
        self._component_of, self._effort = component_of, effort
        self._links_left = min(available_memory() // 2 // _BYTES_PER_LINK, 2**31)
        self.steps: list[Step] = []
        self.tangles: list[Tangle] = []

    def reduce(self, graph: Remainder) -> Remainder:
        """Eliminate in rounds until a dense finish is quicker, or fill is out of hand."""
        most_arcs = len(graph.targets) + self._effort.extra_arcs
        work_left = self._effort.work + 100 * len(graph.targets)
        may_be_mesh = True
        while len(graph.states):
            sizes, choice = np.diff(self._bounds(graph)), Round(graph)
            excess = int(sizes.max()) - self._effort.dense_states
            work = len(graph.targets) + choice.work
            if excess <= 0 and _dense_is_quicker(work, np.repeat(sizes, sizes)[choice.is_pivot]):
                break
            if len(graph.targets) + work > self._links_left:
                break
            step, rest = choice.eliminate()
            added = len(rest.targets) - len(graph.targets)
            # Try once, when fill sets in: later rounds would thicken the cuts.
            if may_be_mesh and added > 0 and sizes[0] >= _OWN_BATCH:
                if self._eliminate_mesh(graph):
                    return _rows(graph, 0, 0)
                may_be_mesh = False
            graph = rest
            self._keep(step)
            work_left -= work
            # Fill per pivot only grows, so this is a low guess at the size of the core.
            fill = added / len(step.states)
            if excess > 0 and (len(graph.targets) + fill * excess > most_arcs or work_left < 0):
                break
        return graph

    def finish(self, graph: Remainder) -> None:
        for first, last in pairwise(self._bounds(graph).tolist()):
            core, size = _rows(graph, first, last), last - first
            if size <= self._effort.dense_states and size**2 < self._links_left:
                self._keep(eliminate_whole(core))
            else:
                self.tangles.append(Tangle(core, self._effort.restarts))

    def _eliminate_mesh(self, graph: Remainder) -> bool:
        most_work = min(_MESH_WORK * len(graph.states) ** 2, self._effort.dense_states**3)
        most_links = min(self._links_left / 2, _MESH_LINKS * self._effort.extra_arcs)
        if fronts := dissect(graph, most_work, most_links):
            self._keep(eliminate_fronts(graph, fronts))
        return bool(fronts)

    def _keep(self, step: Step) -> None:
        self.steps.append(step)
        self._links_left -= len(step.outward.states) + len(step.inward.states)

    def _bounds(self, graph: Remainder) -> Integers:
        """Where each component begins among the remaining states, and where the last ends."""
        components = self._component_of[graph.states]
        changes = np.flatnonzero(components[1:] != components[:-1]) + 1
        return np.concatenate([[0], changes, [len(components)]]) if len(components) else changes


def _dense_is_quicker(sparse_work: int, component_sizes: Integers) -> bool:
    """Compare a round with what its pivots, in components of these sizes, add to a dense finish."""
    sizes = component_sizes.astype(np.float64)
    dense_nanoseconds = 0.03 * sizes**2 + 30 * sizes + 160_000 / np.maximum(sizes, 16)
    return bool(dense_nanoseconds.sum() < 6 * sparse_work + 300_000)


def _rows(graph: Remainder, first: int, last: int) -> Remainder:
    if last - first == len(graph.states):
        return graph
    arcs = slice(graph.offsets[first], graph.offsets[last])
    return Remainder(
        graph.states[first:last],
        graph.offsets[first : last + 1] - graph.offsets[first],
        graph.targets[arcs] - np.uint32(first),
        graph.weights[arcs],
        graph.exits[first:last],
    )
