"""The most probable path, by Viterbi's recursion in logarithms."""

from dataclasses import dataclass

import numpy as np

from chainwalk.core.arrays import Floats, Indices, read_only
from chainwalk.core.compiling import kernel, signed
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.distributions import Distribution, as_distribution
from chainwalk.core.states import State, States
from chainwalk.core.wording import listed
from chainwalk.exact.passes import flows_of
from chainwalk.exact.solving import wide
from chainwalk.hmm.evidence import Evidence, blocks_of, impossible, require_room


@dataclass(frozen=True, eq=False, repr=False)
class Path:
    """`log_probability` is that of the path together with the observations."""

    states: States
    indices: Indices
    log_probability: float

    @property
    def path(self) -> list[State]:
        return list(self.states.take(self.indices))

    def __repr__(self) -> str:
        shown = listed(self.states.take(self.indices), 8)
        return f"<Path: {shown}; log probability {self.log_probability:.6g}>"


def viterbi(chain: ChainLike, log_emissions: Evidence, *, start: Distribution = None) -> Path:
    """The single most probable path. Of equal ones, it takes the earlier states.

    Examples
    --------
    >>> seen = np.log([[0.75, 0.25], [0.25, 0.75], [0.25, 0.75]])
    >>> viterbi([[0.9, 0.1], [0.1, 0.9]], seen).path
    [1, 1, 1]
    """
    chain = as_chain(chain)
    flow, pointers = flows_of(chain).forward, []
    arcs = flow.offsets, flow.givers, wide.log(flow.wide_chances)
    with np.errstate(divide="ignore"):
        best = np.log(as_distribution(chain.states, start, "start"))
    for time, rows in blocks_of(chain, log_emissions):
        require_room((time + len(rows)) // 4, chain.n_states)
        pointers.append(np.empty(rows.shape, np.uint32))
        rows = read_only(np.ascontiguousarray(rows))
        if (fault := _extend(*arcs, best, time == 0, rows, pointers[-1])) >= 0:
            raise impossible(time + fault)
    state, stretches = int(best.argmax()), []
    for block in reversed(pointers):
        stretches.append(np.empty(len(block), np.uint32))
        state = _trace_back(block, state, stretches[-1])
    return Path(chain.states, np.concatenate(stretches[::-1]), float(best.max()))


@kernel
def _extend(
    offsets: Indices,
    givers: Indices,
    logs: Floats,
    best: Floats,
    is_first: bool,
    evidence: Floats,
    pointers: Indices,
) -> int:
    """Gives the first impossible row, or −1."""
    before = np.empty_like(best)
    for row in range(len(evidence)):
        highest = -np.inf
        for state in range(len(best)):
            before[state] = best[state]
        for state in range(len(best)):
            score, origin = before[state], np.uint32(state)
            if row or not is_first:
                score = -np.inf
                for arc in range(offsets[state], offsets[state + 1]):
                    candidate = before[givers[arc]] + logs[arc]
                    origin = givers[arc] if candidate > score else origin
                    score = candidate if candidate > score else score
            best[state], pointers[row, state] = score + evidence[row, state], origin
            highest = max(highest, best[state])
        if highest == -np.inf:
            return row
    return -1


@kernel
def _trace_back(pointers: Indices, state: int, path: Indices) -> int:
    for row in range(len(path) - 1, -1, -1):
        path[row], state = state, signed(pointers[row, state])
    return state
