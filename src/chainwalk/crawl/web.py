"""A live site."""

from functools import partial

from chainwalk.core.errors import InputError
from chainwalk.crawl.client import Client, Unreachable
from chainwalk.crawl.pages import Page, Status, page_of_response
from chainwalk.crawl.robots import Robots
from chainwalk.crawl.sources import Pages
from chainwalk.crawl.urls import resolve, site_of


class Web(Pages):
    def __init__(self, address: str, delay: float | None, timeout: float) -> None:
        start = resolve(address, "")
        if start is None:  # It is not repeated, since it may hold a password.
            raise InputError("the start is not a valid http or https address")
        self.name = self.start = start
        self._site = site_of(start)
        self._client = Client(address, delay, timeout)
        self._robots = Robots(self._client)

    def holds(self, url: str) -> bool:
        return site_of(url) == self._site

    def fetch(self, url: str) -> Page:
        if objection := self._robots.objection(url):
            return Page(Status.DISALLOWED, objection)
        try:
            return self._client.get(url, partial(page_of_response, url))
        except Unreachable as error:
            return Page(Status.FAILED, str(error))

    def close(self) -> None:
        self._client.close()
