"""A site as an implicit chain: fetch within a budget, fold aliases, and apply the link policy."""

import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import lru_cache
from typing import Self

from chainwalk.core.checks import positive_number, whole_number
from chainwalk.core.errors import BudgetError, InputError
from chainwalk.core.paths import user_path
from chainwalk.core.streams import Seed, draw_key
from chainwalk.core.threads import awaited
from chainwalk.core.wording import counted, is_web_address
from chainwalk.crawl.downloads import Downloads, Hops
from chainwalk.crawl.frontier import Terrain
from chainwalk.crawl.link_graph import LinkGraph
from chainwalk.crawl.opening import Location, open_pages
from chainwalk.crawl.pages import Status
from chainwalk.crawl.policy import LinkPolicy
from chainwalk.crawl.store import Store, default_path
from chainwalk.crawl.urls import path_of, resolve

DEFAULT_MAX_PAGES = 10_000
MOST_CONCURRENCY = 64
_MOST_CANONICAL_HOPS = 3
_READ = Status.OK, Status.REDIRECT


class Site(Terrain):
    """A web site as an `ImplicitChain`, whose states are addresses. Use it in a ``with`` block.

    Parameters
    ----------
    source
        An http or https address, a folder of HTML, or one or more WARC files.
    policy
        Which links count.
    max_pages
        How many pages may be fetched; by default 10,000 from the web, and otherwise all. A
        page's redirects and canonical address count with it.
    max_seconds
        How long fetching may go on.
    within
        Stay below this path, such as "/docs/".
    delay
        Seconds between requests; by default 0.5, or none on loopback. Crawl-delay raises it.
    concurrency, timeout
        How many requests may be open at once, and the seconds that each may take.
    store, fresh
        The SQLite file that keeps an unfinished web crawl, by default in the user's cache
        folder; and whether to discard what it holds.
    served_at
        A folder's public address, if its pages link to it in full.

    Attributes
    ----------
    start
        The first page, after any redirect.
    """

    def __init__(
        self,
        source: Location,
        *,
        policy: LinkPolicy | None = None,
        max_pages: int | None = None,
        max_seconds: float | None = None,
        within: str = "/",
        delay: float | None = None,
        concurrency: int = 4,
        timeout: float = 20.0,
        store: str | os.PathLike[str] | None = None,
        fresh: bool = False,
        served_at: str | None = None,
        rng: Seed = None,
    ) -> None:
        super().__init__(self._links_from)
        is_live = isinstance(source, str) and is_web_address(source)
        if max_pages is None and is_live:
            max_pages = DEFAULT_MAX_PAGES
        self.max_pages = (
            None if max_pages is None else whole_number("max_pages", max_pages, least=1)
        )
        self._seconds = None if max_seconds is None else positive_number("max_seconds", max_seconds)
        if whole_number("concurrency", concurrency, least=1) > MOST_CONCURRENCY:
            raise InputError(f"concurrency may be at most {MOST_CONCURRENCY}")
        top = path_of(resolve("http://site.invalid/", within) or "").partition("?")[0]
        self._within, self._began = top.removesuffix("/") + "/", time.monotonic()
        self.pages = open_pages(source, delay, timeout, served_at)
        self.listed = list(filter(self._in_scope, self.pages.listed))
        self.graph = LinkGraph(policy or LinkPolicy(), lru_cache(2**16)(self._in_scope))
        self.seed, self.store = int(draw_key(rng)) // 2, None
        if is_live:
            path = default_path(self.pages.start) if store is None else user_path(store)
            self.store = Store(path, self.pages.start, self.seed, fresh)
            self.seed = self.store.seed if rng is None else self.seed
        self.is_finished = True
        self.on_page: Callable[[], None] = lambda: None
        self._downloads = Downloads(
            self.pages, self._in_scope, self.store, concurrency if is_live else 1
        )
        self._asked: dict[str, Future[Hops]] = {}
        self._n_asked = 0
        try:
            self.start = self._open(self.listed or [self.pages.start])
        except BaseException:
            self.__exit__(BaseException)
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *details: object) -> None:
        self._downloads.close()
        self.pages.close()
        if self.store is not None:
            self.store.close(finished=self.is_finished and error is None)

    def __repr__(self) -> str:
        return f"<Site: {self.pages.name}, {counted(self._n_asked, 'page')} fetched>"

    def fold(self, state: str) -> str:
        return self.graph.fold(state)

    def ask_ahead(self, states: Iterable[str]) -> None:
        for url in states:
            if url not in self._asked and not self.graph.knows(url):
                if self._n_asked == self.max_pages:
                    return
                self._n_asked += 1
                self._asked[url] = self._downloads.follow(url)

    def collect(self) -> None:
        """Take in the pages that were fetched ahead and have already arrived."""
        for url, future in list(self._asked.items()):
            if future.done() and future.exception() is None:
                self._record(self._asked.pop(url).result())

    def _in_scope(self, url: str) -> bool:
        return self.pages.holds(url) and f"{path_of(url).partition('?')[0]}/".startswith(
            self._within
        )

    def _open(self, candidates: list[str]) -> str:
        """The first that leads to a page."""
        for url in candidates:
            try:
                self._links_from(url)
            except BudgetError as error:
                fault = f"nothing was fetched, because of {error}"
                raise InputError(f"{self.pages.name}: {fault}") from None
            if (page := self.graph.page(start := self.fold(url))).status in _READ:
                return start
        if page.status == Status.EXTERNAL:
            fault = "is" if start == url else f"redirects to {start}, which is"
            raise InputError(f"{url} {fault} outside the scope; start within it")
        raise InputError(f"cannot crawl {start}: {page.status}, {page.detail}")

    def _links_from(self, url: str) -> dict[str, int]:
        if not isinstance(url, str):
            raise InputError(f"a site's states are addresses, such as its start, not {url!r}")
        if url in self._asked or not self.graph.knows(url):
            self.ask_ahead([url])
            if url not in self._asked:
                raise BudgetError(f"the budget of {counted(self._n_asked, 'page')}")
            hops = self._wait_for(self._asked[url])
            del self._asked[url]
            self._honour_canonical(self._record(hops), _MOST_CANONICAL_HOPS)
            self.on_page()
        return self.graph.links_from(url)

    def _record(self, hops: Hops) -> str:
        if self.graph.add(hops):
            self.out_edges.cache_clear()
        return hops[-1][0]

    def _honour_canonical(self, url: str, hops_left: int) -> None:
        """The canonical page is fetched first, since a hint that leads nowhere is ignored."""
        hint = self.graph.canonical_of(url)
        if hint is None or hops_left == 0:
            return
        if not self.graph.knows(hint):
            hops = self._wait_for(self._downloads.follow(hint))
            self._honour_canonical(self._record(hops), hops_left - 1)
        if self.graph.merge(url, into=hint):
            self.out_edges.cache_clear()

    def _wait_for(self, future: Future[Hops]) -> Hops:
        if self._seconds is None:
            return awaited(future)
        with suppress(TimeoutError):
            if (left := self._began + self._seconds - time.monotonic()) > 0:
                return awaited(future, left)
        raise BudgetError(f"the budget of {self._seconds:g} s")
