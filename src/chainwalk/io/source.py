"""A file's name and contents, decompressed."""

import io
import lzma
import os
import re
import signal
import sys
import zipfile
import zlib
from functools import cached_property
from pathlib import PurePath
from typing import IO, Any

from bs4 import UnicodeDammit
from xopen import xopen

from chainwalk.core.errors import InputError
from chainwalk.core.memory import available_memory
from chainwalk.core.paths import user_path
from chainwalk.core.wording import listed, without_credentials

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Location = str | os.PathLike[str] | IO[Any]

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
# Graph files shrink 3 to 50 times. Far more than that, at a size that matters, is a bomb.
MOST_EXPANSION = 200
_PIECE = 2**28
_OPENING = 2**16
_LINE_FEEDS, _NOT_ASCII = bytes.maketrans(b"\r", b"\n"), bytes([0, *range(128, 256)])
_DAMAGE = lzma.LZMAError, zlib.error, zipfile.BadZipFile, zstd.ZstdError
_BESIDE_THE_POINT = re.compile(r"/$|^__MACOSX/|(^|/)(\.|readme|licen[sc]e)[^/]*$", re.I)


class NoRowsError(InputError):
    """A table has no data, which in one of a set of files is no fault."""


class Source:
    """The contents of a path, an open file, or standard input (``"-"``)."""

    def __init__(self, location: Location) -> None:
        self.name, stored = _load(location)
        self.suffix = suffix_of(self.name)
        self._stored_size = len(stored)
        try:
            self.data = self._decompress(stored)
            if self.data.startswith(b"PK\x03\x04"):
                self._open_zip()
        except (OSError, EOFError, RuntimeError, UnicodeError, *_DAMAGE) as error:
            raise self.error(f"the compressed data is damaged or cut short ({error})") from None
        if not self.data:
            raise NoRowsError(self.place() + "the file is empty")
        # Enough to recognise a format by its ASCII keywords, whatever the encoding.
        self.opening = self.data[:_OPENING].translate(_LINE_FEEDS, _NOT_ASCII).decode()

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

    def _decompress(self, stored: bytes) -> bytes:
        pieces, size = [], 0
        with xopen(io.BytesIO(stored), "rb", threads=0) as stream:
            while piece := stream.read(max(_PIECE, len(stored)) + 1):
                pieces.append(piece)
                size += len(piece)
                self._require_within_limit(size)
        return b"".join(pieces)

    def _open_zip(self) -> None:
        """Take the one file out of a zip, unless the zip is itself a workbook or an .npz."""
        with zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            self._require_within_limit(sum(entry.file_size for entry in archive.infolist()))
            names = [name for name in archive.namelist() if not _BESIDE_THE_POINT.search(name)]
            if "[Content_Types].xml" in names or all(name.endswith(".npy") for name in names):
                return
            if len(names) > 1:
                raise self.error(f"the zip holds several files ({listed(names)}); unpack it")
            self.suffix, self.data = suffix_of(names[0]), self._decompress(archive.read(names[0]))
        if self.data.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(self.data)) as inner:
                self._require_within_limit(sum(entry.file_size for entry in inner.infolist()))

    def _require_within_limit(self, size: int) -> None:
        if size <= max(self._stored_size, _PIECE):
            return
        if size > (limit := min(available_memory() // 4, MOST_EXPANSION * self._stored_size)):
            raise self.error(
                f"the file expands to over {max(limit, _PIECE) / 1e9:.1f} GB, past the limit of "
                f"{MOST_EXPANSION} times its size or a quarter of the available memory; "
                "if it is sound, decompress it first"
            )


def suffix_of(name: str) -> str:
    """The suffix that tells a file's format, in lower case: '.csv' for 'links.CSV.gz'."""
    path = PurePath(name.lower())
    return (path.with_suffix("") if path.suffix in COMPRESSED_SUFFIXES else path).suffix


def _load(location: Location) -> tuple[str, bytes]:
    if not isinstance(location, str | os.PathLike):
        if not hasattr(location, "read"):
            raise InputError(f"expected a path or an open file, not {type(location).__name__}")
        contents = location.read()
        name = str(getattr(location, "name", "the file"))
        return name, contents.encode() if isinstance(contents, str) else contents
    if location == "-":
        if sys.platform != "win32":  # Importing polars stops Ctrl-C from ending a wait for input.
            signal.siginterrupt(signal.SIGINT, True)
        return "standard input", sys.stdin.buffer.read()
    if re.match(r"\s*[a-zA-Z]{2,}://", str(location)):
        raise InputError(
            f"{without_credentials(str(location))} is an address; download a graph file first, "
            "or for a site's links call crawl"
        )
    path = user_path(location)
    try:
        if (size := path.stat().st_size) > _PIECE and size > available_memory() // 2:
            raise InputError(f"{location}: {size / 1e9:,.1f} GB is over half the available memory")
        return os.fspath(location), path.read_bytes()
    except OSError as error:
        raise InputError(f"{location}: {(error.strerror or 'unreadable').lower()}") from None
