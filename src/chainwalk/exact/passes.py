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
from chainwalk.exact.solving.wide import ZERO, Wides, from_log, over, plus, times, to_float

# What a sweep does with each time's vector: nothing; pack it into the table; write its shares
# there; or write the shares of its product with what the opposite sweep packed there.
SKIP, PACK, SHARE, COMBINE = range(4)
NO_TABLE, NO_COUNTS = np.empty((0, 0)), np.empty(0)

_SAFE = 2.0**-170  # Beside this, terms below a wide number's least mantissa do not count.
_RESCALE_BELOW = 2.0**-40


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

    `vector` is changed in place, and its entries stay at most 1. A backward sweep goes from the
    last row up, keeps the vector before weighing it, and may add the expected uses of each arc
    to `counts`. Gives the log of the factor divided out, and the impossible row or −1.
    """
    evidence = read_only(np.ascontiguousarray(evidence))
    return _sweep(flow, vector, lead, evidence, keep, table, counts)


@inlined
def _step(flow: Flow, vector: Wides, before: Wides, plain: Floats, sums: Floats) -> None:
    n = unsigned(len(vector))
    for state in range(n):
        before[state], sums[state] = vector[state], 0.0
        plain[state] = vector[state].real if vector[state].imag == 0 else 0.0
    for giver in range(unsigned(len(flow.dense))):
        amount = plain[giver]
        for state in range(n):
            sums[state] += amount * flow.dense[giver, state]
    for state in range(n):
        first, last, total = flow.offsets[state], flow.offsets[state + unsigned(1)], sums[state]
        if len(flow.dense) == 0:
            for arc in range(first, last):
                total += plain[flow.givers[arc]] * flow.chances[arc]
        inflow = complex(total, 0)
        if total < _SAFE:
            inflow = ZERO
            for arc in range(first, last):
                if before[flow.givers[arc]].real != 0:
                    inflow = plus(inflow, times(before[flow.givers[arc]], flow.wide_chances[arc]))
        vector[state] = inflow


@inlined
def _total(vector: Wides) -> complex:
    plain = 0.0
    for value in vector:
        plain += value.real if value.imag == 0 else 0.0
    if plain >= _SAFE:
        return complex(plain, 0)
    total = ZERO
    for value in vector:
        total = plus(total, value) if value.real != 0 else total
    return total


@inlined
def _weigh(vector: Wides, evidence: Floats, row: int) -> float:
    """Gives the log of the factor divided out, which is −inf if nothing is left."""
    largest, n = -math.inf, unsigned(len(vector))
    for state in range(n):
        if vector[state].real != 0:
            largest = max(largest, evidence[row, state])
    if largest == -math.inf:
        return largest
    for state in range(n):
        if vector[state].real != 0 and evidence[row, state] != largest:
            vector[state] = times(vector[state], from_log(evidence[row, state] - largest))
    total = _total(vector)
    if total.imag == 0 and _RESCALE_BELOW <= total.real <= 1:
        return largest
    for state in range(n):
        vector[state] = over(vector[state], total)
    return largest + wide.to_log(total)


@inlined
def _keep(vector: Wides, keep: int, table: Floats, row: int, product: Wides) -> None:
    n = unsigned(len(vector))
    if keep == PACK:
        for state in range(n):
            table[row, state] = wide.pack(vector[state])
        return
    for state in range(n):
        other = wide.unpack(table[row, state]) if keep == COMBINE else wide.ONE
        product[state] = times(vector[state], other)
    scale = over(wide.ONE, _total(product))
    for state in range(n):
        table[row, state] = to_float(times(product[state], scale))


@inlined
def _count(
    flow: Flow, vector: Wides, later: Wides, table: Floats, row: int, counts: Floats
) -> None:
    for state in range(len(vector)):
        if table[row, state] > 0:
            scale = over(wide.make(table[row, state], 0.0), vector[state])
            for arc in range(flow.offsets[state], flow.offsets[state + 1]):
                onward = times(flow.wide_chances[arc], later[flow.givers[arc]])
                counts[arc] += to_float(times(scale, onward))


@kernel
def _sweep(
    flow: Flow,
    vector: Wides,
    lead: int,
    evidence: Floats,
    keep: int,
    table: Floats,
    counts: Floats,
) -> tuple[float, int]:
    before, product = np.empty_like(vector), np.empty_like(vector)
    plain, sums, log_factor = np.empty(len(vector)), np.empty(len(vector)), 0.0
    for done in range(len(evidence)):
        row, steps = len(evidence) - 1 - done if flow.is_backward else done, 1 if done else lead
        for _ in range(steps):
            _step(flow, vector, before, plain, sums)
        if not flow.is_backward:
            log_factor += _weigh(vector, evidence, unsigned(row))
        if keep != SKIP:
            _keep(vector, keep, table, unsigned(row), product)
        if len(counts) and steps:
            _count(flow, vector, before, table, row, counts)
        if flow.is_backward:
            log_factor += _weigh(vector, evidence, unsigned(row))
        if log_factor == -math.inf:
            return log_factor, signed(row)
    return log_factor, signed(-1)
