"""XML, for GraphML and GEXF."""

import gc
from collections.abc import Callable
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import polars as pl

from chainwalk.core.arrays import Flags
from chainwalk.io.parsed import ParsedGraph
from chainwalk.io.records import MOST_NESTING
from chainwalk.io.source import Source

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ESCAPES |= {"\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
UNWRITABLE = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_PIECE = 2**20


def read_tree(
    source: Source, root_name: str, interpret: Callable[[Element, str], ParsedGraph]
) -> ParsedGraph:
    """What `interpret` makes of the root, and of the namespace that prefixes its tags.

    expat loads no external entity, and stops internal ones from multiplying the text.
    """
    was_collecting = gc.isenabled()
    gc.disable()  # The tree has no cycles, and looking for them would double the time.
    try:
        root = _parse(source)
        if not root.tag.lower().endswith(root_name):
            raise source.error(f"the root element is not <{root_name}>")
        return interpret(root, root.tag[: -len(root_name)])
    finally:
        root = Element("")  # Frees the tree before the collector can see it.
        if was_collecting:
            gc.enable()


def _parse(source: Source) -> Element:
    builder = ElementTree.TreeBuilder()
    holder = builder.start("holder", {})
    parser, data = ElementTree.XMLParser(target=builder), source.data.lstrip()
    try:
        for first in range(0, len(data), _PIECE):
            parser.feed(data[first : first + _PIECE])
            if _is_too_deep(holder):
                break
        else:
            parser.close()
            return holder[0]
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise source.error(f"the XML is malformed or cut short ({error})") from None
    raise source.error(f"elements are nested more than {MOST_NESTING} deep")


def _is_too_deep(element: Element) -> bool:
    """Follow the last children, which lead to where the parser is."""
    for _ in range(MOST_NESTING + 1):
        if len(element) == 0:
            return False
        element = element[-1]
    return True


def directions(
    stated: list[str | None], directed: bool, undirected: tuple[str, ...]
) -> bool | Flags:
    """Each edge's direction, from its own attribute where it has one."""
    if not any(stated):
        return directed
    return np.array([word.lower() not in undirected if word else directed for word in stated])


def escaped(text: pl.Series) -> pl.Series:
    return text.str.replace_many(_ESCAPES)
