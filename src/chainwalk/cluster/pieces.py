"""Cut edge files or a Dask data frame into pieces that a worker can read whole.

Each piece goes through the readers of a single machine, so the conventions are theirs.
"""

import glob
import io
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from chainwalk.cluster.agreement import Reading
from chainwalk.core.errors import InputError
from chainwalk.core.paths import user_path
from chainwalk.core.threads import spans
from chainwalk.core.weights import check_edge_weights
from chainwalk.io.edge_table import is_edge_header
from chainwalk.io.formats import delimited, parquet
from chainwalk.io.parsed import Options, ParsedGraph, choose_direction
from chainwalk.io.registry import recognize
from chainwalk.io.source import COMPRESSED_SUFFIXES, NoRowsError, Source
from chainwalk.io.tables.rows import COMMENT_MARKS
from chainwalk.io.tables.table import read_layout

_BYTES_PER_EDGE = 16
_OPENING = 2**20


@dataclass(frozen=True)
class Piece:
    """A whole text, bytes of one to be read under its `preamble`, or rows of a Parquet file."""

    path: Path
    span: slice | None
    options: Options
    preamble: bytes | None = None


@dataclass
class Edges:
    """`table` has source and target, and where they are needed, weight and directed."""

    table: pl.DataFrame
    reading: Reading


def find_files(given: Any, output: Path | None = None) -> list[Path]:
    """Paths, patterns and folders, without the output, what is hidden, or the likes of _SUCCESS."""
    if hasattr(given, "columns"):
        raise InputError("a cluster reads files or a Dask data frame; for this one, call pagerank")
    files: list[Path] = []
    for name in [given] if isinstance(given, str | os.PathLike) else given:
        path = user_path(name).absolute()
        found = [path] if path.exists() else map(Path, sorted(glob.glob(str(path), recursive=True)))  # noqa: PTH207
        within = (
            each for top in found for each in (sorted(top.rglob("*")) if top.is_dir() else [top])
        )
        own = [
            each
            for each in within
            if each.is_file()
            and not any(part[0] in "._" for part in set(each.parts) - set(path.parts))
            and each.parent.resolve() != output
        ]
        if not own:
            raise InputError(f"{name}: no such file")
        files += own
    return list(dict.fromkeys(files))


def cut(path: Path, options: Options, most_edges: int) -> list[Piece]:
    try:
        with path.open("rb") as stream:
            opening, size = stream.read(_OPENING), stream.seek(0, os.SEEK_END)
    except OSError as error:
        raise InputError(f"{path}, as a worker sees it: {error.strerror}") from None
    if opening.startswith(b"PAR1"):
        with parquet.guarded(_named(b"-", str(path))):
            rows = pl.scan_parquet(path, glob=False).select(pl.len()).collect().item()
        return [Piece(path, span, options) for span in spans(rows, most_edges)]
    is_whole = size <= _OPENING or path.suffix.lower() in COMPRESSED_SUFFIXES
    if is_whole or b"\0" in opening or b"\n" not in opening:
        return [Piece(path, None, options)]
    source = _named(opening[: opening.rindex(b"\n")], str(path))
    _require_edge_list(source)
    layout = read_layout(source, options, partial(is_edge_header, options=options))
    header = delimited.starts_with_header(layout, options)
    lines_above = layout.text.count("\n", 0, layout.head[header].start)
    preamble = b"".join(opening.splitlines(keepends=True)[:lines_above])
    options = replace(options, header=header, separator=layout.separator)
    body = spans(size - len(preamble), _BYTES_PER_EDGE * most_edges)
    shifted = (slice(span.start + len(preamble), span.stop + len(preamble)) for span in body)
    return [Piece(path, span, options, preamble) for span in shifted]


def as_part(options: Options) -> Options:
    """One of several pieces is never a matrix, and answers for no more than its own rows."""
    return replace(options, is_part=True, format="edgelist")


def read_piece(piece: Piece) -> Edges | None:
    with suppress(NoRowsError):
        source = _contents(piece)
        if piece.span is None or piece.preamble is not None:
            return _edges(delimited.read(source, piece.options), source, piece.options)
        with parquet.guarded(source):
            frame = pl.scan_parquet(piece.path, glob=False)[piece.span].collect()
        graph = parquet.graph_of(parquet.as_table(source, frame), piece.options)
        return _edges(graph, source, piece.options)
    return None


def _contents(piece: Piece) -> Source:
    """The piece's text. Of Parquet, which is read by rows, only the name."""
    if piece.span is None:
        _require_edge_list(source := Source(piece.path))
        return source
    if piece.preamble is None:
        start = piece.span.start
        return _named(b"-", f"{piece.path}" + f", from row {start:,}" * (start > 0))
    with piece.path.open("rb") as stream:  # A line belongs to the piece in which it begins.
        if piece.span.start:
            stream.seek(piece.span.start - 1)
            stream.readline()
        first = stream.tell()
        lines = stream.read(max(piece.span.stop - 1 - first, 0))
        lines += stream.readline() if first < piece.span.stop else b""
    name = f"{piece.path}" + f", in its part from byte {first:,}" * (first > len(piece.preamble))
    return _named(piece.preamble + lines, name)


def read_frame(frame: Any, options: Options) -> Edges | None:
    """A partition of a Dask data frame."""
    if frame.empty:
        return None
    source = _named(b"-", "the data frame")
    table = parquet.as_table(source, pl.from_pandas(frame.rename(columns=str)))
    edges = _edges(parquet.graph_of(table, options), source, options)
    return replace(edges, reading=edges.reading._replace(may_be_undirected=False))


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
        check_edge_weights(
            states, sources, targets, weights, lambda edge: source.place(graph.line_of(edge))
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
    kind = "directed" if np.all(directed) else "undirected"
    is_marked = not states.are_integers and labels.str.head(1).is_in(list(COMMENT_MARKS)).any()
    reading = Reading(
        source.name,
        graph.columns,
        "directed edge by edge" if np.ndim(directed) else kind + ", bipartite" * graph.is_bipartite,
        len(sources),
        graph.n_stated,
        graph.mirrors_merge,
        bool(options.is_part and is_unsaid and (sources < targets).all()),
        bool(is_marked),
        [*graph.notes, direction],
    )
    return Edges(table, reading)
