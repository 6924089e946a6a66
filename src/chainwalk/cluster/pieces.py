"""Cut edge files or a Dask data frame into pieces that a worker can read whole.

Each piece goes through the readers of a single machine, so the conventions are theirs.
"""

import glob
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from chainwalk.core.errors import InputError
from chainwalk.core.paths import user_path
from chainwalk.core.threads import spans
from chainwalk.core.weights import check_weights, name_edge
from chainwalk.core.wording import listed
from chainwalk.io.edge_table import graph_from_table, is_edge_header
from chainwalk.io.formats import delimited, parquet
from chainwalk.io.parsed import Options, ParsedGraph, choose_direction
from chainwalk.io.registry import recognize
from chainwalk.io.source import COMPRESSED_SUFFIXES, Source
from chainwalk.io.tables.table import read_layout

_BYTES_PER_EDGE = 16
_OPENING = 2**20


@dataclass(frozen=True)
class Piece:
    """Rows of a Parquet file, or bytes of a text to be read under its `preamble`."""

    path: Path
    span: slice | None
    options: Options
    columns: tuple[str, ...] = ()
    preamble: bytes | None = None


@dataclass
class Edges:
    """`table` has source and target, and where they are needed, weight and directed."""

    table: pl.DataFrame
    mirrors_merge: bool
    may_be_undirected: bool
    notes: list[str]
    is_weighted: bool


def find_files(given: Any) -> list[Path]:
    """Paths, patterns and folders. Hidden files and markers such as _SUCCESS are left out."""
    files: list[Path] = []
    for name in [given] if isinstance(given, str | os.PathLike) else given:
        path = user_path(name).absolute()
        found = [path] if path.exists() else map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
        within = (
            each for top in found for each in (sorted(top.rglob("*")) if top.is_dir() else [top])
        )
        if not (
            own := [
                each
                for each in within
                if each.is_file() and (each == path or each.name[0] not in "._")
            ]
        ):
            raise InputError(f"{name}: no such file")
        files += own
    return list(dict.fromkeys(files))


def cut(path: Path, options: Options, most_edges: int) -> list[Piece]:
    options = replace(options, is_part=True)
    try:
        with path.open("rb") as stream:
            opening, size = stream.read(_OPENING), stream.seek(0, os.SEEK_END)
    except OSError as error:
        raise InputError(f"{path}, as a worker sees it: {error.strerror}") from None
    if opening.startswith(b"PAR1"):
        with parquet.guarded(_named(b"-", str(path))):
            scan = pl.scan_parquet(path, glob=False)
            rows, names = (
                scan.select(pl.len()).collect().item(),
                tuple(sorted(scan.collect_schema())),
            )
        return [Piece(path, span, options, names) for span in spans(rows, most_edges) if rows]
    is_whole = size <= _OPENING or path.suffix.lower() in COMPRESSED_SUFFIXES
    if is_whole or b"\0" in opening or b"\n" not in opening:
        return [Piece(path, None, options)] * (size > 0)
    source = _named(opening[: opening.rindex(b"\n")], str(path))
    _require_edge_list(source)
    layout = read_layout(source, options, partial(is_edge_header, options=options))
    header = delimited.starts_with_header(layout, options)
    lines_above = layout.text.count("\n", 0, layout.head[header].start)
    preamble = b"".join(opening.splitlines(keepends=True)[:lines_above])
    options = replace(options, header=header, separator=layout.separator, format="edgelist")
    body = spans(size - len(preamble), _BYTES_PER_EDGE * most_edges)
    shifted = (slice(span.start + len(preamble), span.stop + len(preamble)) for span in body)
    return [Piece(path, span, options, (), preamble) for span in shifted]


def require_same_columns(pieces: Sequence[Piece]) -> None:
    for piece in pieces:
        if piece.columns and pieces[0].columns and piece.columns != pieces[0].columns:
            raise InputError(
                f"the columns differ: {pieces[0].path} has {listed(pieces[0].columns, 8)}, "
                f"and {piece.path} has {listed(piece.columns, 8)}"
            )


def read_piece(piece: Piece) -> Edges:
    if piece.columns and piece.span is not None:
        source = _named(b"-", f"{piece.path}, from row {piece.span.start:,}")
        with parquet.guarded(source):
            frame = pl.scan_parquet(piece.path, glob=False)[piece.span].collect()
        return _edges(
            graph_from_table(parquet.as_table(source, frame), piece.options), source, piece.options
        )
    if piece.span is None or piece.preamble is None:
        _require_edge_list(source := Source(piece.path))
        return _edges(
            delimited.read(source, replace(piece.options, format="edgelist")), source, piece.options
        )
    with piece.path.open("rb") as stream:  # A line belongs to the piece in which it begins.
        if piece.span.start:
            stream.seek(piece.span.start - 1)
            stream.readline()
        first = stream.tell()
        lines = stream.read(max(piece.span.stop - 1 - first, 0))
        lines += stream.readline() if first < piece.span.stop else b""
    name = f"{piece.path}" + f", in its part from byte {first:,}" * (first > len(piece.preamble))
    source = _named(piece.preamble + lines, name)
    return _edges(delimited.read(source, piece.options), source, piece.options)


def read_frame(frame: Any, options: Options) -> Edges | None:
    """A partition of a Dask data frame."""
    if frame.empty:
        return None
    source = _named(b"-", "the data frame")
    table = parquet.as_table(source, pl.from_pandas(frame.rename(columns=str)))
    edges = _edges(graph_from_table(table, options), source, options)
    return replace(edges, may_be_undirected=False)


def _named(data: bytes, name: str) -> Source:
    stream: Any = io.BytesIO(data)
    stream.name = name
    return Source(stream)


def _require_edge_list(source: Source) -> None:
    if (kind := recognize(source)) != "edgelist":
        raise source.error(
            f"a cluster reads Parquet and edge lists, and this is {kind}; convert it"
        )


def _edges(graph: ParsedGraph, source: Source, options: Options) -> Edges:
    states, sources, targets = graph.ends
    labels = states.to_series()
    if labels.dtype == pl.Object:
        raise source.error("on a cluster, an integer label must fit in 64 bits")
    if states.are_integers and min(states[0], states[-1]) >= -(2**31) and np.max(states) < 2**31:
        labels = labels.cast(pl.Int32)
    table = pl.DataFrame({"source": labels.gather(sources), "target": labels.gather(targets)})
    weights = None if options.weight is None else graph.weights
    if weights is not None:
        check_weights(
            weights,
            lambda at, weight: (
                f"{source.place(graph.line_of(at))}weight {weight} "
                f"on {name_edge(states, sources[at], targets[at])}"
            ),
        )
        table = table.with_columns(weight=pl.Series(weights))
    directed, direction = choose_direction(graph.directed, options.directed)
    if not np.all(directed):
        table = table.with_columns(directed=pl.Series(np.full(len(table), directed)))
    is_lone = np.ones(len(states), bool)
    is_lone[sources] = is_lone[targets] = False
    if len(lone := labels.filter(is_lone)):  # A header may declare states that no edge touches.
        table = pl.concat(
            [table, pl.DataFrame({"source": lone, "target": lone, "weight": 0.0})], how="diagonal"
        )
    is_unsaid = graph.directed is None and options.directed is None and states.are_integers
    may_be_undirected = bool(is_unsaid and (sources < targets).all())
    return Edges(
        table,
        graph.mirrors_merge,
        may_be_undirected,
        [*graph.notes, direction],
        weights is not None,
    )
