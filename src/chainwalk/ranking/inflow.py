"""PageRank's linear system, laid out for fast sweeps.

The unnormalised ranks y solve y = v + d Pᵀy, where a dead end's row of P is empty. The states are
renumbered so that components come in topological order, and each state lists the arcs into it.
Two changes of variable shorten a sweep. Self-loops are divided out. In an unweighted graph the
unknown is what a state sends along each of its arcs, so that no probability is read at all:

    sent[j] = gain[j] × (v[j] + Σ over arcs i → j of sent[i]),    y[j] = sent[j] / share[j].
"""

from typing import NamedTuple

import numpy as np

from chainwalk.core.arrays import Floats, Indices, offsets_of
from chainwalk.core.chain import Chain, arcs_of, is_unweighted, once_per_chain, probabilities_of
from chainwalk.core.compiling import kernel, prefetch, signed
from chainwalk.core.threads import Crew
from chainwalk.structure.components import components_of, group_by

# Rows are sorted by length within windows of this many, which keeps a sweep's branches
# predictable without losing the locality of the original numbering.
_WINDOW = 2048
_LONG_ROW = 255
_LOOKAHEAD = 24


class Inflow(NamedTuple):
    """Row j lists the arcs into the state ``order[j]``, loops aside.

    `probabilities` is empty if the graph is unweighted. Component c is the rows from
    ``bounds[c]`` to ``bounds[c + 1]``.
    """

    offsets: Indices
    sources: Indices
    probabilities: Floats
    loop_probability: Floats
    order: Indices
    bounds: Indices


@once_per_chain
def inflow_of(chain: Chain) -> Inflow:
    arcs, n_states = arcs_of(chain), chain.n_states
    with Crew(None if len(arcs.targets) > 2**17 else 1) as crew:
        parts = arcs.row_spans(-(-len(arcs.targets) // min(crew.size, 8)) or 1)
        # A counting sort, in which each part of the arcs has its own places within every row.
        cursors = np.zeros((len(parts), n_states), np.uint32)
        loops = np.zeros(n_states)

        def count() -> Floats:
            probabilities = np.empty(0) if is_unweighted(chain) else probabilities_of(chain)
            for part, rows in enumerate(parts):
                _count(*arcs[:2], probabilities, rows.start, rows.stop, cursors[part], loops)
            return probabilities

        def sort_by_component() -> tuple[Indices, Indices]:
            return group_by(*components_of(chain)[:2])

        (order, bounds), probabilities = crew.together(sort_by_component, count)
        lengths = cursors.sum(axis=0, dtype=np.uint32)
        _sort_windows(order, bounds, lengths)
        offsets, row_of = offsets_of(lengths[order]), np.empty(n_states, np.uint32)
        _place_cursors(order, offsets, cursors, row_of)
        sources = np.empty(offsets[-1], np.uint32)
        moved = np.empty(offsets[-1] if len(probabilities) else 0)

        def scatter(part: int) -> None:
            rows, outputs = parts[part], (cursors[part], sources, moved)
            _scatter(*arcs[:2], probabilities, rows.start, rows.stop, row_of, *outputs)

        crew.run(scatter, range(len(parts)))
    return Inflow(offsets, sources, moved, loops[order], order, bounds)


@kernel
def _count(
    offsets: Indices,
    targets: Indices,
    probabilities: Floats,
    first: int,
    last: int,
    lengths: Indices,
    loops: Floats,
) -> None:
    for state in range(first, last):
        for arc in range(offsets[state], offsets[state + 1]):
            if targets[arc] != state:
                lengths[targets[arc]] += 1
            elif len(probabilities):
                loops[state] = probabilities[arc]
            else:
                loops[state] = 1 / (offsets[state + 1] - offsets[state])


@kernel
def _sort_windows(order: Indices, bounds: Indices, lengths: Indices) -> None:
    """Sort each window of each large component by row length.

    Rows of one length are dealt into four interleaved runs. Four rows that are swept together
    do not see one another's new values, so they should not be neighbours.
    """
    tallies = np.empty((3, _LONG_ROW + 1), np.int64)
    sizes, starts, dealt = tallies[0], tallies[1], tallies[2]
    window = np.empty(_WINDOW, np.uint32)
    for component in range(len(bounds) - 1):
        end = signed(bounds[component + 1])
        for first in range(signed(bounds[component]), end - _LONG_ROW, _WINDOW):
            size = min(_WINDOW, end - first)
            for length in range(_LONG_ROW + 1):
                sizes[length] = dealt[length] = 0
            for at in range(size):
                window[at] = order[first + at]
                sizes[min(lengths[window[at]], _LONG_ROW)] += 1
            starts[0] = first
            for length in range(_LONG_ROW):
                starts[length + 1] = starts[length] + sizes[length]
            for at in range(size):
                length = min(lengths[window[at]], _LONG_ROW)
                place, run = dealt[length], sizes[length] // 4
                if length > 1 and place < 4 * run:
                    place = place % run * 4 + place // run
                order[starts[length] + place] = window[at]
                dealt[length] += 1


@kernel
def _place_cursors(order: Indices, offsets: Indices, cursors: Indices, row_of: Indices) -> None:
    """Turn each part's count of the arcs into a state into the place of the first of them."""
    for row in range(len(order)):
        state, place = order[row], offsets[row]
        row_of[state] = row
        for part in range(len(cursors)):
            cursors[part, state], place = place, place + cursors[part, state]


@kernel
def _scatter(
    offsets: Indices,
    targets: Indices,
    probabilities: Floats,
    first: int,
    last: int,
    row_of: Indices,
    cursors: Indices,
    sources: Indices,
    moved: Floats,
) -> None:
    for state in range(first, last):
        for arc in range(offsets[state], offsets[state + 1]):
            if arc + _LOOKAHEAD < len(targets):
                prefetch(sources, cursors[targets[arc + _LOOKAHEAD]])
            target = targets[arc]
            if target != state:
                place = cursors[target]
                cursors[target] = place + 1
                sources[place] = row_of[state]
                if len(moved):
                    moved[place] = probabilities[arc]
