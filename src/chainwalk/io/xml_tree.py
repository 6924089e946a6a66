"""XML, for GraphML and GEXF: elements by number, and their attributes a column at a time."""

import re
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np
import polars as pl

from chainwalk.core.arrays import Flags
from chainwalk.core.errors import InputError
from chainwalk.io import xml_scan
from chainwalk.io.parsed import ParsedGraph
from chainwalk.io.records import MOST_NESTING
from chainwalk.io.source import Source
from chainwalk.io.xml_scan import Bytes, Places

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ESCAPES |= {"\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
UNWRITABLE = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_PLAIN_UTF8 = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:<\?xml(?![^>]*encoding\s*=\s*.(?!utf-8))[^>]*>)?"
    rb"(?:\s|<!--.*?-->)*+<[a-z]\w",
    re.I | re.S,
)
_PIECE = 2**16


class Tree:
    """Elements are numbered in document order, so the root is 0."""

    def __init__(self, source: Source, data: bytes, root_name: str) -> None:
        self._data, self._text = data, _as_bytes(data)
        starts, parents = np.empty((2, np.count_nonzero(self._text == ord("<"))), np.int64)
        if (count := xml_scan.scan(self._text, starts, parents, MOST_NESTING)) < 0:
            raise _too_deep(source)
        self._starts, self.parents = starts[:count], parents[:count]
        root = re.compile(rf"([^\s>]*:)?{root_name}[\s/>]".encode(), re.I)
        if not count or not (found := root.match(data, starts[0])):
            raise source.error(f"the root element is not <{root_name}>")
        self._prefix = found[1] or b""

    def named(self, name: str, within: Places | None = None) -> Places:
        """The elements of the root's namespace with this name; or those with a parent `within`."""
        return self._matching(self._prefix + name.encode(), within)

    def named_anywhere(self, name: str) -> Places:
        """The elements with this name in any namespace."""
        prefixes = re.findall(rb"xmlns:([^\s=]+)", self._data)[:100]
        tags = {name.encode(), *(prefix + b":" + name.encode() for prefix in prefixes)}
        return np.sort(np.concatenate([self._matching(tag, None) for tag in tags]))

    def attribute(self, elements: Places, name: str) -> pl.Series:
        """Null where an element has none."""
        found, copy = np.empty(len(elements), bool), np.empty(len(self._text) + 1, np.uint8)
        wanted = self._starts[elements], _as_bytes(name.encode())
        size = xml_scan.copy_attributes(self._text, *wanted, found, copy)
        if not found.any():
            return pl.Series("", [], pl.String).extend_constant(None, len(elements))
        return _split(copy[:size]).scatter(np.flatnonzero(~found), None)

    def text(self, elements: Places) -> pl.Series:
        copy = np.empty(5 * len(self._text), np.uint8)
        return _split(copy[: xml_scan.copy_texts(self._text, self._starts[elements], copy)])

    def spread(
        self, owners: Places, of: Places, values: pl.Series, default: str | None
    ) -> pl.Series:
        """For each of the elements `owners`, the value whose element in `of` it is."""
        place = np.full(len(self.parents), len(values))
        place[of] = np.arange(len(values))
        return values.extend_constant(default, 1).gather(place[owners])

    def nearest_above(self, elements: Places, among: Places) -> Places:
        """Each element's nearest ancestor among these, or else the root."""
        is_end = np.zeros(len(self.parents), bool)
        is_end[among] = is_end[0] = True
        while not is_end[elements].all():
            elements = np.where(is_end[elements], elements, self.parents[elements].clip(0))
        return elements

    def _matching(self, tag: bytes, within: Places | None) -> Places:
        elements = np.arange(len(self._starts))
        if within is not None:
            is_parent = np.zeros(len(self.parents) + 1, bool)
            is_parent[within] = True
            elements = np.flatnonzero(is_parent[self.parents])
        is_named = np.empty(len(elements), bool)
        xml_scan.mark_named(self._text, self._starts[elements], _as_bytes(tag), is_named)
        return elements[is_named]


def read_tree(
    source: Source, root_name: str, interpret: Callable[[Tree], ParsedGraph]
) -> ParsedGraph:
    """What `interpret` makes of the tree, while expat checks that the XML is well formed.

    expat loads no external entity, and stops internal ones from multiplying the text.
    """
    data = source.data.lstrip()
    try:
        if not _PLAIN_UTF8.match(data):  # Another encoding, or declarations to apply.
            data = ElementTree.tostring(ElementTree.fromstring(data), "utf-8")
        data = data.replace(b"\r\n", b"\n") if b"\r" in data else data
        tree = Tree(source, data, root_name)
        with ThreadPoolExecutor(1) as pool:
            graph = pool.submit(interpret, tree)
            checker = expat.ParserCreate()
            for first in range(0, len(data), _PIECE):
                checker.Parse(data[first : first + _PIECE])
                time.sleep(0)  # expat holds the GIL, which the other thread needs between kernels.
            checker.Parse(b"", True)
    except RecursionError:
        raise _too_deep(source) from None
    except (ElementTree.ParseError, expat.ExpatError, LookupError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise source.error(f"the XML is malformed or cut short ({error})") from None
    return graph.result()


def directions(stated: pl.Series, directed: bool | Flags, undirected: list[str]) -> bool | Flags:
    """Each edge's direction, from its own attribute where it has one."""
    if stated.null_count() == len(stated):
        return directed
    words = stated.fill_null("").str.to_lowercase()
    return np.where((words == "").to_numpy(), directed, ~words.is_in(undirected).to_numpy())


def escaped(text: pl.Series) -> pl.Series:
    return text.str.replace_many(_ESCAPES)


def _as_bytes(data: bytes) -> Bytes:
    return np.frombuffer(data, np.uint8)


def _split(joined: Bytes) -> pl.Series:
    text = re.sub(r"&(#?\w+);", _referenced, joined.tobytes().decode(errors="replace"))
    pieces: pl.Series = pl.Series("", [text]).str.split("\0")[0]
    return pieces[:-1]


def _referenced(reference: re.Match[str]) -> str:
    name = reference[1]
    return _ENTITIES.get(name) or chr(int(name[2:], 16) if name[1] == "x" else int(name[1:]))


def _too_deep(source: Source) -> InputError:
    return source.error(f"elements are nested more than {MOST_NESTING} deep")
