"""What every source of pages offers: the web, a folder, or WARC files."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from chainwalk.crawl.pages import Page


class Pages(ABC):
    """A source of pages, which several threads may ask at once.

    Attributes
    ----------
    name
        For messages. It holds no credentials.
    start
        The address at which a crawl begins.
    listed
        The pages that are known without a link to them.
    """

    name: str
    start: str
    listed: Sequence[str] = ()

    @abstractmethod
    def fetch(self, url: str) -> Page:
        """One response; a redirect is not followed."""

    @abstractmethod
    def holds(self, url: str) -> bool:
        """Whether an address belongs to this site."""

    def close(self) -> None:  # noqa: B027
        """Give up any work in progress."""
