"""Matrix Market, through scipy. States are numbered from 1, as the file numbers them.

The format has no labels, so ours travel in a comment.
"""

import io
import re
from typing import IO, Any

import scipy

from chainwalk.core.numbering import Ends
from chainwalk.core.wording import quoted
from chainwalk.io.labels import decode_labels, encode_labels
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.records import numbered_vertices
from chainwalk.io.source import Source
from chainwalk.io.writable import Writable

_HEADER = re.compile(r"\s*%+\s*MatrixMarket(.*)\n((?:[ \t]*(?:%.*)?\n)*+)(.*)", re.I)
_LABELS = "chainwalk states: "


def read(source: Source, options: Options) -> ParsedGraph:
    header = _HEADER.match(source.text)
    if header is None:
        raise source.error("there is no %%MatrixMarket line with a size below it")
    banner, comments, sizes = header[1].lower().split(), header[2], header[3].split()
    start = header.end()
    # Network Repository puts the size line in a comment.
    hidden = re.search(r"^%\s*(\d+) (\d+) (\d+)\s*\Z", comments, re.M)
    if hidden and "coordinate" in banner and (len(sizes) != 3 or sizes[0] != sizes[1]):
        sizes, start = list(hidden.groups()), header.start(3)
    if len(sizes) < 2 or not all(size.isdecimal() and len(size) < 19 for size in sizes):
        raise source.error("the line with the matrix's size is missing")
    n, columns, *entries = map(int, sizes)
    if n != columns:
        raise source.error(f"the matrix is {n:,} × {columns:,}, and a chain's must be square")
    if "complex" in banner:
        raise source.error("the matrix is complex, and weights must be real")
    states = numbered_vertices(source, n)
    if (entries or [n * (n - 1) // 2])[0] > len(source.text):
        raise source.error("the header announces more entries than the file holds; it is cut short")
    # Blank comments in place of the header's own keep scipy's line numbers true.
    padding = "%\n" * max(0, source.text.count("\n", 0, start) - 1)
    kind = " ".join(banner).replace("integer", "real")
    tidied = f"%%MatrixMarket {kind}\n{padding}{' '.join(sizes)}\n"
    body = source.text[start:].removeprefix("\n")
    # scipy stops at the first character that is no part of a number, without a word.
    if "pattern" not in banner and any(mark in body for mark in ",dD/"):
        body = re.sub(r"(?<=[\d.])[dD](?=[-+]?\d)", "e", body)
        if odd := re.search(r"^[^%\n]*\d[,/]\d.*", body, re.M):
            raise source.error(f"{quoted(odd[0])} has a number that Matrix Market does not allow")
    try:
        matrix: Any = scipy.io.mmread(io.BytesIO((tidied + body + "\n").encode()), spmatrix=False)
    except (ValueError, OverflowError) as error:
        raise source.error(f"not valid Matrix Market: {error}") from None
    if found := re.search(f"^%{_LABELS}(.*)", comments, re.M):
        states = decode_labels(source, found[1], n)
    matrix = scipy.sparse.coo_array(matrix)
    notes = ["symmetric, with both triangles filled in"] * ("symmetric" in banner)
    weights = None if "pattern" in banner else matrix.data.astype(float)
    return ParsedGraph(
        Ends(states, matrix.row, matrix.col), weights, True, notes, mirrors_merge=True
    )


def write(writable: Writable, stream: IO[bytes]) -> None:
    chain = writable.chain
    comment = ""
    if chain.states != range(1, chain.n_states + 1):
        comment = _LABELS + encode_labels(chain.states, relabel=writable.relabel)
    contents = io.BytesIO()  # scipy seeks, which a compressing stream cannot.
    scipy.io.mmwrite(contents, chain.weights, comment, field="real", symmetry="general")
    stream.write(contents.getbuffer())
