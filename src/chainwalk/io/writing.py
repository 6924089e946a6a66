"""Write a chain to a file."""

import os
from typing import IO

from chainwalk.core.chain import Chain
from chainwalk.core.convert import ChainLike, as_chain
from chainwalk.core.errors import InputError
from chainwalk.io.atomic import replacing
from chainwalk.io.registry import FORMATS, format_of_suffix, module_of
from chainwalk.io.source import suffix_of
from chainwalk.io.writable import Writable


def write(
    chain: ChainLike,
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    relabel: bool = False,
) -> None:
    """Write a chain so that `read` gives it back. The file appears whole or not at all.

    The format follows the name: .csv, .tsv, .txt, .parquet, .mtx, .graphml, .gexf, .dot or
    .npz, with .gz, .bz2, .xz or .zst after it to compress. Only .npz keeps the chain's notes.

    Parameters
    ----------
    relabel
        A label that the format cannot hold, such as a tuple in a CSV file, is an error. If this
        is true, it is written as the nearest text instead.

    Examples
    --------
    >>> import chainwalk as cw
    >>> path = getfixture("tmp_path") / "weather.graphml.gz"
    >>> write(cw.models.weather(), path)
    >>> cw.read(path) == cw.models.weather()
    True
    """
    name, chain = writable_format(path, format), as_chain(chain)
    with replacing(path) as stream:
        write_to(stream, chain, name, suffix_of(os.fspath(path)), relabel)


def writable_format(path: str | os.PathLike[str], format: str | None = None) -> str:
    suffix = suffix_of(os.fspath(path))
    name = format or format_of_suffix(suffix)
    if name not in FORMATS or not FORMATS[name].is_writable:
        choices = ", ".join(name for name, entry in FORMATS.items() if entry.is_writable)
        raise InputError(
            f"cannot write {format or suffix or 'a file with no suffix'}; "
            f"use a suffix such as .csv, or pass format= with one of {choices}"
        )
    return name


def write_to(
    stream: IO[bytes], chain: Chain, format: str, suffix: str = "", relabel: bool = False
) -> None:
    module_of(format).write(Writable(chain, suffix, relabel), stream)
