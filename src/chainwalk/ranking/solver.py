"""Solve PageRank's linear system one strongly connected component after another.

Small components are solved by one compiled loop, the tiniest directly. A large one is swept by
several threads, each on its own copy of the unknowns. They exchange new values at a few fixed
stages of a sweep: that keeps most of Gauss–Seidel's advantage, and the result does not depend on
timing.
"""

import math
from functools import partial
from itertools import pairwise

import numpy as np

from chainwalk.core.arrays import Floats, Indices
from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.compiling import inlined, kernel, signed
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

_PASSES = 2  # Sweeps between two accelerations.
_MOST_ITERATIONS = 10_000
_WORK_PER_THREAD = 2**17  # In arcs; below this, handing a sweep to a thread costs more.
_ROW_WORK = 4  # What a row costs, in arcs.
_MOST_THREADS = 8
_FEW_ROWS = 16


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
    iteration: int,
    change: float,
    first_change: float,
    mass: float,
    rows: int,
    limits: tuple[float, float, float],
) -> tuple[bool, bool]:
    """Whether to stop, and whether acceleration has kept ahead of what plain sweeps guarantee."""
    damping, relative, per_row = limits
    done = change <= relative * mass + per_row * rows or iteration >= _MOST_ITERATIONS
    return done, change <= 100 * first_change * math.pow(damping, iteration)


@inlined
def _solve_directly(system: System, sent: Floats, first: int, size: int, table: Floats) -> None:
    """Gauss–Jordan on a tiny component. The diagonal dominates."""
    for row in range(size):
        for column in range(size):
            table[row, column] = 0
        table[row, row], table[row, size] = 1 / system.gain[first + row], system.given[first + row]
        for arc in range(system.offsets[first + row], system.offsets[first + row + 1]):
            source = signed(system.sources[arc])
            chance = system.probabilities[arc] if len(system.probabilities) else 1.0
            if source >= first:
                table[row, source - first] -= chance
            else:
                table[row, size] += chance * sent[source]
    for pivot in range(size):
        for row in range(size):
            if row != pivot and table[row, pivot] != 0:
                factor = table[row, pivot] / table[pivot, pivot]
                for column in range(pivot + 1, size + 1):
                    table[row, column] -= factor * table[pivot, column]
    for row in range(size):
        sent[first + row] = table[row, size] / table[row, row]


@kernel
def _solve_small(
    system: System,
    history: History,
    sent: Floats,
    before: Floats,
    bounds: Indices,
    limits: tuple[float, float, float],
) -> None:
    table = np.empty((_FEW_ROWS, _FEW_ROWS + 1))
    for component in range(len(bounds) - 1):
        first, last = signed(bounds[component]), signed(bounds[component + 1])
        if last - first == 1:
            settle_row(system, sent, first, system.offsets[first], system.offsets[last], 0.0)
            continue
        if last - first <= _FEW_ROWS:
            _solve_directly(system, sent, first, last - first, table)
            continue
        swept, old, gain = sent[first:last], before[first:last], system.gain[first:last]
        first_change = 0.0
        for iteration in range(_MOST_ITERATIONS + 1):
            for _ in range(_PASSES):
                sweep(system, sent, first, last)
            slot = iteration % DEPTH
            sums = record(history, slot, signed(0), swept, old, gain)
            first_change = first_change or sums[0]
            done, is_ahead = _judge(iteration, sums[0], first_change, sums[1], last - first, limits)
            if done:
                break
            for stored in range(DEPTH):
                history.mixture[stored] = sums[2 + stored]
            choose_mixture(history, slot, min(iteration + 1, DEPTH), is_ahead)
            mix(history, signed(0), swept, old)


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
    threads, stages = range(len(blocks)), len(blocks[0])
    wholes = [slice(own[0].start, own[-1].stop) for own in blocks]
    views = [sent, *(sent.copy() for _ in threads[1:])]

    def sweep_stage(turn: int, thread: int) -> tuple[float, ...]:
        view, block, whole = views[thread], blocks[thread][turn % stages], wholes[thread]
        for other in threads if turn else ():
            if other != thread:
                just_swept = blocks[other][(turn - 1) % stages]
                view[just_swept] = views[other][just_swept]
        sweep(system, view, block.start, block.stop)
        if turn < _PASSES * stages - 1:
            return ()
        first = whole.start - rows.start
        return record(history, slot, first, view[whole], before[whole], system.gain[whole])

    def mix_block(thread: int) -> None:
        whole = wholes[thread]
        mix(history, whole.start - rows.start, views[thread][whole], before[whole])
        for view in views:
            if view is not views[thread]:
                view[whole] = before[whole]

    first_change = 0.0
    for iteration in range(_MOST_ITERATIONS + 1):
        slot = iteration % DEPTH
        for turn in range(_PASSES * stages):
            records = crew.run(partial(sweep_stage, turn), threads)
        sums = np.sum(records, axis=0)
        first_change = first_change or sums[0]
        done, is_ahead = _judge(iteration, sums[0], first_change, sums[1], len(rows), limits)
        if done:
            break
        history.mixture[:] = sums[2:]
        choose_mixture(history, slot, min(iteration + 1, DEPTH), is_ahead)
        crew.run(mix_block, threads)
        crew.report(1)
    sent[rows.start : rows.stop] = history.results[slot, : len(rows)]


def _balanced_blocks(offsets: Indices, rows: range, most_threads: int) -> list[list[slice]]:
    """For each thread, the rows that it sweeps at each stage."""
    work = offsets[rows.start : rows.stop + 1] + _ROW_WORK * np.arange(len(rows) + 1)
    threads = int(np.clip((work[-1] - work[0]) // _WORK_PER_THREAD, 1, most_threads))
    stages = 1 if threads == 1 else 2 if work[-1] - work[0] < 2**22 * threads else 4
    marks = np.linspace(work[0], work[-1], threads * stages + 1).round().astype(np.int64)
    blocks = [slice(*ends) for ends in pairwise((rows.start + work.searchsorted(marks)).tolist())]
    return [blocks[thread * stages : (thread + 1) * stages] for thread in range(threads)]
