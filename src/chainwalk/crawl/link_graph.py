"""The pages fetched so far, which of them are one page, and the links that the policy counts."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from operator import or_

from chainwalk.core.chain import Chain
from chainwalk.core.implicit import chain_of_rows
from chainwalk.core.states import States
from chainwalk.crawl.pages import Page, Status
from chainwalk.crawl.policy import LinkPolicy

_INDEX = "index.html"
_NOT_FETCHED, _EXTERNAL = Page(Status.NOT_FETCHED), Page(Status.EXTERNAL)


class LinkGraph:
    """A page has the links of all the addresses that were folded into it."""

    def __init__(self, policy: LinkPolicy, in_scope: Callable[[str], bool]) -> None:
        self.policy, self._in_scope = policy, in_scope
        self._pages: dict[str, Page] = {}
        self._folded_into: dict[str, str] = {}
        self._copies: dict[str, list[str]] = {}

    def knows(self, url: str) -> bool:
        """Whether there is no need to fetch this address."""
        return url in self._pages or not self._in_scope(url)

    def page(self, url: str) -> Page:
        return self._pages.get(url) or (_NOT_FETCHED if self._in_scope(url) else _EXTERNAL)

    def fold(self, url: str) -> str:
        while url in self._folded_into:
            url = self._folded_into[url]
        return url

    def add(self, hops: list[tuple[str, Page]]) -> bool:
        """Record an address and its redirects. Says whether the links of other pages changed."""
        end, page = hops[-1]
        changed = not self._is_kept(page)
        for url, response in reversed(hops):
            if url not in self._pages:
                self._pages[url] = response
                if url != end and self.policy.redirects:
                    self._folded_into[url], changed = end, True
        folder = end.removesuffix(_INDEX)
        if page.digest and folder.endswith("/") and not self.canonical_of(end):
            twins = self.page(folder), self.page(folder + _INDEX)
            if self.policy.canonical and twins[0].digest == twins[1].digest:
                changed |= self.merge(folder, into=folder + _INDEX)
        return changed

    def canonical_of(self, url: str) -> str | None:
        page = self.page(url)
        hint = page.refers_to if self.policy.canonical and page.status == Status.OK else None
        return hint if hint and self._in_scope(hint) else None

    def merge(self, url: str, into: str) -> bool:
        """Make one page of two, if the second is a page and they are not one already."""
        url, into = self.fold(url), self.fold(into)
        if url == into or self.page(into).status != Status.OK:
            return False
        self._folded_into[url] = into
        self._copies.setdefault(into, []).extend([url, *self._copies.pop(url, [])])
        return True

    def links_from(self, url: str) -> dict[str, int]:
        """The weight of each link that the policy counts."""
        url = self.fold(url)
        links = reduce(or_, map(Counter, self._anchors(url)))
        if not self.policy.self_links:
            del links[url]
        kept = (end for end in links if self._is_kept(self.page(end)))
        return {end: links[end] if self.policy.repeats else 1 for end in kept}

    def to_chain(self, start: str) -> Chain:
        """Every page that was fetched or linked to, breadth first from the start."""
        rows: dict[str, dict[str, int]] = {}
        for root in (start, *sorted(self._fetched())):
            queue = [root]
            for url in queue:
                if url not in rows:
                    rows[url] = self.links_from(url)
                    queue += rows[url]
        return chain_of_rows(States.distinct(list(rows)), rows)

    def count_links(self) -> tuple[int, int]:
        """How many distinct links leave the scope, and how many within it are marked nofollow."""
        external = nofollow = 0
        for url in self._fetched():
            pages = [self.page(name) for name in (url, *self._copies.get(url, []))]
            followed = {self.fold(end) for page in pages for end in page.links}
            marked = {self.fold(end) for page in pages for end in page.nofollow_links}
            external += sum(not self._in_scope(end) for end in followed | marked)
            nofollow += sum(self._in_scope(end) for end in marked - followed - {url})
        return external, nofollow

    @property
    def n_folded(self) -> int:
        return len(self._folded_into)

    def _fetched(self) -> Iterator[str]:
        pages = self._pages.items()
        return (url for url, page in pages if url not in self._folded_into and self._is_kept(page))

    def _anchors(self, url: str) -> Iterator[Iterable[str]]:
        for page in map(self.page, (url, *self._copies.get(url, []))):
            if page.status == Status.REDIRECT and page.refers_to:
                yield [page.refers_to]
            else:
                marked = page.nofollow_links if self.policy.nofollow else ()
                yield map(self.fold, page.links + marked)

    def _is_kept(self, page: Page) -> bool:
        if page.status == Status.EXTERNAL:
            return self.policy.external
        return self.policy.broken or page.status not in (Status.BROKEN, Status.NOT_HTML)
