"""Sequences from a table: a column of states with optional id and time, or a sequence a row."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from chainwalk.core.column_names import find_column, words_of
from chainwalk.core.errors import InputError
from chainwalk.core.wording import listed, quoted
from chainwalk.io.tables.dates import parse_times
from chainwalk.learning.sequences import GAP, Sequences, encode, from_rows
from chainwalk.learning.times import find_skips, ticks_of

Column = str | int | None
Fault = Callable[[str, int | None], InputError]

_ROLES = {
    "time": "time timestamp datetime date day week month quarter year t ts step period wave turn "
    "epoch position",
    "id": "id session user subject patient customer visitor person sequence seq track trajectory "
    "walker run series animal firm company issuer uid",
    "state": "state states status event action page url label rating symbol category regime stage "
    "weather class value",
}
_NUMBERED = re.compile(r"(\D*)\d[-\d/.Q]*", re.I)


def role_of(name: str) -> str | None:
    """'state', 'id' or 'time', by the last word that tells: 'event_time' and 'state_id' do."""
    words = [word for word in words_of(name) if word != "_"]
    roles = [role for word in words for role, known in _ROLES.items() if word in known.split()]
    if words[-1:] in (["at"], ["on"]):
        return "time"
    return "state" if roles == ["state", "id"] else roles[-1] if roles else None


def from_frame(frame: Any, **options: Any) -> Sequences:
    def error(message: str, row: int | None) -> InputError:
        return InputError(message if row is None else f"row {row} (counting from 0): {message}")

    names, columns = list(map(str, frame.columns)), [frame[name] for name in frame.columns]
    index = getattr(frame, "index", None)
    if index is not None and (index.dtype.kind == "M" or any(index.names)):
        return from_frame(
            frame.reset_index(names=[name or "time" for name in index.names]), **options
        )
    return from_columns(names, columns, error, **options)


def from_columns(
    names: list[str],
    columns: Sequence[Any],
    error: Fault,
    *,
    state: Column = None,
    id: Column = None,
    time: Column = None,
    regular: bool | None = None,
    day_first: bool | None = None,
) -> Sequences:
    """The columns are pandas or polars series."""
    asked = {"state": state, "id": id, "time": time}
    place = {
        role: find_column(names, name, role)
        for role, name in asked.items()
        if name is not None and (name != "none" or name in names)
    }
    free = [at for at in range(len(names)) if at not in place.values()]
    if state is None and time is None and (steps := numbered_run(names, free)):
        return _from_wide(
            [columns[at] for at in steps], f"{listed([names[at] for at in steps], 1)}"
        )
    for role in ("id", "time"):
        found = [at for at in free if role_of(names[at]) == role and len(names) > 1]
        if asked[role] is None and found:
            if len(found) > 1:
                raise error(
                    f"{listed([names[at] for at in found])} could each be the {role}; "
                    f"pass {role}= with one, or {role}='none'",
                    None,
                )
            place[role] = found[0]
            free.remove(found[0])
    if "state" not in place:
        place["state"] = _state_column(names, columns, free, error)
    notes = [f"{role} from {quoted(names[at] or at)}" for role, at in sorted(place.items())[::-1]]
    states, codes = encode(columns[place["state"]])
    if not len(codes):
        raise error("there is no observation", None)
    owner = encode(columns[place["id"]])[1] if "id" in place else np.zeros(len(codes), np.int32)
    if owner.min() == GAP:
        raise error(f"{quoted(names[place['id']])} is missing", int(owner.argmin()))
    if "time" in place:
        ticks, unit = ticks_of(_times(columns[place["time"]], day_first, error))
        order = np.lexsort((ticks, owner))
    else:
        order = np.argsort(owner, kind="stable")
    is_new = np.diff(owner[order]) != 0
    is_break = is_new.copy()
    if "time" in place:
        waits = np.diff(ticks[order])[~is_new]
        if regular is not False and unit != "microsecond" and not waits.all():
            raise error(
                "this time occurs twice in one sequence; name the column that tells sequences "
                "apart with id=, or if rows are events in order, pass regular=False",
                int(order[1:][~is_new][waits.argmin()]),
            )
        is_break[~is_new], note = find_skips(waits, unit, regular)
        notes.append(note)
    breaks = np.flatnonzero(is_break) + 1
    firsts = (breaks + np.arange(1, len(breaks) + 1))[is_new[breaks - 1]]
    return Sequences(
        states, np.insert(codes[order], breaks, GAP), np.append(0, firsts), tuple(notes)
    )


def numbered_run(names: list[str], free: list[int]) -> list[int]:
    """The last columns, if they are numbered alike, as time1, time2 or 2019, 2020 are."""
    stems = [found[1] if (found := _NUMBERED.fullmatch(names[at])) else None for at in free]
    run = [
        at for at, stem in zip(free, stems, strict=True) if stem is not None and stem == stems[-1]
    ]
    others = [role_of(names[at]) for at in free if at not in run]
    return run if len(run) > 1 and "state" not in others else []


def _from_wide(columns: list[Any], names: str) -> Sequences:
    states, codes = encode([label for column in columns for label in column.to_list()])
    rows = from_rows(states, codes.reshape(len(columns), -1).T)
    return Sequences(states, rows.codes, rows.firsts, (f"a sequence in each row, under {names}",))


def _state_column(names: list[str], columns: Sequence[Any], free: list[int], error: Fault) -> int:
    """The only one left; else the only one named so; else the only one of words that repeat."""

    def holds_words(at: int) -> bool:
        states, codes = encode(columns[at])
        return 0 < len(states) < len(codes) and isinstance(states[0], str)

    named = [at for at in free if role_of(names[at]) == "state"]
    for candidates in (free, named):
        if len(candidates) == 1:
            return candidates[0]
    if not named and len(worded := list(filter(holds_words, free))) == 1:
        return worded[0]
    choices = listed([names[at] or at for at in named or free or range(len(names))], 6)
    raise error(
        f"it is not clear which column holds the states; pass state= with one of {choices}", None
    )


def _times(column: Any, day_first: bool | None, error: Fault) -> Any:
    if not isinstance(column, pl.Series):
        column = column.dt.tz_convert(None) if getattr(column.dtype, "tz", None) else column
        if column.dtype.kind in "iufM":
            column = pl.Series(column.to_numpy())
        else:
            column = pl.Series(column.astype(str).where(column.notna(), "").tolist()).replace(
                "", None
            )
    is_missing = column.fill_nan(None).is_null() if column.dtype.is_float() else column.is_null()
    if is_missing.any():
        raise error("the time is missing", is_missing.arg_true()[0])
    if column.dtype.is_integer() and column.is_between(15000101, 22001231).all():
        dates = column.cast(pl.String).str.to_date("%Y%m%d", strict=False)
        column = column if dates.has_nulls() else dates
    if column.dtype in (pl.Date, pl.Datetime) or column.dtype.is_numeric():
        return column.to_numpy()
    if column.dtype.is_temporal():
        return column.to_physical().to_numpy()
    return parse_times(column, day_first, error).to_numpy()
