"""Pages archived in WARC files. The scope is every site of which they hold an HTML page."""

import gzip
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from xopen import xopen

from chainwalk.core.errors import InputError
from chainwalk.core.extras import import_extra
from chainwalk.core.wording import printable
from chainwalk.crawl.pages import MOST_BYTES, Page, Status, page_of_response, read_at_most
from chainwalk.crawl.sources import Pages
from chainwalk.crawl.urls import resolve, site_of

warcio = import_extra("warcio", "crawl")

_PIECE = 2**16


class Archive(Pages):
    """Of several captures of an address, the last that holds a page counts."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.name = ", ".join(map(str, paths))
        self._pages: dict[str, Page] = {}
        self._revisits: dict[str, list[str]] = {}
        _read(paths, self._take)
        if self._revisits:  # Their links are those of another record's body, at their own address.
            _read(paths, self._take_revisits)
        self.listed = [url for url, page in self._pages.items() if page.status == Status.OK]
        if not self.listed:
            raise InputError(f"{self.name}: the archive holds no HTML page")
        self.start, self._sites = self.listed[0], set(map(site_of, self.listed))

    def holds(self, url: str) -> bool:
        return site_of(url) in self._sites

    def fetch(self, url: str) -> Page:
        return self._pages.get(url, Page(Status.NOT_FETCHED, "not in the archive"))

    def _take(self, url: str, response: "_Response") -> None:
        page = page_of_response(url, response.code, response.headers, response.body)
        if response.is_revisit and (page.status == Status.OK or len(response.headers) <= 1):
            if url not in self._pages and response.payload:
                self._revisits.setdefault(response.payload, []).append(url)
        elif page.status == Status.OK or self.fetch(url).status != Status.OK:
            self._pages[url] = page

    def _take_revisits(self, url: str, response: "_Response") -> None:
        if not response.is_revisit and response.payload in self._revisits:
            body = [read_at_most(response.body, MOST_BYTES + 1)]
            for copy in set(self._revisits.pop(response.payload)) - self._pages.keys():
                self._pages[copy] = page_of_response(copy, response.code, response.headers, body)


class _Response(NamedTuple):
    code: int
    headers: list[tuple[str, str]]
    body: Iterator[bytes]
    payload: str
    is_revisit: bool


def _read(paths: Sequence[Path], take: Callable[[str, _Response], None]) -> None:
    for path in paths:
        try:
            for record in _records(path):
                header, http = record.rec_headers.get_header, record.http_headers
                url = resolve(header("WARC-Target-URI", "").strip("<>"), "")
                code = http.get_statuscode() if http else "200"
                if (
                    url
                    and record.rec_type in ("response", "revisit", "resource")
                    and code.isdecimal()
                ):
                    headers = (
                        http.headers if http else [("content-type", record.content_type or "")]
                    )
                    body = iter(partial(record.content_stream().read, _PIECE), b"")
                    identity = header("WARC-Payload-Digest", ""), record.rec_type == "revisit"
                    take(url, _Response(int(code), headers, body, *identity))
        except (AttributeError, EOFError):  # How warcio fails on a header that lacks a field.
            raise InputError(f"{path}: the archive is cut short within a header") from None
        except (InputError, OSError, warcio.exceptions.ArchiveLoadFailed) as error:
            fault = getattr(error, "strerror", None) or printable(str(error).strip()[:120])
            raise InputError(f"{path}: {fault}") from None


class _Whole:
    """warcio takes the error of a truncated gzip stream for the end of the archive."""

    def __init__(self, stream: Any) -> None:
        self._stream, self.tell, self.ending = stream, stream.tell, b""

    def read(self, size: int = -1) -> bytes:
        try:
            piece: bytes = self._stream.read(size)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"the archive is damaged or cut short ({error})") from None
        self.ending = (self.ending + piece[-4:])[-4:]
        return piece


def _records(path: Path) -> Iterator[Any]:
    with xopen(path, "rb", threads=0) as stream:
        whole = _Whole(stream)
        for record in warcio.ArchiveIterator(whole):
            yield record
            while record.raw_stream.read(_PIECE):
                pass
            if getattr(record.raw_stream, "limit", 0):
                raise InputError("the archive is cut short within a record")
        if whole.ending and not whole.ending.endswith((b"\r\n\r\n", b"\n\n")):
            raise InputError("the archive is cut short, since its last record has no end")
