"""Observed sequences of any labels, as one array of codes."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chainwalk.core.arrays import Floats
from chainwalk.core.edges import is_data_frame
from chainwalk.core.errors import InputError
from chainwalk.core.numbering import number_arrays
from chainwalk.core.states import State, States, plain
from chainwalk.core.weights import as_floats
from chainwalk.core.wording import counted, quoted

Codes = NDArray[np.int32]

GAP = -1


@dataclass(frozen=True, eq=False, repr=False)
class Sequences:
    """Positions in `states`, with −1 for a missing value and between sequences.

    `firsts` is where each sequence begins, and `notes` says what a reader assumed.
    """

    states: States
    codes: Codes
    firsts: NDArray[np.int64]
    notes: tuple[str, ...] = ()

    @property
    def lengths(self) -> NDArray[np.int64]:
        """Of each sequence, its gaps included."""
        return np.diff(self.firsts, append=len(self.codes) + 1) - 1

    def within(self, states: States) -> "Sequences":
        """The same, coded by a list of states that includes all of these."""
        if states == self.states:
            return self
        position = np.append(states.positions(self.states), GAP).astype(np.int32)
        return Sequences(states, position[self.codes], self.firsts, self.notes)

    def windows(self, length: int) -> "Sequences":
        """Each run of so many states, as a tuple that stands in the place of its last state."""
        states = list(self.states)
        codes, labels = self.codes, [(state,) for state in states]
        for _ in range(length - 1):
            before = np.roll(codes, 1)
            is_whole = (before >= 0) & (self.codes >= 0)
            is_whole[:1] = False
            keys = before.astype(np.int64) * len(states) + self.codes
            distinct, codes = _number_integers(keys, is_whole)
            pairs = (divmod(key, len(states)) for key in distinct)
            labels = [(*labels[earlier], states[last]) for earlier, last in pairs]
        return Sequences(States.distinct(labels), codes, self.firsts, self.notes)

    def depths(self) -> NDArray[np.int64]:
        """How many observations come just before each, with no gap; −1 at a gap."""
        places = np.arange(len(self.codes))
        return places - np.maximum.accumulate(np.where(self.codes < 0, places, -1)) - 1

    def openings(self) -> Codes:
        """The first state observed in each sequence that has any."""
        found = self.codes[self.firsts[self.lengths > 0]]
        if (found >= 0).all():
            return found
        observed = np.flatnonzero(self.codes >= 0)
        places = np.unique(np.searchsorted(observed, self.firsts))
        return self.codes[observed[places[places < len(observed)]]]

    def __repr__(self) -> str:
        length = counted(int(np.count_nonzero(self.codes >= 0)), "observation")
        states = counted(len(self.states), "state")
        return f"<{counted(len(self.firsts), 'sequence')}: {length} of {states}>"


def is_sequence(item: object) -> bool:
    """A tuple or a string within a sequence is a label, as a grid's cell or a word is."""
    return isinstance(item, list | range | Iterator) or len(getattr(item, "shape", ())) > 0


def as_sequences(given: Any) -> Sequences:
    """One sequence or several, as lists, arrays, series, or a `Walks`."""
    if isinstance(given, Sequences):
        return given
    if hasattr(given, "met_dead_end"):
        return from_rows(given.states, given.indices)
    if isinstance(given, np.ndarray) and given.ndim == 2:
        states, codes = encode(np.ravel(given))
        return from_rows(states, codes.reshape(given.shape))
    if is_data_frame(given) or isinstance(given, Mapping | Set) or not isinstance(given, Iterable):
        raise InputError(f"expected a sequence of states, or several, not {quoted(given)}")
    items: Any = given if hasattr(given, "shape") else list(given)
    if not len(items):
        raise InputError("there is no observation")
    if not is_sequence(next(iter(items))):
        return Sequences(*encode(items), np.zeros(1, np.int64))
    if not all(is_sequence(item) or isinstance(item, tuple) for item in items):
        raise InputError("give either states or sequences of states, and not a mixture")
    kinds = {(item.ndim, item.dtype.kind) if type(item) is np.ndarray else None for item in items}
    joined: Any
    if len(kinds) == 1 and None not in kinds:
        parts, joined = list(items), np.concatenate(list(items))
    else:
        parts = [item.tolist() if isinstance(item, np.ndarray) else list(item) for item in items]
        joined = [state for part in parts for state in part]
    states, codes = encode(joined)
    ends = np.cumsum(list(map(len, parts)))
    firsts = np.append(0, ends[:-1]) + np.arange(len(parts))
    return Sequences(states, np.insert(codes, ends[:-1], GAP), firsts)


def encode(values: Any) -> tuple[States, Codes]:
    """None, NaN and their kin are gaps. Whole floats are ints, as a gap makes floats of ints."""
    if hasattr(values, "is_null") and values.dtype.is_numeric():  # A polars series.
        values = values.to_numpy()
    elif hasattr(values, "is_null") or hasattr(values, "isna"):
        return _encode_series(values)
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    if isinstance(values, np.ndarray):
        if values.ndim != 1:
            raise InputError(
                f"a sequence of states has one axis, and this has shape {values.shape}"
            )
        if values.dtype.kind in "iu":
            return _number_integers(values)
        if values.dtype.kind == "f":
            is_known = ~np.isnan(values)
            if ((values == values.round()) & (abs(values) < 2**53) | ~is_known).all():
                return _number_integers(np.where(is_known, values, 0).astype(np.int64), is_known)
        values = values.tolist() if values.dtype.kind in "fbUSO" else list(values)
    try:
        position = {label: at for at, label in enumerate(dict.fromkeys(values))}
    except TypeError as error:
        raise InputError(f"a state must be hashable: {error}") from None
    codes = np.fromiter(map(position.__getitem__, values), np.int32, len(values))
    return _without_gaps(list(position), codes)


def _encode_series(series: Any) -> tuple[States, Codes]:
    if hasattr(series, "factorize"):
        codes, labels = series.factorize()
        return _without_gaps([*labels.tolist(), None], codes)
    if series.dtype.is_object():
        return encode(series.to_list())
    labels = series.unique(maintain_order=True)
    numbered = labels.to_frame("label").with_row_index()
    found = series.to_frame("label").join(
        numbered, "label", "left", nulls_equal=True, maintain_order="left"
    )
    return _without_gaps(labels.to_list(), found["index"].to_numpy())


def _without_gaps(labels: list[State], codes: Any) -> tuple[States, Codes]:
    is_kept = np.array([not is_gap(label) for label in labels], bool)
    kept = [plain(label) for label, keep in zip(labels, is_kept, strict=True) if keep]
    if all(type(label) is int or (type(label) is float and label.is_integer()) for label in kept):
        kept = list(map(int, kept))
    states, position = States.found(kept), np.full(len(labels), GAP, np.int32)
    position[is_kept] = states.positions(kept) if states.are_integers else np.arange(len(kept))
    return states, position[codes]


def readings(observations: Any) -> Floats:
    """Numbers with a row for each time, and NaN where one is missing."""
    if isinstance(observations, np.ma.MaskedArray):
        observations = np.ma.filled(observations.astype(float), np.nan)
    elif is_data_frame(observations):
        observations = observations.to_numpy(
            **{"na_value": np.nan} if hasattr(observations, "isna") else {}
        )
    elif isinstance(observations, Iterable) and not hasattr(observations, "shape"):
        rows = list(observations)
        shape = next((np.shape(row) for row in rows if row is not None), ())
        observations = [np.full(shape, np.nan) if row is None else row for row in rows]
    values = as_floats(observations, "the observations")
    if values.ndim not in (1, 2) or not values.size or np.isinf(values).any():
        raise InputError(
            "the observations must be finite numbers or rows of them, with NaN for a gap"
        )
    return values


def is_gap(label: State) -> bool:
    return label is None or type(label).__name__ == "NAType" or bool(label != label)


def _number_integers(values: NDArray[Any], is_known: Any = np.True_) -> tuple[States, Codes]:
    if is_known.all():
        states, (codes,) = number_arrays(values)
        return states, np.ascontiguousarray(codes, np.int32)
    coded = np.full(len(values), GAP, np.int32)
    states, (coded[is_known],) = number_arrays(values[is_known])
    return states, coded


def from_rows(states: States, rows: Codes) -> Sequences:
    codes = np.pad(rows, ((0, 0), (0, 1)), constant_values=GAP).ravel()[:-1]
    return Sequences(states, codes, np.arange(len(rows)) * (rows.shape[1] + 1))
