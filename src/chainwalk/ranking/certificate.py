"""Prove how near a vector is to PageRank. This shares nothing with the solver.

One step of the surfer, G, shrinks L1 distances by the damping d. So any x is within
‖xG − x‖₁ / (1 − d) of PageRank. Sums here are compensated, which keeps the allowance for
rounding at a few units in the last place for a graph of any size.
"""

import numpy as np

from chainwalk.core.arrays import EPSILON, Floats, Indices
from chainwalk.core.chain import Chain, arcs_of, is_unweighted, probabilities_of
from chainwalk.core.compiling import add_exactly, kernel
from chainwalk.core.threads import Crew

# Per unit of rank: two roundings in a probability, two in its products, and as many again in
# the teleport term and the final sums, each of half an epsilon.
ROUNDING = 5 * EPSILON


def residual(chain: Chain, ranks: Floats, damping: float, teleport: Floats, crew: Crew) -> Floats:
    """xG − x, for the surfer's step G."""
    total, stranded = pushed(chain, ranks, damping, crew)
    total += (1 - damping + damping * stranded) / exact_sum(teleport) * teleport
    total -= ranks
    return total


def pushed(chain: Chain, ranks: Floats, damping: float, crew: Crew) -> tuple[Floats, float]:
    """What each state receives along its arcs, and the rank that is on dead ends."""
    arcs = arcs_of(chain)
    probabilities = np.empty(0) if is_unweighted(chain) else probabilities_of(chain)

    def push(rows: slice) -> tuple[Floats, float]:
        received = np.zeros((chain.n_states, 2))
        offsets = arcs.offsets[rows.start : rows.stop + 1]
        return received, _push(offsets, arcs.targets, probabilities, ranks[rows], damping, received)

    halves = arcs.row_spans(max(2**17, -(-len(arcs.targets) // min(crew.size, 2))))
    received, stranded = zip(*crew.run(push, halves), strict=True)
    total = received[0][:, 0] + received[0][:, 1]
    for part in received[1:]:
        total += part[:, 0] + part[:, 1]
    return total, sum(stranded)


def error_bound(residual: Floats, damping: float) -> float:
    """The L1 distance from PageRank that a residual rules out."""
    return (exact_sum(abs(residual)) + ROUNDING) / (1 - damping)


@kernel
def exact_sum(values: Floats) -> float:
    """The sum, to within one rounding."""
    total = lost = 0.0
    for value in values:
        total, rounding = add_exactly(total, value)
        lost += rounding
    return total + lost


@kernel
def _push(
    offsets: Indices,
    targets: Indices,
    probabilities: Floats,
    ranks: Floats,
    damping: float,
    received: Floats,
) -> float:
    """Add up what each state receives, as a sum and its lost part; return the dead ends' rank."""
    stranded = lost = 0.0
    for state in range(len(ranks)):
        first, last = offsets[state], offsets[state + 1]
        if first == last:
            stranded, rounding = add_exactly(stranded, ranks[state])
            lost += rounding
            continue
        sent = damping * ranks[state]
        even_share = sent / (last - first)
        for arc in range(first, last):
            amount = sent * probabilities[arc] if len(probabilities) else even_share
            received[targets[arc], 0], rounding = add_exactly(received[targets[arc], 0], amount)
            received[targets[arc], 1] += rounding
    return stranded + lost
