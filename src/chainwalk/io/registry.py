"""The formats, and how a file's contents or name tell which it is in.

To add a format, write a module under `formats` with ``read(source, options)`` and perhaps
``write(writable, stream)``, and list it here.
"""

import re
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from chainwalk.io.source import Source


class Format(NamedTuple):
    """`opening` is a pattern that the start of a file matches."""

    module: str
    suffixes: str = ""
    opening: str | None = None
    is_writable: bool = False


_COMMENTS = r"(?:\s|//.*|#.*|/\*(?s:.*?)\*/)*+"
_XML_PROLOGUE = r"(?:\s|<\?.*?\?>|<!--(?s:.*?)-->|<!DOCTYPE[^>]*>)*+<(?:\w+:)?"
_GML_PAIRS = r'(?:\s|#.*|(?!graph\b)\w+[ \t]+(?:"[^"]*"|[-\d.]+))*+'

FORMATS = {
    "npz": Format("npz", ".npz", r"PK\x03\x04(?s:.{0,40})\.npy", is_writable=True),
    "xlsx": Format("spreadsheet", ".xlsx .xlsm", r"PK\x03\x04"),
    "parquet": Format("parquet", ".parquet .pq", r"PAR1\x15", is_writable=True),
    "mtx": Format("matrix_market", ".mtx", r"(?i)\s*%+\s*MatrixMarket", is_writable=True),
    "graphml": Format("graphml", ".graphml .graphmlz", _XML_PROLOGUE + "graphml", is_writable=True),
    "gexf": Format("gexf", ".gexf", _XML_PROLOGUE + "gexf", is_writable=True),
    "json": Format("node_link", ".json", r'\s*\{\s*"'),
    "gml": Format("gml", ".gml", _GML_PAIRS + r"graph\s*\["),
    "dot": Format(
        "dot",
        ".dot .gv",
        rf'(?i){_COMMENTS}(?:strict\s+)?(?:di)?graph\b\s*(?:"[^"]*"|[^\s{{]+)?\s*\{{',
        is_writable=True,
    ),
    "pajek": Format("pajek", ".paj", r"(?im)(?s:.*?)^[ \t]*\*vertices[ \t]+\d"),
    "dimacs": Format("dimacs", "", r"(?:\s|c\b.*)*+p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d+"),
    "adjlist": Format("adjacency_list", ".adjlist"),
    "edgelist": Format("delimited", ".csv .tsv .txt .edges .edgelist", is_writable=True),
    "matrix": Format("delimited"),
    "adjacency": Format("delimited"),
}


def format_of_suffix(suffix: str) -> str | None:
    return next((name for name, entry in FORMATS.items() if suffix in entry.suffixes.split()), None)


def recognize(source: Source) -> str:
    """The contents decide, then the name. Anything else is a table."""
    for name, entry in FORMATS.items():
        if entry.opening is not None and re.match(entry.opening, source.opening):
            return name
    if source.suffix != ".mtx" and (by_name := format_of_suffix(source.suffix)):
        return by_name
    if re.match(r"\s*<(\?xml|!DOCTYPE|html)", source.opening, re.I):
        raise source.error("this is a web page or XML, and neither GraphML nor GEXF")
    return "edgelist"


def module_of(name: str) -> ModuleType:
    return import_module(f"chainwalk.io.formats.{FORMATS[name].module}")
