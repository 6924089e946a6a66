"""Addresses, resolved as a browser resolves them, and which of them belong to a site."""

import re
from functools import lru_cache

from chainwalk.core.extras import import_extra

ada_url = import_extra("ada_url", "crawl")

MOST_LENGTH = 8_000
# These match only what the parser has already normalised.
_PARTS = re.compile(r"(https?://)(?:[^/@]*@)?([^#]*)")
_ORIGIN = re.compile(r"https?://([^/]*)")
_SIBLING = re.compile(r"[\w./-]+(#.*)?")


def resolve(base: str, reference: str) -> str | None:
    """The address that a link leads to, less its fragment and credentials; None if not HTTP."""
    if _SIBLING.fullmatch(reference):  # Most links. They depend on the base's folder alone.
        return _resolve_sibling(
            base.partition("?")[0].rpartition("/")[0] + "/", reference.partition("#")[0]
        )
    return _resolve(base, reference)


def _resolve(base: str, reference: str) -> str | None:
    try:
        parts = _PARTS.match(ada_url.join_url(base, reference))
    except ValueError:
        return None
    return parts[1] + parts[2] if parts and len(parts[2]) <= MOST_LENGTH else None


_resolve_sibling = lru_cache(2**14)(_resolve)


def origin_of(url: str) -> str:
    """'https://www.example.org:8443' for any address there, and '' for a bare path."""
    found = _ORIGIN.match(url)
    return found[0] if found else ""


def path_of(url: str) -> str:
    """The path, with the query."""
    return url[len(origin_of(url)) :]


def site_of(url: str) -> str:
    """The host and any unusual port. Both schemes, an apex and its ``www.`` are one site."""
    return origin_of(url).partition("//")[2].removeprefix("www.")
