"""Our own format: a NumPy archive with no pickle. SciPy's sparse archives are read too.

Version 1 holds ``chainwalk_format``; the compressed rows as ``offsets``, ``targets`` and
``weights``; ``states`` as 64-bit integers or as UTF-8 JSON; and ``notes`` as UTF-8 JSON.
Every later release must go on reading it.
"""

import io
import json
import zipfile
import zlib
from typing import IO, Any

import numpy as np
import scipy

from chainwalk.core.arcs import Arcs
from chainwalk.core.chain import Chain, arcs_of
from chainwalk.core.errors import InputError
from chainwalk.core.numbering import Ends
from chainwalk.core.states import States
from chainwalk.io.labels import decode_labels, encode_labels
from chainwalk.io.parsed import Options, ParsedGraph
from chainwalk.io.records import require_vertices
from chainwalk.io.source import Source
from chainwalk.io.writable import Writable

VERSION = 1


def read(source: Source, options: Options) -> Chain | ParsedGraph:
    try:
        with np.load(io.BytesIO(source.data), allow_pickle=False) as archive:
            is_ours = "chainwalk_format" in archive
            chain = _load(source, archive) if is_ours else _load_from_scipy(source, archive)
    except InputError:
        raise
    except (
        ValueError,
        TypeError,
        KeyError,
        AttributeError,
        NotImplementedError,
        EOFError,
        MemoryError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise source.error(f"the archive is damaged or cut short ({error})") from None
    if options.directed is not False and options.weight is not None:
        return chain
    arcs = arcs_of(chain)
    ends = Ends(chain.states, arcs.sources(), arcs.targets)
    return ParsedGraph(ends, arcs.weights, directed=True, mirrors_merge=True)


def _load(source: Source, archive: Any) -> Chain:
    if (version := int(archive["chainwalk_format"])) != VERSION:
        raise source.error(
            f"the archive has format version {version}; upgrade chainwalk to read it"
        )
    offsets, targets, weights = (archive[name] for name in Arcs._fields)
    n, labels = len(offsets) - 1, archive["states"]
    # Kernels check no bounds, so everything that they rely on is checked here.
    matrix = scipy.sparse.csr_array(
        (weights, targets.view(np.int32), offsets.view(np.int32)), (n, n)
    )
    matrix.check_format(full_check=True)
    if not (
        matrix.has_canonical_format
        and 0 < weights.min(initial=1) <= weights.max(initial=1) < np.inf
    ):
        raise ValueError("its arcs are out of order, or a weight is not positive")
    if labels.dtype == np.uint8:
        states = decode_labels(source, labels.tobytes().decode(), n)
    elif labels.dtype == np.int64 and labels.shape == (n,) and np.diff(np.sort(labels)).all():
        states = States(labels)
    else:
        raise ValueError("its states are not distinct labels")
    return Chain(states, Arcs.from_sparse(matrix), map(str, json.loads(archive["notes"].tobytes())))


def _load_from_scipy(source: Source, archive: Any) -> Chain:
    if "format" not in archive:
        raise source.error("the archive was written neither by chainwalk nor by scipy.sparse")
    require_vertices(source, int(archive["shape"].max()))
    matrix: Any = scipy.sparse.load_npz(io.BytesIO(source.data))
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    chain = Chain.from_adjacency(matrix)
    return Chain(chain.states, arcs_of(chain), ["a SciPy sparse matrix, from row to column"])


def write(writable: Writable, stream: IO[bytes]) -> None:
    def as_bytes(text: str) -> Any:
        return np.frombuffer(text.encode(), np.uint8)

    chain = writable.chain
    states = np.asarray(chain.states)
    if not chain.states.are_integers:
        states = as_bytes(encode_labels(chain.states, relabel=writable.relabel))
    contents = io.BytesIO()  # A zip file is written out of order, which a pipe does not allow.
    arrays: dict[str, Any] = arcs_of(chain)._asdict() | {
        "states": states,
        "notes": as_bytes(json.dumps(chain.notes)),
    }
    np.savez(contents, chainwalk_format=VERSION, **arrays)
    stream.write(contents.getbuffer())
