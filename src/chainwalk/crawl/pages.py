"""What a response says of links. A page's body is never kept."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from hashlib import sha256
from sys import intern
from typing import Any, NamedTuple

from chainwalk.core.extras import import_extra
from chainwalk.crawl.urls import resolve

lexbor = import_extra("selectolax.lexbor", "crawl")

ROBOT_NAME = "chainwalk"
MOST_BYTES = 10_000_000
# A tag may cost the parser as much as the depth at which it stands. This takes a few seconds.
_MOST_DEPTHS_SUMMED = 10**9
REDIRECTS = (301, 302, 303, 307, 308)

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_ELEMENTS = "a[href], area[href], frame[src], base[href], link[rel~=canonical i], "
_ELEMENTS += f"meta[name=robots i], meta[name={ROBOT_NAME} i], meta[http-equiv=refresh i]"
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w-]+)", re.I)
_INSTANT_REFRESH = re.compile(r"\s*0+\s*[;,]\s*(?:url\s*=\s*)?[\"']?([^\"']+)", re.I)
_NOFOLLOW = re.compile(r"(?<![\w:-])(?<!: )(nofollow|none)\b", re.I)
_FOR_ANOTHER_ROBOT = re.compile(rf"\s*(?!{ROBOT_NAME}|max-|unavailable_after)[\w-]+\s*:", re.I)
_SELF_CLOSED = re.compile(rb"<(?:script|style|title|textarea|iframe)\b[^<>]*/>")
_UNNESTED = (
    b"area|base|br|col|dd|dt|embed|hr|img|input|li|link|meta|option|p|path|source|td|th|tr|wbr"
)
_TAG = re.compile(rb"<(/?)(?!(?:%b)[\s/>])([a-z][^\s<>/]*)" % _UNNESTED)


class Status(StrEnum):
    """Only the links of an OK page or a redirect are known; a broken or non-HTML one has none."""

    OK = "ok"
    REDIRECT = "redirect"
    BROKEN = "broken"
    NOT_HTML = "not HTML"
    FAILED = "failed"
    DISALLOWED = "disallowed"
    EXTERNAL = "external"
    NOT_FETCHED = "not fetched"


class Page(NamedTuple):
    """`refers_to` is a redirect's target, or a page's canonical address. Links may repeat."""

    status: Status
    detail: str = ""
    refers_to: str | None = None
    links: tuple[str, ...] = ()
    nofollow_links: tuple[str, ...] = ()
    digest: str = ""


def page_of_response(
    url: str, code: int, headers: Iterable[tuple[str, str]], body: Iterable[bytes]
) -> Page:
    """The body is read only if it may be HTML."""
    pairs = [(name.lower(), value) for name, value in headers]
    header = dict(pairs)
    if code in REDIRECTS and "location" in header:
        return _redirect(url, header["location"])
    if not 200 <= code < 300:
        is_passing = code >= 500 or code in (408, 429)
        return Page(Status.FAILED if is_passing else Status.BROKEN, f"HTTP {code}")
    content_type = header.get("content-type", "").strip()
    if content_type and not content_type.lower().startswith(_HTML_TYPES):
        return Page(Status.NOT_HTML, content_type.partition(";")[0])
    html = read_at_most(body, MOST_BYTES + 1)
    if not (content_type or html.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")):
        return Page(Status.NOT_HTML, "no content type")
    charset = _CHARSET.search(content_type)
    rules = [
        value
        for name, value in pairs
        if name == "x-robots-tag" and not _FOR_ANOTHER_ROBOT.match(value)
    ]
    rules = [re.sub(rf"(?i)^\s*{ROBOT_NAME}\s*:", "", rule).strip() for rule in rules]
    if "xhtml" in content_type:
        html = _SELF_CLOSED.sub(b"", html)
    return page_of_html(url, html, charset and charset[1], rules)


def read_at_most(pieces: Iterable[bytes], size: int) -> bytes:
    kept = bytearray()
    for piece in pieces:
        kept += piece
        if len(kept) >= size:
            break
    return bytes(kept[:size])


def page_of_html(
    url: str, html: bytes, charset: str | None = None, rules: Iterable[str] = ()
) -> Page:
    """`rules` are the values of X-Robots-Tag headers that apply to this crawler."""
    if len(html) > MOST_BYTES:
        return Page(Status.FAILED, f"over {MOST_BYTES // 10**6} MB")
    if _is_too_deep(html):
        return Page(Status.FAILED, "its elements are nested too deeply")
    if b"/>" in html and html.lstrip().startswith(b"<?xml"):  # HTML would leave these open.
        html = _SELF_CLOSED.sub(b"", html)
    elements: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for element in _parse(html, charset).css(_ELEMENTS):
        attributes, kind = element.attributes, element.tag
        if kind in ("area", "frame"):
            kind = "a"
        elif kind == "link" or "http-equiv" in attributes:  # A page's users may write its body.
            kind += " in " + element.parent.tag
        elements[kind].append(attributes)

    def first(kind: str, name: str) -> str:
        return next((each.get(name) or "" for each in elements[kind]), "")

    base = resolve(url, first("base", "href")) or url
    moved = _INSTANT_REFRESH.match(first("meta in head", "content"))
    if moved and resolve(base, moved[1]) not in (url, None):
        return _redirect(base, moved[1])
    rules = [*rules, *(meta.get("content") or "" for meta in elements["meta"])]
    follows_none = any(map(_NOFOLLOW.search, rules))
    links: dict[bool, list[str]] = {False: [], True: []}
    for anchor in elements["a"]:
        if target := resolve(base, anchor.get("href") or anchor.get("src") or ""):
            is_marked = "nofollow" in (anchor.get("rel") or "").lower()
            links[follows_none or is_marked].append(intern(target))
    hint = first("link in head", "href")
    return Page(
        Status.OK,
        refers_to=resolve(base, hint) if hint else None,
        links=tuple(links[False]),
        nofollow_links=tuple(links[True]),
        digest=sha256(html).hexdigest()[:24],
    )


def _redirect(base: str, location: str) -> Page:
    if target := resolve(base, location):
        return Page(Status.REDIRECT, refers_to=target)
    return Page(Status.BROKEN, "redirects to an address that is not http or https")


def _parse(html: bytes, charset: str | None) -> Any:
    """The header's charset if it yields markup, and else what the page itself declares."""
    with suppress(LookupError, ValueError):
        if charset and not html.isascii() and "<" in (text := html.decode(charset, "replace")):
            return lexbor.LexborHTMLParser(text)
    return lexbor.LexborHTMLParser(html, encoding=True)


def _is_too_deep(html: bytes) -> bool:
    if html.count(b"<") ** 2 / 2 <= _MOST_DEPTHS_SUMMED:
        return False
    unclosed, depth, total = Counter[bytes](), 0, 0
    for slash, name in _TAG.findall(html.lower()):
        change = -bool(unclosed[name]) if slash else 1
        unclosed[name], depth, total = unclosed[name] + change, depth + change, total + depth
    return total > _MOST_DEPTHS_SUMMED
