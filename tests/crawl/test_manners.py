import base64
import gzip
import threading
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

import chainwalk as cw
from chainwalk.crawl import client

from servers import links, redirect

TWO = {"/": links("/a", "/b"), "/a": links(), "/b": links()}


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(client, "_FIRST_BACKOFF", 0.02)


def in_turn(*answers):
    remaining = list(answers)
    return lambda request: remaining.pop(0) if len(remaining) > 1 else remaining[0]


def test_robots_rules_for_our_name_with_the_longest_match(serve):
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: ChainWalk\nDisallow: /a\nAllow: /a/open$\n"
    pages = {"/": links("/a/shut", "/a/open", "/hop"), "/hop": redirect("/a/hidden")}
    server = serve(
        {"/robots.txt": redirect("/rules"), "/rules": "\ufeff" + rules, **pages}, links()
    )
    found = cw.crawl(server.url)
    assert sorted(server.paths) == ["/", "/a/open", "/hop", "/rules"]
    assert found.not_fetched == {server.url + "/a/hidden", server.url + "/a/shut"}
    assert server.log[0][2]["User-Agent"].startswith("chainwalk/")


@pytest.mark.parametrize("answer", [(401, {}, ""), (403, {}, ""), redirect("/robots.txt")])
def test_unavailable_robots_allow_everything(serve, answer):
    assert cw.crawl(serve({"/robots.txt": answer, **TWO}).url).chain.n_states == 3


@pytest.mark.parametrize("code", [429, 500, 503])
def test_unreachable_robots_allow_nothing(serve, code):
    server = serve({"/robots.txt": (code, {}, ""), **TWO})
    with pytest.raises(cw.InputError, match=f"robots.txt could not be read .HTTP {code}"):
        cw.crawl(server.url)
    assert server.paths == []


@pytest.mark.parametrize(("rules", "delay"), [("User-agent: *\nCrawl-delay: 0.2", 0), ("", 0.2)])
def test_delay(serve, rules, delay):
    began = time.monotonic()
    server = serve({"/robots.txt": rules, **TWO})
    cw.crawl(server.url, delay=delay)
    assert [at - began >= 0.2 * number for number, (_, at, _) in enumerate(server.log)] == [
        True
    ] * 4


@pytest.mark.parametrize(
    "rules",
    [
        "User-agent: chain\nDisallow: /b\nUser-agent: *\nDisallow: /a",
        "User-agent: chainwalk/0.1\nDisallow: /a\nAllow: /a/index.html",
    ],
)
def test_robots_groups_and_rules_are_matched_exactly(serve, rules):
    server = serve({"/robots.txt": rules, "/": links("/a/", "/b")})
    cw.crawl(server.url)
    assert server.paths == ["/", "/b"]


def test_a_very_long_crawl_delay_is_refused_and_not_ignored(serve):
    server = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 86400", **TWO})
    with pytest.raises(cw.InputError, match="86400 s between requests"):
        cw.crawl(server.url)
    assert server.paths == []


@pytest.mark.parametrize("spell", [lambda: "1", lambda: formatdate(time.time() + 2, usegmt=True)])
def test_retry_after(serve, spell):
    server = serve({"/": in_turn((429, {"Retry-After": spell()}, ""), links())})
    assert cw.crawl(server.url).status == ["ok"]
    assert [later[1] - first[1] > 0.9 for first, later in pairwise(server.log[1:])] == [True]


def test_concurrency_is_bounded_and_used(serve):
    gate, open_now, counts = threading.Barrier(3, timeout=10), [], []

    def slow(request):
        open_now.append(1)
        counts.append(len(open_now))
        gate.wait()
        time.sleep(0.02)
        open_now.pop()
        return links()

    server = serve({"/robots.txt": "", "/": links(*range(12))}, slow)
    assert set(cw.crawl(server.url, concurrency=3).status) == {"ok"}
    assert max(counts) == 3


def test_another_port_is_another_site(serve):
    other = serve({})
    server = serve(
        {"/": links(other.url, "/hop"), "/hop": redirect(other.url), "/go": redirect(other.url)}
    )
    assert cw.crawl(server.url).n_external_links == 1
    with pytest.raises(cw.InputError, match=f"redirects to {other.url}/, which is outside"):
        cw.crawl(server.url + "/go")
    assert other.log == []


def test_credentials_are_sent_to_the_site_alone_and_shown_nowhere(serve, tmp_path):
    other = serve({"/rules": ""})
    server = serve({"/robots.txt": redirect(other.url + "/rules"), "/a": links()})
    address = server.url.replace("//", "//ann:s%40cret@")
    server.pages["/"] = links(address + "/a")
    with cw.crawl.crawling(address, store=tmp_path / "store") as found:
        stored = b"".join(path.read_bytes() for path in tmp_path.glob("store*"))
    assert b"/a" in stored
    assert "cret" not in f"{stored}{found}{found.chain.notes}{list(found.chain.states)}"
    assert server.log[-1][2]["Authorization"] == f"Basic {base64.b64encode(b'ann:s@cret').decode()}"
    assert "Authorization" not in other.log[0][2]
    for bad in (
        address + "/gone",
        "http://ann:s/cret@[bad",
        "ftp://ann:s@cret@host/",
        "ann:cret@h",
    ):
        for function in (cw.crawl, cw.read):
            with pytest.raises(cw.InputError) as caught:
                function(bad)
            assert "cret" not in str(caught.value) or (function, bad[:4]) == (cw.read, "ann:")


def drip(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
    for _ in range(200):
        request.wfile.write(b"x")
        time.sleep(0.05)


def cut_off(request):
    request.close_connection = True
    return 200, {"Content-Length": 999}, links("/never")


def test_a_hostile_site(serve):
    bomb = gzip.compress(gzip.compress(b" " * 2**26) * 64)
    stray = b"\xa9" + links("/caf\xe9").encode()
    hostile = {
        "/loop": redirect("/loop2"),
        "/loop2": redirect("/loop"),
        "/bomb": (200, {"Content-Encoding": "gzip, gzip"}, bomb),
        "/garbled": (200, {"Content-Encoding": "gzip"}, "plain"),
        "/stall": lambda request: time.sleep(10),
        "/drip": drip,
        "/cut": cut_off,
        "/busy": (429, {}, ""),
        "/xhtml": (200, {"Content-Type": "application/xhtml+xml"}, "<script/>" + links("/")),
        "/old": (200, {"Content-Encoding": "X-gzip"}, gzip.compress(links("/").encode())),
        "/odd": (200, {"Content-Encoding": "compress"}, "..."),
        "/flaky": in_turn((500, {}, ""), links("/")),
        "/soup": "<table><p><a href=/from-soup>x<b></table></p\x00<a href='/unclosed",
        "/deep": "<blockquote></x>" * 200_000,
        "/stray": (200, {"Content-Type": "text/html; charset=utf-8"}, stray),
        "/utf8": (200, {"Content-Type": "text/html; charset=rot13"}, links("/caf\xe9")),
        "/file": redirect("file:///etc/hosts"),
    }

    def endless(request):
        kind, _, number = request.path[1:].partition("/")
        if kind == "far":
            return redirect(f"/far/{int(number) + 1}")
        return links(f"/day/{int(number) + 1}") if kind == "day" else (404, {}, "")

    server = serve({"/": links(*hostile, "/far/0", "/day/0"), **hostile}, endless)
    found = cw.crawl(server.url, max_pages=40, timeout=1)
    status = server.statuses(found)
    for path in ("/bomb", "/garbled", "/stall", "/drip", "/cut", "/busy", "/odd", "/deep"):
        assert status[path] == "failed", path
    assert [status[path] for path in ("/loop", "/far/0", "/file")] == ["broken"] * 3
    expected = {
        "/flaky>/",
        "/soup>/from-soup",
        "/xhtml>/",
        "/old>/",
        "/stray>/caf%C3%A9",
        "/utf8>/caf%C3%A9",
    }
    assert expected <= server.arcs(found)
    assert server.paths.count("/busy") == 3
    assert "cut short by the budget of 40 pages" in found.chain.notes[0]
    assert list(status.values()).count("not fetched") == 1
