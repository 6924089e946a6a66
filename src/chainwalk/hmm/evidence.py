"""Log-likelihoods of observations, as checked blocks of rows."""

from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chainwalk.core.arrays import Floats
from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.distributions import as_mask, values_of
from chainwalk.core.edges import is_data_frame
from chainwalk.core.errors import InputError
from chainwalk.core.memory import require_memory
from chainwalk.core.states import States
from chainwalk.core.weights import as_floats

Evidence = Any  # A table, or an iterable of rows or of blocks of rows.

_WORK_PER_BLOCK = 2**21


@dataclass(frozen=True)
class LazyRows:
    """A table of valid log-likelihoods, each slice of which is made when it is needed."""

    values: NDArray[Any]
    log_likelihoods: Callable[[NDArray[Any]], Floats]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, times: slice) -> Floats:
        return self.log_likelihoods(self.values[times])


def block_length(chain: Chain) -> int:
    """How many times a kernel may take before Ctrl-C is looked for."""
    return max(1, _WORK_PER_BLOCK // (len(arcs_of(chain).targets) + 8 * chain.n_states))


def items_of(states: States, evidence: Evidence) -> Iterable[Any]:
    if is_data_frame(evidence):  # Its columns are matched to the states by label, if they can be.
        names = {str(name): name for name in evidence.columns}
        if set(names) == set(map(str, states)):
            evidence = evidence[[names[str(state)] for state in states]]
        elif set(names) & set(map(str, states)) and not all(map(str.isdecimal, names)):
            raise InputError("log_emissions has columns named for some of the states, but not all")
        evidence = evidence.to_numpy()
    if isinstance(evidence, np.ndarray) and evidence.ndim == 2:
        return [evidence]
    if isinstance(evidence, str) or not isinstance(evidence, Iterable):
        raise InputError("log_emissions must be a table, or yield its rows")
    return evidence


def as_rows(states: States, item: Any, time: int) -> Floats:
    """One row or a block of them, as a block."""
    try:
        if item is None:
            rows = np.zeros(len(states))
        elif isinstance(item, Set | States):
            rows = np.where(as_mask(states, item, "the set"), 0.0, -np.inf)
        elif callable(item):
            rows = _as_logs([item(state) for state in states])
        elif hasattr(item, "keys") and not isinstance(item, np.ndarray):
            rows = values_of(states, item, missing=-np.inf)
        else:
            rows = _as_logs(item)
        if rows.ndim not in (1, 2) or rows.shape[-1] != len(states):
            raise InputError(f"shape {rows.shape} was given for {len(states):,} states")
    except InputError as error:
        raise InputError(f"log_emissions at time {time:,}: {error}") from None
    return checked(rows.reshape(-1, len(states)), time)


def _as_logs(given: Any) -> Floats:
    """True and False say which states are possible."""
    rows = as_floats(given, "the row")
    return np.where(rows > 0, 0.0, -np.inf) if np.asarray(given).dtype == bool else rows


def checked(rows: Floats, time: int) -> Floats:
    if rows.size and not rows.max() < np.inf:
        time += int((rows < np.inf).all(axis=1).argmin())
        raise InputError(
            f"log_emissions has NaN or +inf at time {time:,}; "
            "give zeros where nothing was observed, and -inf for an impossible state"
        )
    return rows


def blocks_of(chain: Chain, evidence: Evidence) -> Iterator[tuple[int, Floats]]:
    """The first time of each block, and its rows. The rows need last only until the next block."""
    most, time, held = block_length(chain), 0, list[Floats]()
    if isinstance(evidence, LazyRows):
        yield from ((at, evidence[at : at + most]) for at in range(0, len(evidence), most))
        return
    for item in items_of(chain.states, evidence):
        rows = as_rows(chain.states, item, time + len(held))
        if len(rows) == 1:
            held.append(rows.copy())  # A generator may fill one array again and again.
        if held and (len(rows) > 1 or len(held) >= min(most, 1024)):
            yield time, np.concatenate(held)
            time, held = time + len(held), []
        for first in range(0, len(rows) if len(rows) > 1 else 0, most):
            yield time + first, rows[first : first + most]
        time += len(rows) if len(rows) > 1 else 0
    if held:
        yield time, np.concatenate(held)
    elif time == 0:
        raise InputError("log_emissions has no rows")


def table_of(chain: Chain, evidence: Evidence) -> Floats | LazyRows:
    """All the rows at once."""
    if isinstance(evidence, LazyRows):
        require_room(len(evidence) // 2, chain.n_states)
        return evidence
    if isinstance(evidence, np.ndarray) and evidence.ndim == 2 and len(evidence):
        require_room(len(evidence), chain.n_states)
        return as_rows(chain.states, evidence, 0)
    blocks = []
    for time, rows in blocks_of(chain, evidence):
        require_room(time + len(rows), chain.n_states)
        blocks.append(rows.copy())
    return np.concatenate(blocks)


def require_room(times: int, n_states: int) -> None:
    purpose = f"a table of {times:,} times and {n_states:,} states"
    require_memory(16 * times * n_states, purpose, "take the times in parts, or use OnlineFilter")


def impossible(time: int) -> InputError:
    cause = "from the start" if time == 0 else "after those before it"
    return InputError(f"the observation at time {time:,} (counting from 0) is impossible {cause}")
