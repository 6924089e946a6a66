"""The labels of a chain's states, and the way from labels to positions and back."""

import math
import operator
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from chainwalk.core.arrays import Integers, read_only
from chainwalk.core.errors import InputError
from chainwalk.core.wording import listed, quoted

if TYPE_CHECKING:
    import polars as pl

State = Any  # Any hashable label.


def plain(label: State) -> State:
    """A numpy number or string as the Python value that it equals."""
    return label.item() if isinstance(label, np.number | np.str_ | np.bool_) else label


class States(Sequence[State]):
    """An immutable sequence of distinct labels, equal to any list or tuple of the same labels.

    Ascending integers are held as an array and found by bisection, so that a graph with
    millions of numbered states needs no Python object for each.
    """

    def __init__(self, labels: NDArray[Any]) -> None:
        self._labels = read_only(labels)

    @classmethod
    def numbered(cls, count: int) -> "States":
        """The states 0 to ``count - 1``."""
        return cls(np.arange(count))

    @classmethod
    def distinct(cls, labels: Sequence[State]) -> "States":
        """States from Python labels that are known to differ."""
        if all(type(label) is int and abs(label) < 2**63 for label in labels):
            return cls(np.array(labels, np.int64))
        return cls(np.fromiter(labels, object, len(labels)))

    @classmethod
    def found(cls, labels: Iterable[State]) -> "States":
        """Distinct labels in the order that they were found, except that integers ascend."""
        states = cls.distinct([plain(label) for label in labels])
        return cls(np.sort(states)) if states.are_integers else states

    @classmethod
    def of(cls, labels: Iterable[State]) -> "States":
        """States from a user's labels, which must be hashable and distinct."""
        if isinstance(labels, States):
            return labels
        if isinstance(labels, range):
            return cls(np.arange(labels.start, labels.stop, labels.step))
        try:
            counts = Counter(map(plain, labels))
        except TypeError as error:
            raise InputError(f"states must be a sequence of hashable labels: {error}") from None
        if counts.total() > len(counts):
            raise InputError(f"the state {quoted(counts.most_common(1)[0][0])} is listed twice")
        return cls.distinct(list(counts))

    @property
    def are_integers(self) -> bool:
        """Whether every label is an int."""
        return self._labels.dtype != object

    def take(self, positions: NDArray[Any] | slice) -> "States":
        """The states at these positions, or where a mask is true."""
        return States(self._labels[positions])

    def to_series(self) -> "pl.Series":
        """A polars column: of integers, of text, or of objects if the labels are neither."""
        import polars as pl

        if self.are_integers:
            return pl.Series("state", self._labels)
        is_text = all(type(label) is str for label in self)
        return pl.Series("state", list(self), dtype=pl.String if is_text else pl.Object)

    def index(self, value: State, start: int = 0, stop: int | None = None) -> int:
        """The position of a label. An unknown one is an `InputError` that names it."""
        position = self._find(value)
        if position is None or position not in range(len(self))[start:stop]:
            raise InputError(f"unknown state {quoted(plain(value))}; the states are {listed(self)}")
        return position

    def positions(self, labels: Iterable[State]) -> Integers:
        """The position of each of these labels."""
        if isinstance(labels, States | np.ndarray | list | range) and self._ascend:
            wanted = np.asarray(labels) if _holds_integers(labels) else None
            if wanted is not None and wanted.dtype.kind == "i":
                found = np.searchsorted(self._labels, wanted).clip(max=len(self) - 1)
                if np.array_equal(self._labels[found], wanted):
                    return found
        return np.fromiter(map(self.index, labels), np.int64)

    def select(self, wanted: State | Iterable[State]) -> Integers:
        """The positions of one state, of each in a collection, or of a mask's true entries."""
        if wanted in self or isinstance(wanted, str | bytes) or not isinstance(wanted, Iterable):
            return np.array([self.index(wanted)])
        if isinstance(wanted, list | np.ndarray) and len(wanted) == len(self) and _is_mask(wanted):
            return np.flatnonzero(wanted)
        return self.positions(wanted)

    @cached_property
    def _ascend(self) -> bool:
        labels = self._labels
        return self.are_integers and len(labels) > 0 and bool((labels[1:] > labels[:-1]).all())

    @cached_property
    def _position_of(self) -> dict[State, int]:
        return dict(zip(self, range(len(self)), strict=True))

    def _find(self, label: State) -> int | None:
        if not self._ascend:
            try:
                return self._position_of.get(label)
            except TypeError:  # Unhashable, so not a state.
                return None
        if not (isinstance(label, Real) and self[0] <= label <= self[-1]):
            return None
        position = int(self._labels.searchsorted(operator.index(math.floor(label))))
        return position if self[position] == label else None

    @overload
    def __getitem__(self, position: int) -> State: ...
    @overload
    def __getitem__(self, position: slice) -> "States": ...
    def __getitem__(self, position: int | slice) -> State:
        if isinstance(position, slice):
            return self.take(position)
        return self._labels.item(position)

    def __len__(self) -> int:
        return len(self._labels)

    def __iter__(self) -> Iterator[State]:
        labels: list[State] = self._labels.tolist()
        return iter(labels)

    def __contains__(self, label: object) -> bool:
        return isinstance(label, Hashable) and self._find(label) is not None

    def __eq__(self, other: object) -> bool:
        if isinstance(other, States):
            return self is other or np.array_equal(self._labels, other._labels)
        if isinstance(other, Set):
            return set(self) == other
        if isinstance(other, list | tuple | range):
            return len(self) == len(other) and list(self) == list(other)
        return NotImplemented

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._labels, dtype=dtype, copy=copy)

    def __reduce__(self) -> tuple[Any, ...]:
        return States, (self._labels,)

    def __repr__(self) -> str:
        return f"[{listed(self, most=12)}]"


def _is_mask(labels: Iterable[State]) -> bool:
    return all(isinstance(label, bool | np.bool_) for label in labels)


def _holds_integers(labels: States | NDArray[Any] | list[State] | range) -> bool:
    if isinstance(labels, list):
        return all(type(label) is int for label in labels)
    return np.ndim(labels) == 1
