"""Pages archived in WARC files. The scope is every site of which they hold an HTML page."""

import gzip
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from xopen import xopen

from chainwalk.core.errors import InputError
from chainwalk.core.extras import import_extra
from chainwalk.core.wording import printable
from chainwalk.crawl.pages import Page, Status, page_of_response
from chainwalk.crawl.sources import Pages
from chainwalk.crawl.urls import resolve, site_of

warcio = import_extra("warcio", "crawl")

_PIECE = 2**16


class Archive(Pages):
    """Of several captures of an address, the last that holds a page counts."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.name = ", ".join(map(str, paths))
        self._pages: dict[str, Page] = {}
        self._by_payload: dict[str, Page] = {}
        for path in paths:
            try:
                for record in _records(path):
                    self._take(record)
            except (InputError, OSError, warcio.exceptions.ArchiveLoadFailed) as error:
                fault = getattr(error, "strerror", None) or printable(str(error).strip()[:120])
                raise InputError(f"{path}: {fault}") from None
        self.listed = [url for url, page in self._pages.items() if page.status == Status.OK]
        if not self.listed:
            raise InputError(f"{self.name}: the archive holds no HTML page")
        self.start, self._sites = self.listed[0], set(map(site_of, self.listed))

    def holds(self, url: str) -> bool:
        return site_of(url) in self._sites

    def fetch(self, url: str) -> Page:
        return self._pages.get(url, Page(Status.NOT_FETCHED, "not in the archive"))

    def _take(self, record: Any) -> None:
        url = resolve((record.rec_headers.get_header("WARC-Target-URI") or "").strip("<>"), "")
        if url is None or record.rec_type not in ("response", "revisit", "resource"):
            return
        code, headers = "200", [("content-type", record.content_type or "")]
        if record.http_headers is not None:
            code, headers = record.http_headers.get_statuscode(), record.http_headers.headers
        if not code.isdecimal():
            return
        body = iter(partial(record.content_stream().read, _PIECE), b"")
        page = page_of_response(url, int(code), headers, body)
        payload = record.rec_headers.get_header("WARC-Payload-Digest")
        if record.rec_type != "revisit":
            self._by_payload[payload] = page
        elif url in self._pages:
            return
        elif page.status == Status.OK or record.http_headers is None:  # The body is elsewhere.
            if not payload or payload not in self._by_payload:
                return
            page = self._by_payload[payload]
        if page.status == Status.OK or self.fetch(url).status != Status.OK:
            self._pages[url] = page


class _Whole:
    """warcio takes the error of a truncated gzip stream for the end of the archive."""

    def __init__(self, stream: Any) -> None:
        self._stream, self.tell = stream, stream.tell

    def read(self, size: int = -1) -> bytes:
        try:
            return bytes(self._stream.read(size))
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"the archive is damaged or cut short ({error})") from None


def _records(path: Path) -> Iterator[Any]:
    with xopen(path, "rb", threads=0) as stream:
        for record in warcio.ArchiveIterator(_Whole(stream)):
            yield record
            while record.raw_stream.read(_PIECE):
                pass
            if getattr(record.raw_stream, "limit", 0):
                raise InputError("the archive is cut short within a record")
