"""Where a command's result goes, and in what form."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from chainwalk.cli.messages import Refusal, note
from chainwalk.core.text_tables import Columns, aligned
from chainwalk.core.wording import printable

if TYPE_CHECKING:
    import polars as pl

    import chainwalk as cw

_DEFAULT_TOP = 20


@dataclass
class Output:
    """Standard output if `path` is None."""

    path: Path | None
    json_asked: bool

    @property
    def as_json(self) -> bool:
        return self.json_asked or ".json" in self._suffixes

    @property
    def _suffixes(self) -> list[str]:
        return [] if self.path is None else [suffix.lower() for suffix in self.path.suffixes]

    @contextmanager
    def stream(self) -> Iterator[IO[bytes]]:
        from chainwalk.io.atomic import replacing

        if self.path is not None:
            with replacing(self.path) as stream:
                yield stream
            return
        try:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise Refusal(f"cannot write to standard output: {error.strerror}") from None

    def write_text(self, text: str) -> None:
        with self.stream() as stream:
            stream.write(f"{text}\n".encode())

    def write_json(self, fields: Mapping[str, Any]) -> None:
        self.write_text(json.dumps(fields, allow_nan=False))

    def write_rows(self, title: str, fields: Mapping[str, Any], key: str, columns: Columns) -> None:
        """Rows as JSON under `key` beside `fields`, as a CSV or TSV file, or aligned."""
        if self.as_json:
            self.write_json({**fields, key: as_records(columns)})
        elif self.path is None:
            self.write_text("\n".join([printable(title), "", *aligned(columns)]))
        else:
            import polars as pl

            note(title)
            self.write_frame(key, pl.DataFrame(columns, strict=False))

    def write_frame(self, key: str, table: pl.DataFrame) -> None:
        """A table as JSON under `key`, or as a CSV or TSV file."""
        import polars as pl

        from chainwalk.io.tables.writing import write_table

        if self.as_json:
            self.write_json({key: table.to_dicts()})
            return
        objects = table.select(pl.col(pl.Object)).get_columns()
        table = table.with_columns(pl.Series(each.name, map(str, each)) for each in objects)
        with self.stream() as stream:
            write_table(stream, table, "," if ".csv" in self._suffixes else "\t")

    def rows_for(self, top: int | None, n_states: int) -> int:
        """How many states ``--top`` stands for."""
        if top is None and self.path is None:
            return _DEFAULT_TOP
        return top or n_states

    def write_result(
        self,
        title: str,
        result: cw.StateVector,
        key: str,
        heading: str,
        top: int | None,
        further_columns: Mapping[str, Any] = {},
        **fields: Any,
    ) -> None:
        """The states with the largest values, which go under `heading`."""
        from chainwalk.core.results import Estimate, largest_first
        from chainwalk.ranking.place_intervals import place_intervals

        rows = largest_first(result.values, self.rows_for(top, len(result)))
        numbers = {heading: result.values}
        if isinstance(result, Estimate):
            low, high = result.interval()
            numbers |= {"stderr": result.stderr, "low": low, "high": high}
        columns = {"state": list(result.states.take(rows))}
        columns |= {name: values[rows].tolist() for name, values in numbers.items()}
        if key == "ranking" and isinstance(result, Estimate):
            best, worst = place_intervals(result, rows)
            columns |= {"best_place": best.tolist(), "worst_place": worst.tolist()}
        columns |= {name: values[rows].tolist() for name, values in further_columns.items()}
        fields |= {
            "n_states": len(result),
            "method": result.method,
            "error_bound": result.error_bound,
        }
        if len(rows) < len(result):
            title += f", top {len(rows):,} of {len(result):,} states"
        self.write_rows(f"{title}, {provenance(result)}", fields, key, columns)


def provenance(result: cw.StateVector | cw.cluster.Ranking) -> str:
    """How a result was found, and how far it can be trusted."""
    if result.error_bound is None:
        return f"by {result.method}, with 95% intervals"
    bound = f", error at most {result.error_bound:.1e}" if result.error_bound else ""
    return f"by {result.method}{bound}"


def as_records(columns: Columns) -> list[dict[str, Any]]:
    """Rows for JSON, which has null in place of infinity."""
    finite = ([None if cell == math.inf else cell for cell in cells] for cells in columns.values())
    return [dict(zip(columns, row, strict=True)) for row in zip(*finite, strict=True)]
