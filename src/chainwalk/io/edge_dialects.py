"""What publishers of edge lists say beside the edges: SNAP, KONECT and Screaming Frog."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from chainwalk.core.column_names import find_ends
from chainwalk.core.numbering import Ends
from chainwalk.core.states import States
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.records import numbered_vertices, require_all_edges, require_vertices
from chainwalk.io.tables.table import Table

_DIRECTION = re.compile(r"[#%\s]*(un)?directed\b|.*\b(un)?directed (?:graph|network)", re.I)
_KONECT_KIND = re.compile(r"%\s*(sym|asym|bip|directed|undirected)(?:\s+(\w+))?\s*$", re.I)
_KONECT_COUNTS = re.compile(r"%\s*(\d{1,18})\s+(\d{1,18})\s+(\d{1,18})\s*$")
_SNAP_COUNTS = re.compile(r"#\s*Nodes:\s*\d+\s+Edges:\s*(\d{1,18})\b", re.I)
_HYPERLINKS = ["hyperlink", "href", "ahref"]


@dataclass
class Preamble:
    """What the comments above an edge list state. `names` is for columns that have none."""

    directed: bool | None = None
    is_bipartite: bool = False
    names: list[str] | None = None
    n_edges: int = 0
    n_vertices: tuple[int, int] | None = None

    @classmethod
    def of(cls, comments: list[str]) -> "Preamble":
        preamble = cls()
        for comment in comments:
            if kind := _KONECT_KIND.match(comment):
                preamble.directed = kind[1].lower() in ("asym", "directed")
                preamble.is_bipartite = kind[1].lower() == "bip"
                third = {"unweighted": "time", "": ""}.get((kind[2] or "").lower(), "weight")
                preamble.names = ["source", "target", third, "time"] if third else None
            elif (counts := _KONECT_COUNTS.match(comment)) and preamble.directed is not None:
                edges, left, right = map(int, counts.groups())
                if preamble.is_bipartite or left == right:
                    preamble.n_edges, preamble.n_vertices = edges, (left, right)
            elif counts := _SNAP_COUNTS.match(comment):
                preamble.n_edges = int(counts[1])
            elif (direction := _DIRECTION.match(comment)) and preamble.directed is None:
                preamble.directed = not (direction[1] or direction[2])
        return preamble

    def apply(self, graph: ParsedGraph, table: Table, options: Options) -> None:
        """Check the stated number of edges, and add the stated vertices."""
        # KONECT counts an edge as often as its weight says that it is repeated.
        repeats = graph.weights is not None and graph.weights.sum() == self.n_edges
        if options.is_part:
            graph.n_stated = 0 if repeats else self.n_edges
        elif not repeats:
            require_all_edges(
                table.source.error, len(table), self.n_edges, undirected=not self.directed
            )
        states = graph.ends.states
        if self.is_bipartite:
            graph.ends = _with_sides_apart(graph.ends, self.n_vertices or (0, 0), table)
            graph.is_bipartite = True
            graph.notes.append("bipartite, with L and R before the ids of the two sides")
        elif (
            self.n_vertices
            and states.are_integers
            and 1 <= states[0] <= states[-1] <= self.n_vertices[0]
        ):
            graph.ends = graph.ends.within(numbered_vertices(table.source, self.n_vertices[0]))


def _with_sides_apart(ends: Ends, sizes: tuple[int, int], table: Table) -> Ends:
    require_vertices(table.source, sum(sizes))
    labels: list[str] = []
    positions = []
    for prefix, side, size in zip("LR", ends[1:], sizes, strict=True):
        used, inverse = np.unique(np.asarray(side), return_inverse=True)
        ids = ends.states.take(used)
        if ids.are_integers and 1 <= ids[0] <= ids[-1] <= size:
            ids, inverse = States(np.arange(1, size + 1)), np.asarray(ids)[inverse] - 1
        positions.append(inverse + len(labels))
        labels += [f"{prefix}{label}" for label in ids]
    return Ends(States.distinct(labels), *positions)


def followed_links(table: Table, options: Options) -> Table:
    """From a crawler's export, each followed hyperlink between two pages once. Else the table."""
    names = [name.casefold() for name in table.names]
    ends = find_ends(table.names)
    if ends is None or not {"type", "follow"} <= set(names):
        return table
    kind, follow = (
        table.columns[names.index(name)].cast(pl.String).str.to_lowercase()
        for name in ("type", "follow")
    )
    if not kind.is_in(_HYPERLINKS).any():
        return table
    if options.is_part:
        raise table.error("a crawler's export counts each link once, so it must be read whole")
    links = pl.DataFrame({str(end): table.columns[end].cast(pl.String) for end in ends})
    is_link = kind.is_in(_HYPERLINKS) & ~follow.is_in(["false", "0"]).fill_null(False)
    links = links.with_row_index().filter(is_link & links[:, 0].ne_missing(links[:, 1]))
    links = links.unique(links.columns[1:], maintain_order=True, keep="first")
    if links.is_empty():
        raise table.error("the crawler's export has no followed hyperlink between two pages")
    policy = (
        f"each followed hyperlink between two pages once, {len(links):,} of {len(table):,} rows"
    )
    return replace(
        table,
        names=[table.names[end] for end in ends],
        columns=links.get_columns()[1:],
        notes=[*table.notes, f"a crawler's export: {policy}"],
        line_of=lambda row: table.line_of(links[row, 0]),
    )


def without_attribute_dicts(text: str) -> str:
    """networkx ends each line with a dict, as in ``a b {'weight': 2}``. Keep only the weight."""
    if not re.match(r"(?:#.*\n)*+.*[\s,;]\{(?:'.*)?\}$", text[:10_000], re.M):
        return text
    lines = pl.Series(text.split("\n"))
    weights = lines.str.extract(r"'weight': (?:np\.\w+\()?([^,)}]+)")
    if weights.null_count() == len(lines):
        return str(lines.str.replace(r".\{(?:'.*)?\}$", "").str.join("\n").item())
    bare = lines.str.replace(r"\{(?:'.*)?\}$", "")
    return str((bare + weights.fill_null("1")).zip_with(bare != lines, lines).str.join("\n").item())
