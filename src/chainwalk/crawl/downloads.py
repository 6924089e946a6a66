"""Fetch ahead on a few threads, each address once.

The threads are daemons, so that Ctrl-C need not wait for a stalled server.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from typing import Any

from chainwalk.crawl.pages import Page, Status
from chainwalk.crawl.sources import Pages
from chainwalk.crawl.store import Store

MOST_REDIRECTS = 10

Hops = list[tuple[str, Page]]


class Downloads:
    def __init__(
        self, pages: Pages, in_scope: Callable[[str], bool], store: Store | None, threads: int
    ) -> None:
        self._pages, self._in_scope, self._store = pages, in_scope, store
        self._responses: dict[str, Future[Page]] = {}
        self._queue: SimpleQueue[tuple[str, Future[Hops]] | None] = SimpleQueue()
        self._threads, self._is_closed = threads, False
        for _ in range(threads):
            threading.Thread(target=self._work, daemon=True).start()

    def follow(self, url: str) -> Future[Hops]:
        """The response at an address, and at each that it redirects to within the scope."""
        future: Future[Hops] = Future()
        self._queue.put((url, future))
        return future

    def close(self) -> None:
        self._is_closed = True
        for _ in range(self._threads):
            self._queue.put(None)

    def _work(self) -> None:
        while (job := self._queue.get()) and not self._is_closed:
            _fulfil(job[1], partial(self._hops, job[0]))

    def _hops(self, start: str) -> Hops:
        hops, url = dict[str, Page](), start
        while url not in hops and len(hops) <= MOST_REDIRECTS:
            page = hops[url] = self._once(url) if self._in_scope(url) else Page(Status.EXTERNAL)
            if page.status != Status.REDIRECT or page.refers_to is None:
                return list(hops.items())
            url = page.refers_to
        fault = "a redirect loop" if url in hops else f"over {MOST_REDIRECTS} redirects"
        return [(start, Page(Status.BROKEN, fault))]

    def _once(self, url: str) -> Page:
        mine: Future[Page] = Future()
        if self._responses.setdefault(url, mine) is mine:
            _fulfil(mine, partial(self._fetch, url))
        return self._responses[url].result()

    def _fetch(self, url: str) -> Page:
        if self._store is None:
            return self._pages.fetch(url)
        if (page := self._store.get(url)) is None:
            self._store.put(url, page := self._pages.fetch(url))
        return page


def _fulfil(future: Future[Any], task: Callable[[], Any]) -> None:
    try:
        future.set_result(task())
    except Exception as error:
        future.set_exception(error)
