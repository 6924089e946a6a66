"""Carry a vector forward or backward through time, weighing it by evidence on the way.

These are the passes of `conditional` and of hidden Markov models. Rescaling each step is not
enough where Π has zeros: one state's share can underflow before later evidence makes it certain.
So vectors hold wide numbers. A step first sums plain floats, and sums a state's inflow again in
wide numbers only if it is so small that what was left out could matter.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from chainwalk.core.arcs import Arcs
from chainwalk.core.arrays import Floats, Indices, offsets_of, read_only
from chainwalk.core.chain import Chain, arcs_of, is_dead_end, once_per_chain, transitions_of
from chainwalk.core.compiling import inlined, kernel, signed, unsigned
from chainwalk.exact.solving import wide
from chainwalk.exact.solving.wide import (
    ZERO,
    Wides,
    make,
    over,
    pack,
    plus,
    times,
    to_float,
    unpack,
)

# What a sweep does with each time's vector: nothing; pack it into the table; write its shares
# there; or write the shares of its product with what the opposite sweep packed there.
SKIP, PACK, SHARE, COMBINE = range(4)
NO_TABLE, NO_COUNTS = np.empty((0, 0)), np.empty(0)

_SAFE = 2.0**-170  # Beside this, terms below a wide number's least mantissa do not count.
_RESCALE_BELOW = 2.0**-60


class Flow(NamedTuple):
    """State j takes from each of ``givers[offsets[j]:offsets[j + 1]]``.

    `dense` holds the same by giver and taker, and is empty unless that is faster.
    """

    offsets: Indices
    givers: Indices
    chances: Floats
    wide_chances: Wides
    dense: Floats
    is_backward: bool


class Flows:
    """The step of a distribution, and that of a likelihood, whose arcs are those of Π in order."""

    def __init__(self, arcs: Arcs, wide_chances: Wides) -> None:
        self.arcs, self._wide_chances = arcs, wide_chances

    @cached_property
    def forward(self) -> Flow:
        order = np.argsort(self.arcs.targets, kind="stable")
        offsets = offsets_of(self.arcs.in_degrees())
        return self._flow(offsets, self.arcs.sources()[order], self._wide_chances[order], False)

    @cached_property
    def backward(self) -> Flow:
        return self._flow(self.arcs.offsets, self.arcs.targets, self._wide_chances, True)

    def _flow(self, offsets: Indices, givers: Indices, chances: Wides, is_backward: bool) -> Flow:
        plain, n = Arcs(offsets, givers, wide.narrow(chances)), self.arcs.n_states
        dense = np.zeros((n, n) if n >= 12 and 4 * len(givers) > n * n else (0, 0))
        if len(dense):
            dense[givers, plain.sources()] = plain.weights
        return Flow(*plain, chances, dense, is_backward)


@once_per_chain
def flows_of(chain: Chain) -> Flows:
    arcs = transitions_of(chain)
    sources, weights = arcs.sources(), np.ones(len(arcs.targets))
    weights[~is_dead_end(chain)[sources]] = arcs_of(chain).weights
    return Flows(arcs, wide.shares(wide.widen(weights), sources))


def sweep(
    flow: Flow,
    vector: Wides,
    lead: int,
    evidence: Floats,
    keep: int = SKIP,
    table: Floats = NO_TABLE,
    counts: Floats = NO_COUNTS,
) -> tuple[float, int]:
    """Take `lead` steps, then weigh by each row of log-likelihoods with one step between rows.

    `vector` is changed in place, and `lead` may exceed 1 only if nothing is kept. A backward sweep
    goes from the last row up, keeps the vector before weighing it, and may add the expected uses
    of each arc to `counts`. Gives the log of the factor divided out, and the impossible row or −1.
    """
    odds = np.empty(evidence.shape)
    log_factor = _subtract_largest(read_only(np.ascontiguousarray(evidence)), odds)
    wide.pack_logs(odds.ravel())
    rescaled, fault = _sweep(flow, vector, lead, odds, keep, table, counts)
    return log_factor + rescaled, fault


@kernel
def _subtract_largest(evidence: Floats, differences: Floats) -> float:
    total = 0.0
    for row in range(len(evidence)):
        largest = -1e308
        for state in range(evidence.shape[1]):
            largest = max(largest, evidence[row, state])
        for state in range(evidence.shape[1]):
            differences[row, state] = evidence[row, state] - largest
        total += largest
    return total


@inlined
def _plain(value: complex) -> float:
    return value.real if value.imag == 0 else 0.0


@inlined
def _inflow(flow: Flow, wides: Wides, plain: Floats, sums: Floats, old: int, state: int) -> complex:
    first, last, total = flow.offsets[state], flow.offsets[state + unsigned(1)], sums[state]
    if len(flow.dense) == 0:
        arc, one = unsigned(first), unsigned(1)
        while arc + one < last:  # Two at a time halves the chain of additions.
            pair = plain[old, flow.givers[arc]] * flow.chances[arc]
            total += pair + plain[old, flow.givers[arc + one]] * flow.chances[arc + one]
            arc += one + one
        if arc < last:
            total += plain[old, flow.givers[arc]] * flow.chances[arc]
    if total >= _SAFE:
        return complex(total, 0)
    inflow = ZERO
    for arc in range(first, last):
        if wides[old, flow.givers[arc]].real != 0:
            inflow = plus(inflow, times(wides[old, flow.givers[arc]], flow.wide_chances[arc]))
    return inflow


@inlined
def _sum_densely(dense: Floats, plain: Floats, old: int, sums: Floats) -> None:
    for state in range(len(sums)):
        sums[state] = 0
    for giver in range(len(sums)):
        amount = plain[old, giver]
        for state in range(len(sums)):
            sums[state] += amount * dense[giver, state]


@inlined
def _rescale(wides: Wides, plain: Floats, row: int) -> complex:
    """Divide a row by its total, and give that."""
    total = ZERO
    for state in range(wides.shape[1]):
        total = plus(total, wides[row, state]) if wides[row, state].real != 0 else total
    for state in range(wides.shape[1] if total.real != 0 else 0):
        wides[row, state] = over(wides[row, state], total)
        plain[row, state] = _plain(wides[row, state])
    return total


@kernel
def _count(
    flow: Flow, wides: Wides, plain: Floats, sums: Floats, old: int, shares: Floats, counts: Floats
) -> None:
    """Divide each state's share among its arcs, by what each brought back to it."""
    for state in range(unsigned(len(shares))):
        if shares[state] > 0:
            scale = over(make(shares[state], 0.0), _inflow(flow, wides, plain, sums, old, state))
            for arc in range(flow.offsets[state], flow.offsets[state + 1]):
                onward = times(flow.wide_chances[arc], wides[old, flow.givers[arc]])
                counts[arc] += to_float(times(scale, onward))


@kernel
def _sweep(
    flow: Flow, vector: Wides, lead: int, odds: Floats, keep: int, table: Floats, counts: Floats
) -> tuple[float, int]:
    # Rows 0 and 1 take turns as the old and the new vector. Row 2 is what is being kept.
    n = unsigned(len(vector))
    old = unsigned(0)
    new = unsigned(1)
    kept = unsigned(2)
    log_factor = 0.0
    wides, plain, sums = np.empty((3, n), np.complex128), np.empty((3, n)), np.zeros(n)
    for state in range(n):
        wides[old, state], plain[old, state] = vector[state], _plain(vector[state])
    for done in range(min(0, 1 - lead), len(odds)):
        row = unsigned(len(odds) - 1 - max(done, 0) if flow.is_backward else max(done, 0))
        moves, total, kept_total = done > 0 or lead > 0, 0.0, 0.0
        if len(flow.dense):
            _sum_densely(flow.dense, plain, old, sums)
        for state in range(n):
            arrived = _inflow(flow, wides, plain, sums, old, state) if moves else wides[old, state]
            weighed = times(arrived, unpack(odds[row, state])) if done >= 0 else arrived
            wides[new, state], plain[new, state] = weighed, _plain(weighed)
            total += _plain(weighed)
            value = arrived if flow.is_backward else weighed
            if keep == PACK:
                table[row, state] = pack(value)
            elif keep != SKIP:
                value = times(value, unpack(table[row, state])) if keep == COMBINE else value
                wides[kept, state], kept_total = value, kept_total + _plain(value)
        if keep > PACK:
            if kept_total < _SAFE:
                _rescale(wides, plain, kept)
            scale = 1 / kept_total if kept_total >= _SAFE else 1.0
            for state in range(n):
                value = wides[kept, state]
                table[row, state] = to_float(complex(value.real * scale, value.imag))
        if len(counts) and moves:
            _count(flow, wides, plain, sums, old, table[row], counts)
        if not _RESCALE_BELOW <= total <= n:
            log_factor += wide.to_log(_rescale(wides, plain, new))
            if log_factor == -math.inf:
                return log_factor, signed(row)
        old, new = new, old
    for state in range(n):
        vector[state] = wides[old, state]
    return log_factor, signed(-1)
