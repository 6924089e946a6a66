"""A chain as the columns that writers put out, and the check that a format can hold its labels."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
import polars as pl

from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.errors import InputError
from chainwalk.core.wording import quoted
from chainwalk.io.labels import are_plain_integers

_ROWS_AT_ONCE = 2**19
_CURE = "write an .npz file, or pass relabel=True to write the nearest text"


@dataclass
class Writable:
    """What a writer is given. `suffix` is the file's, such as ".csv"."""

    chain: Chain
    suffix: str
    relabel: bool

    def labels(self, unwritable: str = "\x00") -> pl.Series:
        """The labels as integers or text, if they read back the same. Else an error says why.

        `unwritable` matches the characters that the format cannot hold.
        """
        states = self.chain.states
        if states.are_integers:
            return pl.Series("state", np.asarray(states))
        pattern = re.compile(f"{unwritable}|[\ud800-\udfff]|\\A\\Z")
        if self.relabel:
            texts = pl.Series("state", [pattern.sub("\ufffd", str(state)) for state in states])
            if texts.is_duplicated().any():
                clash = quoted(texts.filter(texts.is_duplicated())[0])
                raise InputError(f"two states would both be written as {clash}; write an .npz file")
            return texts
        if all(type(state) is int for state in states):
            return pl.Series("state", [str(state) for state in states])
        for state in states:
            if not isinstance(state, str) or pattern.search(state):
                raise InputError(f"this format cannot hold the label {quoted(state)}; {_CURE}")
        texts = pl.Series("state", list(states), pl.String)
        if are_plain_integers(texts):
            raise InputError(
                f"text labels such as {texts[0]!r} would read back as integers; {_CURE}"
            )
        return texts

    def arcs(self, labels: pl.Series | None = None) -> pl.DataFrame:
        """Each arc's source and target, as labels or else as positions, and its weight."""
        arcs = arcs_of(self.chain)
        ends = {"source": arcs.sources(), "target": arcs.targets}
        columns = {
            name: end if labels is None else labels.gather(end) for name, end in ends.items()
        }
        return pl.DataFrame(columns | {"weight": arcs.weights})

    @property
    def has_weights(self) -> bool:
        return bool((arcs_of(self.chain).weights != 1).any())


def pieces(table: pl.DataFrame) -> Iterator[pl.DataFrame]:
    for first in range(0, max(len(table), 1), _ROWS_AT_ONCE):
        yield table.slice(first, _ROWS_AT_ONCE)


def write_lines(stream: IO[bytes], template: str, table: pl.DataFrame) -> None:
    """A line for each row, with its columns in order at each ``{}`` of the template."""
    for rows in pieces(table):
        lines = rows.select(pl.format(template + "\n", *rows.columns[: template.count("{}")]))
        stream.write(lines.to_series().str.join().item().encode())
