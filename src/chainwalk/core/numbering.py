"""Number the labels at the ends of edges.

Integer labels are put in ascending order, and any others in order of first appearance.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from chainwalk.core.arrays import Indices, Integers
from chainwalk.core.compiling import kernel
from chainwalk.core.errors import InputError
from chainwalk.core.states import State, States, plain
from chainwalk.core.threads import spans

if TYPE_CHECKING:
    import polars as pl

_UNSEEN = 2**32 - 1


class Ends(NamedTuple):
    """The states, and the positions among them of each edge's ends."""

    states: States
    sources: Integers
    targets: Integers

    def within(self, states: States) -> Ends:
        """The same edges, numbered by a list of states that includes all of these."""
        position = states.positions(self.states)
        return Ends(states, position[self.sources], position[self.targets])


def number_integers(sources: Integers, targets: Integers) -> Ends:
    states, ends = number_arrays(sources, targets)
    return Ends(states, *ends)


def number_arrays(*arrays: Integers) -> tuple[States, Sequence[Integers]]:
    """The integers that occur in arrays of one length, and each array as positions among them."""
    if (length := len(arrays[0])) == 0:
        return States.numbered(0), arrays
    least, most = min(int(each.min()) for each in arrays), max(int(each.max()) for each in arrays)
    if least < 0 or most > 8 * length + 2**16:
        joined = np.concatenate(
            arrays, dtype=object if most >= 2**63 else np.int64, casting="unsafe"
        )
        labels, positions = np.unique(joined, return_inverse=True)
        return States(labels), np.split(positions, len(arrays))
    # numpy widens the indices first, which costs less for a part that stays in the cache.
    used, parts = np.zeros(most + 1, bool), spans(length, 2**16)
    for part, array in product(parts, arrays):
        used[array[part].astype(np.intp, copy=False)] = True
    if used.all():
        return States.numbered(len(used)), arrays
    position, found = np.cumsum(used, dtype=np.int32) - 1, np.empty((len(arrays), length), np.int32)
    for part, (row, array) in product(parts, zip(found, arrays, strict=True)):
        position.take(array[part].astype(np.intp, copy=False), out=row[part], mode="clip")
    return States(np.flatnonzero(used)), list(found)


def number_objects(sources: Sequence[State], targets: Sequence[State]) -> Ends:
    position: dict[State, int] = {}
    try:
        ends = [
            position.setdefault(label, len(position))
            for edge in zip(sources, targets, strict=True)
            for label in edge
        ]
    except TypeError as error:
        raise InputError(f"a state must be hashable: {error}") from None
    for label, number in position.items():
        if label is None or label != label:
            raise InputError(f"edge {ends.index(number) // 2} has {label} in place of a state")
    states = States.distinct([plain(label) for label in position])
    numbered = Ends(states, *np.array(ends, np.int32).reshape(-1, 2).T)
    return numbered.within(States(np.sort(states))) if states.are_integers else numbered


def holds_text(column: pl.Series) -> bool:
    import polars as pl

    return isinstance(column.dtype, pl.String | pl.Categorical | pl.Enum)


def number_columns(sources: pl.Series, targets: pl.Series) -> Ends:
    """Number two polars columns that hold no nulls."""
    import polars as pl

    if all(column.dtype.is_signed_integer() for column in (sources, targets)):
        return number_integers(sources.to_numpy(), targets.to_numpy())
    if not (holds_text(sources) and holds_text(targets)):
        return number_objects(sources.to_list(), targets.to_list())
    if not isinstance(sources.dtype, pl.Categorical) or sources.dtype != targets.dtype:
        coded = pl.Categorical(pl.Categories.random())
        sources, targets = (ends.cast(pl.String).cast(coded) for ends in (sources, targets))
    codes = [
        ends.to_physical().cast(pl.UInt32).to_numpy(writable=True) for ends in (sources, targets)
    ]
    # Codes depend on thread timing; the order of first appearance does not.
    position = np.full(max(int(code.max(initial=0)) for code in codes) + 1, _UNSEEN, np.uint32)
    order = _renumber_by_appearance(codes[0], codes[1], position)
    labels = pl.Series(order).cat.to(sources.dtype).cast(pl.String).to_numpy()
    return Ends(States(labels), codes[0].view(np.int32), codes[1].view(np.int32))


@kernel
def _renumber_by_appearance(sources: Indices, targets: Indices, position: Indices) -> Indices:
    """Replace codes by positions in place, and return the code at each position."""
    order = np.empty(len(position), np.uint32)
    seen = 0
    for edge in range(len(sources)):
        for code in (sources[edge], targets[edge]):
            if position[code] == _UNSEEN:
                position[code] = seen
                order[seen] = code
                seen += 1
        sources[edge] = position[sources[edge]]
        targets[edge] = position[targets[edge]]
    return order[:seen]
