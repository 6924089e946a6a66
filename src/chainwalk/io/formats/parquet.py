"""A table of edges in Parquet."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import polars as pl

from chainwalk.core.memory import require_memory
from chainwalk.io.edge_dialects import followed_links
from chainwalk.io.edge_table import edges_of, graph_from_table, refuse_if_ascending
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.source import NoRowsError, Source
from chainwalk.io.tables.table import Table
from chainwalk.io.writable import Writable


def read(source: Source, options: Options) -> ParsedGraph:
    return graph_of(table_of(source), options)


def graph_of(table: Table, options: Options) -> ParsedGraph:
    graph = graph_from_table(followed_links(table, options), options)
    refuse_if_ascending(graph, table.source, options)
    return graph


def table_of(source: Source) -> Table:
    with guarded(source):
        scan = pl.scan_parquet(io.BytesIO(source.data))
        rows = scan.select(pl.len()).collect().item()
        require_memory(60 * rows, f"{source.place()}its {rows:,} rows", "use a cluster")
        return as_table(source, scan.collect())


@contextmanager
def guarded(source: Source) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise source.error(f"the Parquet is damaged or cut short ({error})") from None


def as_table(source: Source, frame: pl.DataFrame) -> Table:
    if frame.is_empty():
        raise NoRowsError(source.place() + "the table has no rows")
    columns = [_as_labels_if_whole(column) for column in frame if not column.dtype.is_nested()]
    return Table(source, [column.name for column in columns], columns)


def _as_labels_if_whole(column: pl.Series) -> pl.Series:
    """pandas stores integers as floats once a column has had a gap."""
    if column.dtype.is_float() and ((column == column.round()) & (column.abs() < 2**53)).all():
        return column.cast(pl.Int64)
    return column


def write(writable: Writable, stream: IO[bytes]) -> None:
    contents = io.BytesIO()  # polars would write past a compressing stream, to its descriptor.
    edges_of(writable, writable.labels()).write_parquet(contents)
    stream.write(contents.getbuffer())
