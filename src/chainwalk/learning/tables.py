"""Sequences from a table: a column of states with optional id and time, or a sequence a row."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from chainwalk.core.arrays import Flags, Integers
from chainwalk.core.errors import InputError
from chainwalk.core.wording import listed, quoted
from chainwalk.learning.roles import Column, Columns, assign_roles, numbered_run
from chainwalk.learning.sequences import GAP, Sequences, encode, from_rows
from chainwalk.learning.times import CLOCK, TIME_OF_DAY, Fault, find_skips, ticks_of


def from_frame(frame: Any, **options: Any) -> Sequences:
    def error(message: str, row: int | None) -> InputError:
        return InputError(message if row is None else f"row {row} (counting from 0): {message}")

    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        raise InputError("two columns of the data frame have one name")
    columns, index = [frame[name] for name in frame.columns], getattr(frame, "index", None)
    for level in range(0 if index is None else index.nlevels):
        values = frame.index.get_level_values(level)
        name = str(values.name or "time")
        if (values.name or hasattr(values, "year")) and name not in names:
            names, columns = [name, *names], [values.to_series(), *columns]
    return from_columns(names, columns, error, _joined, **options)


def _joined(columns: list[Any]) -> Any:
    return [state for each in columns for state in each.to_list()] if columns[1:] else columns[0]


def from_columns(
    names: list[str],
    columns: Sequence[Any],
    error: Fault,
    as_labels: Callable[[list[Any]], Any],
    *,
    state: Column = None,
    id: Columns = None,
    time: Columns = None,
    regular: bool | None = None,
    day_first: bool | None = None,
) -> Sequences:
    """The columns are pandas or polars series. `as_labels` joins those of states end to end."""
    if state is None and time is None and (steps := numbered_run(names)):
        states, codes = encode(as_labels([columns[at] for at in steps]))
        rows = from_rows(states, codes.reshape(len(steps), -1).T)
        note = (
            f"a sequence in each row, from {quoted(names[steps[0]])} to {quoted(names[steps[-1]])}"
        )
        return Sequences(states, rows.codes, rows.firsts, (note,))

    def holds_words(at: int) -> bool:
        states, codes = encode(as_labels([columns[at]]))
        return 0 < len(states) < len(codes) and isinstance(states[0], str)

    place = assign_roles(names, {"state": state, "id": id, "time": time}, holds_words, error)
    notes = [f"{role} from {listed([names[at] or at for at in place[role]])}" for role in place]
    states, codes = encode(as_labels([columns[place["state"][0]]]))
    if not len(codes):
        raise error("there is no observation", None)
    owner = np.zeros(len(codes), np.int64)
    for at in place.get("id", []):
        ids, numbers = encode(columns[at])
        if numbers.min() == GAP:
            raise error(f"{quoted(names[at])} is missing", int(numbers.argmin()))
        owner = encode(owner * len(ids) + numbers)[1].astype(np.int64)
    order = np.argsort(owner, kind="stable")
    is_break = is_new = np.diff(owner[order]) != 0
    if "time" in place:
        ticks, unit = ticks_of([columns[at] for at in place["time"]], day_first, error)
        is_back = (np.diff(ticks[order]) < 0) & ~is_new
        if unit == TIME_OF_DAY and time is None and is_back.any():
            raise error(
                "the time of day goes back, perhaps at midnight; to keep the rows in order pass "
                "time='none', or to sort them name the column",
                int(order[1:][is_back.argmax()]),
            )
        order, is_break = np.lexsort((ticks, owner)), is_new.copy()
        waits, rows_after = np.diff(ticks[order])[~is_new], order[1:][~is_new]
        is_break[~is_new], note = _skips(waits, rows_after, unit, regular, error)
        notes.append(note)
    breaks = np.flatnonzero(is_break) + 1
    firsts = np.append(0, (breaks + np.arange(1, len(breaks) + 1))[is_new[breaks - 1]])
    return Sequences(states, np.insert(codes[order], breaks, GAP), firsts, tuple(notes))


def _skips(
    waits: Any, rows: Integers, unit: str, regular: bool | None, error: Fault
) -> tuple[Flags, str]:
    """Events may share a time on the clock; observations that are due at steps may not."""
    found = find_skips(waits, unit, regular)
    if regular is not False and not waits.all() and (found or not unit.startswith(CLOCK)):
        raise error(
            "this time occurs twice in one sequence; pass id= with the column that tells "
            "sequences apart, or if rows are events in order, pass regular=False",
            int(rows[waits.argmin()]),
        )
    return found or (np.zeros(len(waits), bool), "each row is one step, whatever the time between")
