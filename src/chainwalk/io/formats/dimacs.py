"""DIMACS and PACE graphs. The number on an arc is a length or a capacity, and no weight."""

import re

import numpy as np

from chainwalk.core.arrays import Flags
from chainwalk.core.numbering import Ends
from chainwalk.core.wording import quoted
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.records import numbered_vertices, require_all_edges, vertex_positions
from chainwalk.io.source import Source
from chainwalk.io.tables.fields import leading_fields
from chainwalk.io.tables.numbers import parse_numbers

_PROBLEM = re.compile(r"^[ \t]*p[ \t]+\w+[ \t]+(\d{1,18})[ \t]+(\d{1,18}).*", re.M)


def read(source: Source, options: Options) -> ParsedGraph:
    problem = _PROBLEM.search(source.text)
    if problem is None:
        raise source.error("there is no problem line, such as 'p sp 100 250'")
    states = numbered_vertices(source, int(problem[1]))
    first_line = source.text.count("\n", 0, problem.end()) + 1
    rows = leading_fields(source.text[problem.end() :], 4, first_line, comments=("c", "n"))
    lines = rows["line"]
    directed: bool | Flags = False
    if len(rows) and not rows[0, 0].isdecimal():  # PACE leaves the letter out.
        if not (is_edge := rows[:, 0].is_in(["a", "e"])).all():
            row = (~is_edge).arg_true()[0]
            raise source.error(f"a line may not begin with {quoted(rows[row, 0])}", lines[row])
        rows, directed = rows[:, 1:], (rows[:, 0] == "a").to_numpy()
    require_all_edges(source.error, len(rows), int(problem[2]), undirected=not np.any(directed))
    ends = (vertex_positions(source, rows[:, end], len(states), lines.item) for end in (0, 1))
    graph = ParsedGraph(Ends(states, *ends), directed=directed, line_of=lines.item)
    graph.mirrors_merge = options.weight in (..., None)
    if not graph.mirrors_merge:
        if problem[0].split()[1] == "min":
            raise source.error("a flow problem's arcs have several numbers; pass weight=None")
        if rows[:, 2].has_nulls():
            raise source.error("the weight is missing", lines.filter(rows[:, 2].is_null())[0])
        weights = parse_numbers(rows[:, 2], " ", lambda fault, row: source.error(fault, lines[row]))
        graph.weights = weights.to_numpy(writable=True)
    elif rows[:, 2].null_count() < len(rows):
        graph.notes.append("the arcs' lengths are not weights (weight='length' makes them so)")
    return graph
