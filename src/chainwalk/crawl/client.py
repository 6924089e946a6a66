"""One polite HTTP request at a time for each thread: paced, limited, and retried with backoff."""

import threading
import time
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.parse import unquote_to_bytes

from chainwalk.core.errors import BudgetError, InputError
from chainwalk.core.extras import import_extra
from chainwalk.crawl.network import ForbiddenAddress, GuardedNetwork, httpcore2
from chainwalk.crawl.pages import ROBOT_NAME
from chainwalk.crawl.urls import ada_url, origin_of, path_of, site_of

httpx2 = import_extra("httpx2", "crawl")

Result = TypeVar("Result")
Reader = Callable[[int, list[tuple[str, str]], Iterator[bytes]], Result]

DEFAULT_DELAY = 0.5
LONGEST_WAIT = 120.0
_ATTEMPTS = 3
_FIRST_BACKOFF = 0.5
_WORTH_RETRYING = (408, 429, 500, 502, 503, 504)
_REFUSALS = (429, 502, 503, 504)
_ENCODINGS = {"", "identity", "gzip", "deflate"}
# So many pages in a row that the server turned away end a crawl.
_MOST_REFUSALS = 5


class Unreachable(Exception):
    """No usable response came."""


class Interruption(BudgetError):
    """The server, and not the user's budget, ended the crawl, so its progress is kept."""


class Client:
    """`start` may hold credentials. They go only to its own site, and never from https to http."""

    def __init__(self, start: str, delay: float | None, timeout: float) -> None:
        address = ada_url.URL(start)
        try:
            self._network = GuardedNetwork(address.hostname)
        except (OSError, UnicodeError):
            raise InputError(f"cannot find the host {address.hostname}") from None
        self.delay = (0 if self._network.is_loopback else DEFAULT_DELAY) if delay is None else delay
        self._timeout, self._origin = timeout, address.origin
        secret = unquote_to_bytes(f"{address.username}:{address.password}")
        self._authorization = None if secret == b":" else f"Basic {b64encode(secret).decode()}"
        self._pool = httpcore2.ConnectionPool(
            httpx2.create_ssl_context(), max_connections=None, network_backend=self._network
        )
        self._agent = f"{ROBOT_NAME}/{version('chainwalk')} (link analysis crawler)"
        self._turn, self._closed = threading.Lock(), threading.Event()
        self._last_request = self._resume_at = -float("inf")
        self._refusals = 0

    def get(self, url: str, read: Reader[Result]) -> Result:
        """What `read` makes of the status, the headers and the decompressed body."""
        for attempt in range(_ATTEMPTS):
            is_last, backoff = attempt == _ATTEMPTS - 1, _FIRST_BACKOFF * 2**attempt
            self._wait_for_turn()
            try:
                with self._pool.stream("GET", _target(url), headers=self._headers(url)) as raw:
                    response = _decoding(raw)
                    wait = _seconds_asked(response.headers.get("retry-after", ""))
                    if raw.status in _WORTH_RETRYING:
                        self._pause(max(wait, backoff * (raw.status in _REFUSALS)))
                    if is_last or raw.status not in _WORTH_RETRYING or wait > LONGEST_WAIT:
                        self._refusals = self._refusals + 1 if raw.status in _REFUSALS else 0
                        return read(raw.status, response.headers.multi_items(), _body(response))
            except httpcore2.TimeoutException as error:
                self._refusals += isinstance(error, httpcore2.ConnectTimeout)
                raise Unreachable(f"no whole answer in {self._timeout:g} s") from None
            except (ForbiddenAddress, httpx2.DecodingError) as error:
                raise Unreachable(str(error)) from None
            except (
                httpcore2.NetworkError,
                httpcore2.ProtocolError,
                OSError,
                UnicodeError,
            ) as error:
                if is_last:
                    self._refusals += isinstance(error, httpcore2.ConnectError | OSError)
                    raise Unreachable(str(error)[:200] or "the connection failed") from None
            self._closed.wait(backoff)
        raise AssertionError("the last attempt returns or raises")

    def close(self) -> None:
        self._closed.set()
        self._pool.close()

    def _headers(self, url: str) -> dict[bytes | str, bytes | str]:
        headers: dict[bytes | str, bytes | str] = {
            "Host": origin_of(url).partition("//")[2],
            "User-Agent": self._agent,
            "Accept": "text/html, application/xhtml+xml, */*;q=0.1",
            "Accept-Encoding": "gzip, deflate",
        }
        is_as_safe = url.startswith("https:") or self._origin.startswith("http:")
        if self._authorization and is_as_safe and site_of(url) == site_of(self._origin):
            headers["Authorization"] = self._authorization
        return headers

    def _pause(self, seconds: float) -> None:
        self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    def _wait_for_turn(self) -> None:
        with self._turn:
            while not self._closed.is_set():
                wait = max(self._last_request + self.delay, self._resume_at) - time.monotonic()
                if wait <= 0:
                    break
                if (asked := self._resume_at - time.monotonic()) > LONGEST_WAIT:
                    raise Interruption(f"the server, which asked for a pause of {asked:,.0f} s")
                self._closed.wait(wait)
            if self._closed.is_set():
                raise Interruption("the site was closed")
            if self._refusals >= _MOST_REFUSALS:
                raise Interruption("the server, which turned away several requests in a row")
            self._last_request = time.monotonic()
        self._network.allow(self._timeout)


def _decoding(raw: httpcore2.Response) -> Any:
    headers = [
        (
            name,
            value.lower().replace(b"x-gzip", b"gzip")
            if name.lower() == b"content-encoding"
            else value,
        )
        for name, value in raw.headers
    ]
    return httpx2.Response(raw.status, headers=headers, content=raw.stream)


def _body(response: Any) -> Iterator[bytes]:
    encodings = response.headers.get_list("content-encoding", split_commas=True)
    if unknown := set(encodings) - _ENCODINGS:
        raise httpx2.DecodingError(f"the encoding {unknown.pop()[:20]} was not asked for")
    yield from response.iter_bytes()


def _target(url: str) -> httpcore2.URL:
    """Built from its parts, since parsing it again would drop an empty query."""
    address = ada_url.URL(url)
    return httpcore2.URL(
        scheme=address.protocol[:-1],
        host=address.hostname.strip("[]"),
        port=int(address.port) if address.port else None,
        target=path_of(url),
    )


def _seconds_asked(retry_after: str) -> float:
    if retry_after.strip().isdecimal():
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return mktime_tz(date) - time.time()
    return 0.0
