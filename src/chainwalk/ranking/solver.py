"""Solve PageRank's linear system one strongly connected component after another.

Small components are solved by one compiled loop. A large one is cut into a block of rows for
each thread. A thread sees the other blocks as they were before the sweep, so the result does not
depend on timing.
"""

import math
from itertools import pairwise

import numpy as np

from chainwalk.core.arrays import Floats, Indices
from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.compiling import inlined, kernel
from chainwalk.core.threads import Crew
from chainwalk.ranking.inflow import inflow_of
from chainwalk.ranking.sweeps import (
    DEPTH,
    History,
    System,
    choose_mixture,
    mix,
    new_history,
    record,
    settle_row,
    sweep,
)

MOST_SWEEPS = 20_000
_WORK_PER_THREAD = 2**17  # In arcs; below this, handing a sweep to a thread costs more.
_ROW_WORK = 4  # What a row costs, in arcs.
_MOST_THREADS = 8


def solve(chain: Chain, damping: float, given: Floats, accuracy: float, crew: Crew) -> Floats:
    """The y with y = given + damping × Pᵀy, to a residual of about `accuracy` × ‖y‖₁."""
    inflow = inflow_of(chain)
    share = np.full(chain.n_states, damping)
    if len(inflow.probabilities) == 0:
        share /= np.maximum(arcs_of(chain).out_degrees()[inflow.order], 1)
    gain = share / (1 - damping * inflow.loop_probability)
    system = System(*inflow[:3], gain, given[inflow.order])
    # Each row may also leave its part of a residual in proportion to the whole of `given`.
    limits = damping, accuracy / 2, accuracy / 2 * float(abs(given).mean())

    bounds = inflow.bounds
    work_before = inflow.offsets[bounds] + _ROW_WORK * bounds.astype(np.int64)
    is_large = (np.diff(work_before) >= 2 * _WORK_PER_THREAD) & (np.diff(bounds) > 1)
    starts_run = np.diff(work_before[:-1] // (4 * _WORK_PER_THREAD), prepend=-1) > 0
    starts_run |= is_large | np.roll(is_large, 1)
    history = new_history(int(np.diff(bounds).max()))
    sent, before = np.zeros((2, chain.n_states))
    for first, last in pairwise([*np.flatnonzero(starts_run).tolist(), len(is_large)]):
        if is_large[first]:
            rows = range(bounds[first], bounds[last])
            _solve_large(system, history, sent, before, rows, limits, crew)
        else:
            _solve_small(system, history, sent, before, bounds[first : last + 1], limits)
    ranks = np.empty(chain.n_states)
    ranks[inflow.order] = sent / share
    return ranks


@inlined
def _judge(
    sweeps: int,
    change: float,
    first_change: float,
    mass: float,
    rows: int,
    limits: tuple[float, float, float],
) -> tuple[bool, bool]:
    """Whether to stop, and whether acceleration has kept ahead of what plain sweeps guarantee."""
    damping, relative, per_row = limits
    done = change <= relative * mass + per_row * rows or sweeps >= MOST_SWEEPS
    return done, change <= 100 * first_change * math.pow(damping, sweeps)


@kernel
def _solve_small(
    system: System,
    history: History,
    sent: Floats,
    before: Floats,
    bounds: Indices,
    limits: tuple[float, float, float],
) -> None:
    for component in range(len(bounds) - 1):
        first, last = np.int64(bounds[component]), np.int64(bounds[component + 1])
        if last - first == 1:
            settle_row(system, sent, first, np.uint64(0), 0.0)
            continue
        swept, old, gain = sent[first:last], before[first:last], system.gain[first:last]
        first_change = 0.0
        for sweeps in range(MOST_SWEEPS + 1):
            sweep(system, sent, first, last)
            slot = sweeps % DEPTH
            sums = record(history, slot, np.int64(0), swept, old, gain)
            first_change = first_change or sums[0]
            done, is_ahead = _judge(sweeps, sums[0], first_change, sums[1], last - first, limits)
            if done:
                break
            for stored in range(DEPTH):
                history.mixture[stored] = sums[2 + stored]
            choose_mixture(history, slot, min(sweeps + 1, DEPTH), is_ahead)
            mix(history, np.int64(0), swept, old)


def _solve_large(
    system: System,
    history: History,
    sent: Floats,
    before: Floats,
    rows: range,
    limits: tuple[float, float, float],
    crew: Crew,
) -> None:
    blocks = _balanced_blocks(system.offsets, rows, min(crew.size, _MOST_THREADS))
    views = [sent, *(sent.copy() for _ in blocks[1:])]

    def sweep_block(number: int) -> tuple[float, ...]:
        block, view = blocks[number], views[number]
        sweep(system, view, block.start, block.stop)
        first = block.start - rows.start
        return record(history, slot, first, view[block], before[block], system.gain[block])

    def mix_block(number: int) -> None:
        block = blocks[number]
        mix(history, block.start - rows.start, sent[block], before[block])
        for view in views[1:]:
            view[block] = before[block]

    first_change = 0.0
    for sweeps in range(MOST_SWEEPS + 1):
        slot = sweeps % DEPTH
        sums = np.sum(crew.run(sweep_block, range(len(blocks))), axis=0)
        first_change = first_change or sums[0]
        done, is_ahead = _judge(sweeps, sums[0], first_change, sums[1], len(rows), limits)
        if done:
            break
        history.mixture[:] = sums[2:]
        choose_mixture(history, slot, min(sweeps + 1, DEPTH), is_ahead)
        crew.run(mix_block, range(len(blocks)))
        crew.report(1)
    sent[rows.start : rows.stop] = history.results[slot, : len(rows)]


def _balanced_blocks(offsets: Indices, rows: range, most: int) -> list[slice]:
    work = offsets[rows.start : rows.stop + 1] + _ROW_WORK * np.arange(len(rows) + 1)
    count = int(np.clip((work[-1] - work[0]) // _WORK_PER_THREAD, 1, most))
    cuts = rows.start + np.searchsorted(work, np.linspace(work[0], work[-1], count + 1).round())
    return [slice(first, last) for first, last in pairwise(cuts.tolist())]
