"""Which states can be reached from which."""

import numpy as np

from chainwalk.core.arcs import Arcs
from chainwalk.core.arrays import Flags, Indices
from chainwalk.core.chain import Chain, arcs_of, once_per_chain
from chainwalk.core.compiling import kernel


@once_per_chain
def _transposed_of(chain: Chain) -> Arcs:
    return arcs_of(chain).transposed()


def reachable_from(chain: Chain, seeds: Flags) -> Flags:
    """The seeds, and every state that a path from them leads to."""
    return _search(arcs_of(chain), seeds, np.zeros_like(seeds))


def able_to_reach(chain: Chain, seeds: Flags, avoiding: Flags | None = None) -> Flags:
    """The seeds, and every state with a path to them that touches no state to avoid."""
    return _search(
        _transposed_of(chain), seeds, np.zeros_like(seeds) if avoiding is None else avoiding
    )


def _search(arcs: Arcs, seeds: Flags, is_barred: Flags) -> Flags:
    is_seen, queue = seeds | is_barred, np.empty(arcs.n_states, np.uint32)
    firsts = np.flatnonzero(seeds)
    queue[: len(firsts)] = firsts
    _spread(arcs.offsets, arcs.targets, queue, len(firsts), is_seen)
    return is_seen & (seeds | ~is_barred)


@kernel
def _spread(offsets: Indices, targets: Indices, queue: Indices, tail: int, is_seen: Flags) -> None:
    head = 0
    while head < tail:
        for arc in range(offsets[queue[head]], offsets[queue[head] + 1]):
            if not is_seen[targets[arc]]:
                is_seen[targets[arc]], queue[tail] = True, targets[arc]
                tail += 1
        head += 1
