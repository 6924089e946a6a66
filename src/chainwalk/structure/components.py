"""Strongly connected components, their periods and their cyclic subclasses, in linear time.

One depth-first search (Pearce's variant of Tarjan's) finds the components in topological order.
A component is a subtree of the search, so its period is the greatest common divisor of
depth(u) + 1 − depth(v) over its arcs u → v, and a state's depth modulo the period is its
cyclic subclass.
"""

from typing import NamedTuple

import numpy as np

from chainwalk.core.arcs import Arcs
from chainwalk.core.arrays import Flags, Indices, Integers, offsets_of
from chainwalk.core.chain import Chain, arcs_of, once_per_chain
from chainwalk.core.compiling import kernel, prefetch, signed, unsigned

_LOOKAHEAD = 4  # States up the path whose arcs are fetched while the search backs out.


class Components(NamedTuple):
    """Components are numbered so that every arc stays in one or leads to a higher number."""

    of_state: Indices
    sizes: Integers
    depth: Indices


class Cycles(NamedTuple):
    """For each component, whether no arc leaves it, and its period (0 if it has no cycle)."""

    is_closed: Flags
    period: Indices


def label_components(arcs: Arcs, is_included: Flags) -> tuple[Indices, Indices]:
    """The component and the search depth of each included state, as if the others were absent.

    The others share one label, which is above every component's.
    """
    label = np.where(is_included, np.uint32(0), np.uint32(arcs.n_states + 1))
    depth = np.empty(arcs.n_states, np.uint32)
    _search(arcs.offsets, arcs.targets, label, depth, *np.empty((4, arcs.n_states), np.uint32))
    label -= label.min()
    return label, depth


@once_per_chain
def components_of(chain: Chain) -> Components:
    label, depth = label_components(arcs_of(chain), np.ones(chain.n_states, bool))
    return Components(label, np.bincount(label), depth)


@once_per_chain
def cycles_of(chain: Chain) -> Cycles:
    arcs, components = arcs_of(chain), components_of(chain)
    count = len(components.sizes)
    cycles = Cycles(np.ones(count, bool), np.zeros(count, np.uint32))
    _inspect_arcs(arcs.offsets, arcs.targets, components.of_state, components.depth, *cycles)
    cycles.period[cycles.is_closed & (cycles.period == 0)] = 1  # A dead end stays put.
    return cycles


def group_by(group_of: Indices, sizes: Integers) -> tuple[Indices, Indices]:
    """The positions in order of their group, ascending within each, and each group's offset."""
    offsets, members = offsets_of(sizes), np.empty(len(group_of), np.uint32)
    _deal(group_of, offsets.copy(), members)
    return members, offsets


@kernel
def _deal(group_of: Indices, next_place: Indices, members: Indices) -> None:
    for position in range(len(group_of)):
        group = group_of[position]
        members[next_place[group]] = position
        next_place[group] += 1


@kernel
def _search(
    offsets: Indices,
    targets: Indices,
    label: Indices,
    depth: Indices,
    path: Indices,
    resume_at: Indices,
    lowest_on_path: Indices,
    waiting: Indices,
) -> None:
    """Give each state the label of its component, counting down from the number of states.

    Until then a label is 0 for a state not yet seen, and otherwise the state's place on the
    `waiting` stack, which stays below every finished label.
    """
    component = len(label)
    n_waiting = 0
    for root in range(len(label)):
        if label[root] != 0:
            continue
        level, state, arc = 0, root, signed(offsets[root])
        lowest, entering = 0, True
        while level >= 0:
            if entering:
                waiting[n_waiting] = state
                n_waiting += 1
                label[state], depth[state], lowest = n_waiting, level, n_waiting
                for ahead in range(offsets[state], offsets[state + 1]):
                    prefetch(offsets, targets[ahead])
                    prefetch(label, targets[ahead])
            last = signed(offsets[state + 1])
            while arc < last:
                seen = signed(label[targets[unsigned(arc)]])
                if seen == 0:
                    break
                lowest = min(lowest, seen)
                arc += 1
            entering = arc < last
            if entering:
                path[level], resume_at[level], lowest_on_path[level] = state, arc + 1, lowest
                level += 1
                state = signed(targets[arc])
                arc = signed(offsets[state])
                continue
            if lowest == label[state]:
                while n_waiting >= lowest:
                    n_waiting -= 1
                    label[waiting[n_waiting]] = component
                component -= 1
            level -= 1
            if level >= _LOOKAHEAD:
                prefetch(targets, resume_at[level - _LOOKAHEAD])
                prefetch(offsets, path[level - _LOOKAHEAD])
                prefetch(label, path[level - _LOOKAHEAD])
            if level >= 0:
                state, arc = signed(path[level]), signed(resume_at[level])
                lowest = min(lowest, signed(lowest_on_path[level]))


@kernel
def _inspect_arcs(
    offsets: Indices,
    targets: Indices,
    component_of: Indices,
    depth: Indices,
    is_closed: Flags,
    period: Indices,
) -> None:
    for state in range(len(component_of)):
        component = component_of[state]
        divisor = signed(period[component])
        if divisor == 1 and not is_closed[component]:
            continue
        for arc in range(offsets[state], offsets[state + 1]):
            target = targets[arc]
            if component_of[target] != component:
                is_closed[component] = False
            elif divisor != 1:
                slack = abs(signed(depth[state]) + 1 - signed(depth[target]))
                while slack:
                    divisor, slack = slack, divisor % slack
        period[component] = divisor
