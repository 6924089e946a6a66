"""The limits on a DOT file, checked before Graphviz builds it.

``{a b c} -> {d e f}`` is nine edges, so a small file can ask for billions. And where braces are
nested too deeply, Graphviz returns the part that it has read so far.
"""

import re

from chainwalk.core.memory import require_memory
from chainwalk.io.records import MOST_NESTING
from chainwalk.io.source import Source

QUOTED = r'"(?:[^"\\]|\\.)*+"?'
COMMENT = r"(?://|#)[^\n]*|/\*.*?(?:\*/|\Z)"
_NAME = rf"{QUOTED}|[\w.]++"
_TOKEN = re.compile(
    rf'{COMMENT}|\[(?:{QUOTED}|[^]"])*+]?|:\s*+(?:{_NAME})'  # Attributes and ports are passed over.
    rf"|(?P<open>(?:subgraph\s*+(?P<title>{_NAME})?\s*+)?\{{)|(?P<close>}})"
    rf"|(?P<edge>-[>-])|(?P<comma>,)|(?P<name>{_NAME})",
    re.S | re.I,
)
_BYTES_PER_EDGE = 1_000


def require_within_limits(source: Source) -> None:
    sizes: dict[str | None, int] = {}  # A subgraph may be opened again, by its title.
    enclosing: list[tuple[str | None, int, int]] = []
    edges = members = tails = heads = 0
    previous = None
    for token in _TOKEN.finditer(source.text):
        kind = token.lastgroup
        if kind in ("name", "open") and previous not in ("edge", "comma"):
            tails = heads = 0
        if kind == "edge":
            tails, heads = heads, 0
        elif kind == "name":
            edges, members, heads = edges + tails, members + 1, heads + 1
        elif kind == "open":
            enclosing.append((token["title"], members, tails))
            members = sizes.get(token["title"], 0) if token["title"] else 0
            if len(enclosing) > MOST_NESTING:
                raise source.error(f"subgraphs are nested more than {MOST_NESTING} deep")
        elif kind == "close" and enclosing:
            title, outside, tails = enclosing.pop()
            heads = sizes[title] = members
            edges, members = edges + tails * heads, outside + members
        previous = kind or previous
    purpose = f"{source.place()}its {edges:,} edges"
    require_memory(edges * _BYTES_PER_EDGE, purpose, "save the graph as an edge list")
