"""robots.txt, as RFC 9309 has it.

A file that is unavailable (4xx, or too many redirects) allows everything. One that is unreachable
(5xx, or no answer) allows nothing. A 429 is taken as unreachable, which is the stricter reading.
"""

import re
import threading
import time
from collections.abc import Callable, Iterator

from chainwalk.core.extras import import_extra
from chainwalk.crawl.client import LONGEST_WAIT, Client, Interruption, Unreachable
from chainwalk.crawl.pages import REDIRECTS, ROBOT_NAME, read_at_most
from chainwalk.crawl.urls import origin_of, resolve

protego = import_extra("protego", "crawl")

Rules = Callable[[str], str | None]

UNREADABLE = "robots.txt could not be read"
_AGENT = re.compile(r"(user[- ]?agent\s*:[ \t]*)([\w-]+|\*)[^\r\n#]*", re.I)
_MOST_BYTES = 2**20
_MOST_REDIRECTS = 5
_LIFETIME = 24 * 3600


class Robots:
    def __init__(self, client: Client) -> None:
        self._client, self._lock = client, threading.Lock()
        self._known: dict[str, tuple[Rules, float]] = {}

    def objection(self, url: str) -> str | None:
        """Why this address may not be fetched, if it may not."""
        origin = origin_of(url)
        with self._lock:
            if origin not in self._known or time.monotonic() > self._known[origin][1]:
                self._known[origin] = self._fetch(origin), time.monotonic() + _LIFETIME
            return self._known[origin][0](url)

    def _fetch(self, origin: str) -> Rules:
        url: str | None = origin + "/robots.txt"
        for _ in range(_MOST_REDIRECTS + 1):
            if url is None:
                break
            try:
                code, location, body = self._client.get(url, _read)
            except Unreachable as error:
                return _forbidding(str(error))
            if code >= 500 or code == 429:
                return _forbidding(f"HTTP {code}")
            if 200 <= code < 300:
                return self._parse(body)
            url = resolve(url, location) if code in REDIRECTS and location else None
        return lambda url: None

    def _parse(self, body: bytes) -> Rules:
        text = _AGENT.sub(_exact_name, body.decode("utf-8-sig", "replace"))
        # Protego would extend an index page's Allow to its folder; a wildcard means the same.
        rules = protego.Protego.parse(re.sub(r"(?im)^(allow.*/index\.html)(?=\s|$)", r"\1*", text))
        delay = rules.crawl_delay(ROBOT_NAME) or 0
        if delay > max(LONGEST_WAIT, self._client.delay):
            raise Interruption(
                f"robots.txt, which asks for {delay:g} s between requests; "
                f"to wait that long, pass delay={delay:g}"
            )
        self._client.delay = max(self._client.delay, delay)
        return lambda url: None if rules.can_fetch(url, ROBOT_NAME) else "robots.txt forbids it"


def _exact_name(line: re.Match[str]) -> str:
    """Protego would take a group for 'chain' as ours, and one for 'chainwalk/1.0' as another's."""
    return line[1] + (line[2] if line[2].lower() in (ROBOT_NAME, "*") else "another")


def _forbidding(fault: str) -> Rules:
    return lambda url: f"{UNREADABLE} ({fault}), and so nothing may be fetched"


def _read(
    code: int, headers: list[tuple[str, str]], body: Iterator[bytes]
) -> tuple[int, str, bytes]:
    text = read_at_most(body, _MOST_BYTES) if 200 <= code < 300 else b""
    return code, dict(headers).get("location", ""), text
