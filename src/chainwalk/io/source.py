"""A file's name and contents, decompressed."""

import io
import lzma
import os
import sys
import zlib
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, Any

from bs4 import UnicodeDammit
from xopen import xopen

from chainwalk.core.checks import available_memory
from chainwalk.core.errors import InputError

Location = str | os.PathLike[str] | IO[Any]

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
# Graph files shrink 3 to 50 times. Far more than that, at a size that matters, is a bomb.
MOST_EXPANSION = 200
_PIECE = 2**28


class Source:
    """The contents of a path, an open file, or standard input (``"-"``)."""

    def __init__(self, location: Location) -> None:
        self.name, stored = _load(location)
        path = PurePath(self.name.lower())
        self.suffix = (path.with_suffix("") if path.suffix in COMPRESSED_SUFFIXES else path).suffix
        try:
            with xopen(io.BytesIO(stored), "rb", threads=0) as stream:
                self.data = self._read_within_limits(stream, len(stored))
        except (OSError, EOFError, RuntimeError, lzma.LZMAError, zlib.error) as error:
            raise self.error(f"the compressed data is damaged or cut short ({error})") from None
        if not self.data:
            raise self.error("the file is empty")

    @cached_property
    def text(self) -> str:
        """The contents as text, with every line ending as a line feed."""
        text = UnicodeDammit(self.data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
        if text is None or "\0" in text:
            raise self.error("this is not text, nor a binary format that chainwalk reads")
        self.data = b""  # Halves the memory that a large file holds.
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def place(self, line: int | None = None) -> str:
        """The start of a message about this file."""
        return f"{self.name}: " if line is None else f"{self.name}, line {line}: "

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(self.place(line) + message)

    def _read_within_limits(self, stream: IO[bytes], stored_size: int) -> bytes:
        limit = max(stored_size, min(available_memory() // 4, MOST_EXPANSION * stored_size), _PIECE)
        pieces, size = [], 0
        while piece := stream.read(max(_PIECE, stored_size) + 1):
            pieces.append(piece)
            size += len(piece)
            if size > limit:
                raise self.error(
                    f"the file expands to over {limit / 1e9:.1f} GB, past the limit of "
                    f"{MOST_EXPANSION} times its size or a quarter of the available memory; "
                    "if it is sound, decompress it first"
                )
        return b"".join(pieces)


def _load(location: Location) -> tuple[str, bytes]:
    if not isinstance(location, str | os.PathLike):
        if not hasattr(location, "read"):
            raise InputError(f"expected a path or an open file, not {type(location).__name__}")
        contents = location.read()
        name = str(getattr(location, "name", "the file"))
        return name, contents.encode() if isinstance(contents, str) else contents
    if location == "-":
        return "standard input", sys.stdin.buffer.read()
    path = Path(location).expanduser()
    try:
        if (size := path.stat().st_size) > available_memory() // 2:
            raise InputError(f"{location}: {size / 1e9:,.1f} GB is over half the available memory")
        return os.fspath(location), path.read_bytes()
    except OSError as error:
        raise InputError(f"{location}: {(error.strerror or 'unreadable').lower()}") from None
