"""Pajek networks (.net, .mat) and projects (.paj).

igraph reads ``*Arcs`` before an empty ``*Edges`` as undirected, and networkx drops most of an
``*Arcslist``, so this reader is our own.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from chainwalk.core.arrays import Floats, Integers
from chainwalk.core.numbering import Ends
from chainwalk.core.states import States
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.records import name_vertices, numbered_vertices, vertex_positions
from chainwalk.io.source import Source
from chainwalk.io.tables.fields import leading_fields
from chainwalk.io.tables.numbers import parse_numbers

_HEADING = re.compile(r"\*([A-Za-z]+)(.*)")
_VERTEX = r'^\s*(\S+)(?:\s+(?:"(.*?)"(?:\s|$)|(\S+)))?'
_STYLE = r"(?i)^(\[|(w|c|p|s|a|ap|l|lp|lr|lphi|lc|la|fos|font|[hak][12])$)"
_SINGULARS = {"arc": "arcs", "edge": "edges", "arclist": "arcslist", "edgelist": "edgeslist"}
_EDGE_SECTIONS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")


class Section(NamedTuple):
    """`body` starts with the end of the heading's line, which is line number `line`."""

    keyword: str
    arguments: list[str]
    body: str
    line: int


class Edges(NamedTuple):
    sources: Integers
    targets: Integers
    weights: Floats
    lines: Integers
    directed: bool


def read(source: Source, options: Options) -> ParsedGraph:
    vertices, edge_sections, notes = _first_network(source)
    sizes = [int(word) for word in vertices.arguments[:2] if word.isdecimal() and len(word) < 20]
    if not sizes or sizes[-1] > sizes[0]:
        raise source.error("*Vertices must be followed by their number", vertices.line)
    states = _read_vertices(source, vertices, sizes[0], notes)
    parts = [Edges(np.arange(0), np.arange(0), np.empty(0), np.arange(0), True)]
    for section in edge_sections:
        if section.keyword == "matrix":
            parts.append(_read_matrix(source, section, sizes, notes))
        else:
            reader = _read_lists if section.keyword.endswith("list") else _read_pairs
            parts.append(reader(source, section, len(states)))
    sources, targets, weights, lines = (
        np.concatenate([part[column] for part in parts]) for column in range(4)
    )
    directed = np.repeat([part.directed for part in parts], [len(part.lines) for part in parts])
    return ParsedGraph(
        Ends(states, sources, targets),
        None if (weights == 1).all() else weights,
        directed,
        notes,
        line_of=lambda edge: int(lines[edge]),
    )


def _sections(text: str) -> Iterator[Section]:
    headings = [
        found
        for found in _HEADING.finditer(text)
        if not text[text.rfind("\n", 0, found.start()) + 1 : found.start()].strip()
    ]
    line, counted_to = 1, 0
    for found, stop in zip(headings, [*(h.start() for h in headings[1:]), len(text)], strict=False):
        line, counted_to = line + text.count("\n", counted_to, found.start()), found.start()
        keyword = _SINGULARS.get(found[1].lower(), found[1].lower())
        yield Section(keyword, found[2].split(), text[found.end() : stop], line)


def _first_network(source: Source) -> tuple[Section, list[Section], list[str]]:
    """A project also has partitions and vectors, each under a *Vertices of its own."""
    networks: list[list[Section]] = []
    previous = ""
    for section in _sections(source.text):
        if section.keyword == "vertices" and previous in (
            "",
            "network",
            "vertices",
            *_EDGE_SECTIONS,
        ):
            networks.append([section])
        elif section.keyword in _EDGE_SECTIONS and networks:
            networks[-1].append(section)
        previous = section.keyword
    if not networks:
        raise source.error("there is no *Vertices line")
    notes = [f"the first of {len(networks)} networks in the file"] * (len(networks) > 1)
    return networks[0][0], networks[0][1:], notes


def _lines(section: Section) -> pl.DataFrame:
    lines = pl.DataFrame({"text": section.body.split("\n")}).with_row_index("line", section.line)
    return lines.filter(pl.col("text").str.contains(r"^\s*[^\s%]"))


def _read_vertices(source: Source, section: Section, count: int, notes: list[str]) -> States:
    numbered, lines = numbered_vertices(source, count), _lines(section)
    if lines.is_empty():
        return numbered
    number, quoted, bare = lines["text"].str.extract_groups(_VERTEX).struct.unnest()
    positions = vertex_positions(source, number, count, lines["line"].item)
    labels = pl.Series([None], dtype=pl.String).new_from_index(0, count)
    labels = labels.scatter(positions, quoted.fill_null(bare))
    return name_vertices(pl.Series(np.asarray(numbered)).cast(pl.String), labels, notes)


def _read_pairs(source: Source, section: Section, count: int) -> Edges:
    rows = leading_fields(section.body, 3, section.line, comments=("%",))
    lines = rows["line"]
    sources, targets = (vertex_positions(source, rows[:, end], count, lines.item) for end in (0, 1))
    third = rows[:, 2]
    if third.cast(pl.Float64, strict=False).null_count() > third.null_count():
        third = third.set(third.str.contains(_STYLE).fill_null(False), None)  # A style.
    weights = parse_numbers(third, " ", lambda fault, row: source.error(fault, lines[row]))
    return Edges(
        sources,
        targets,
        weights.fill_null(1).to_numpy(),
        lines.to_numpy(),
        section.keyword == "arcs",
    )


def _read_lists(source: Source, section: Section, count: int) -> Edges:
    cells = pl.col("text").str.extract_all(r"[^\s-]+")
    rows = _lines(section).select("line", source=cells.list.first(), target=cells.list.slice(1))
    rows = rows.filter(pl.col("target").list.len() > 0).explode("target")
    lines = rows["line"]
    sources, targets = (vertex_positions(source, rows[:, end], count, lines.item) for end in (1, 2))
    return Edges(
        sources, targets, np.ones(len(rows)), lines.to_numpy(), section.keyword == "arcslist"
    )


def _read_matrix(source: Source, section: Section, sizes: list[int], notes: list[str]) -> Edges:
    """A two-mode matrix has the first mode as rows and the second as columns, and is undirected."""
    is_two_mode = len(sizes) == 2 and sizes[1] > 0
    n_rows = sizes[1] if is_two_mode else sizes[0]
    n_columns = sizes[0] - n_rows if is_two_mode else n_rows
    rows = _lines(section).select("line", pl.col("text").str.extract_all(r"\S+"))
    widths = rows["text"].list.len()
    if len(rows) == n_rows and (widths > n_columns).all():
        notes.append(f"entries beyond the matrix's {n_columns} columns left out")
        rows = rows.with_columns(pl.col("text").list.head(n_columns))
    cells, lines = rows.explode("text")["text", "line"]
    if len(cells) != n_rows * n_columns:
        raise source.error(
            f"the matrix has {len(cells):,} entries, not {n_rows:,} × {n_columns:,}", section.line
        )
    values = parse_numbers(cells, " ", lambda fault, at: source.error(fault, lines[at])).to_numpy()
    present = np.flatnonzero(values)
    sources, targets = np.divmod(present, n_columns)
    targets += n_rows * is_two_mode
    return Edges(sources, targets, values[present], lines.to_numpy()[present], not is_two_mode)
