import pytest

import chainwalk as cw

from samples import arcs
from servers import links, redirect


def canonical(target):
    return f'<link rel="canonical" href="{target}">'


SITE = {
    "/": links("/a", "/a#part", "/old", "#top", "/gone", "/f.pdf", "/out", "mailto:x@y.test")
    + links("https://elsewhere.test/")
    + '<a rel="ugc NoFollow" href="/ad">x</a>',
    "/a": links("/", "/copy"),
    "/old": redirect("/a"),
    "/out": redirect("https://elsewhere.test/x"),
    "/copy": links("/b", head=canonical("/")),
    "/b": links(),
    "/ad": links(),
    "/f.pdf": (200, {"Content-Type": "application/pdf"}, links("/secret")),
}
USUAL = {"/>/a", "/>/gone", "/>/f.pdf", "/>/b", "/a>/"}


def test_the_default_policy(serve):
    server = serve(SITE)
    found = cw.crawl(server.url)
    assert server.arcs(found) == USUAL
    assert set(found.chain.weights.data) == {1}
    assert server.statuses(found)["/gone"] == "broken"
    assert server.statuses(found)["/f.pdf"] == "not HTML"
    assert (found.n_external_links, found.n_nofollow_links, found.stopped_by) == (2, 1, None)
    assert len(found.dead_ends) == 3
    assert sorted(server.paths) == sorted(set(SITE) - {"/ad"} | {"/gone"})
    assert "each distinct link counts once" in found.chain.notes[3]


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ({"self_links": True}, {"/>/"}),
        ({"nofollow": True}, {"/>/ad"}),
        ({"external": True}, {"/>https://elsewhere.test/", "/>https://elsewhere.test/x"}),
        ({"broken": False}, {"/>/gone", "/>/f.pdf"}),
        ({"redirects": False}, {"/>/old", "/old>/a", "/>/out"}),
        ({"canonical": False}, {"/>/b", "/a>/copy", "/copy>/b"}),
    ],
)
def test_each_rule_can_be_changed(serve, change, difference):
    server = serve(SITE)
    found = cw.crawl(server.url, policy=cw.crawl.LinkPolicy(**change))
    assert server.arcs(found) ^ USUAL == difference


def test_repeats_weigh_a_link_under_all_its_names(serve):
    server = serve(SITE)
    found = cw.crawl(server.url, policy=cw.crawl.LinkPolicy(repeats=True))
    assert arcs(found.chain)[server.url + "/", server.url + "/a"] == 3


def test_queries_are_sent_and_kept_as_written(serve):
    odd = ["/p?/x/y", "/p?flag", "/q%23a", "/p?b=1&a=2", "/p?", "/p?a=%7e+x"]
    server = serve({"/": links(*odd)}, links())
    assert server.arcs(cw.crawl(server.url)) == {f"/>{path}" for path in odd}
    assert set(server.paths) == {"/", *odd}


def test_base_and_the_address_after_a_redirect(serve):
    pages = {
        "/": links("/d", " \\d\\p.html\n"),
        "/d": redirect("/d/"),
        "/d/": links("x.html"),
        "/d/p.html": links("y.html", head='<base href="/lib/">'),
    }
    server = serve(pages)
    expected = {"/>/d/", "/>/d/p.html", "/d/>/d/x.html", "/d/p.html>/lib/y.html"}
    assert server.arcs(cw.crawl(server.url)) == expected


@pytest.mark.parametrize("hint", ["file:///etc/hosts", "https://other.test/", "/gone", "/a"])
def test_a_canonical_that_leads_nowhere_in_scope_is_ignored(serve, hint):
    server = serve({"/": links("/a"), "/a": links("/", head=canonical(hint))})
    assert server.arcs(cw.crawl(server.url)) == {"/>/a", "/a>/"}


def test_canonicals_that_name_each_other_make_one_page(serve):
    pages = {"/a": links("/", head=canonical("/b")), "/b": links("/c", head=canonical("/a"))}
    server = serve({"/": links("/a", "/b"), "/c": links(), **pages})
    assert server.arcs(cw.crawl(server.url)) == {"/>/a", "/a>/", "/a>/c"}


def test_a_folder_and_its_identical_index_are_one_page(serve):
    home = links("/a", "/d/", "/d/index.html")
    pages = {"/": home, "/index.html": home, "/a": links("/index.html")}
    server = serve(pages | {"/d/": "one", "/d/index.html": "another"})
    assert set(server.statuses(cw.crawl(server.url))) == {
        "/index.html",
        "/a",
        "/d/",
        "/d/index.html",
    }


def test_an_instant_refresh_is_a_redirect(serve):
    moved = links(head="<meta http-equiv='Refresh' content='0; URL=/new'>")
    server = serve({"/": links("/old"), "/old": moved, "/new": links("/")})
    assert server.arcs(cw.crawl(server.url)) == {"/>/new", "/new>/"}


@pytest.mark.parametrize(
    ("head", "header", "is_followed"),
    [
        ('<meta name="ROBOTS" content="noindex,nofollow">', "", False),
        ('<meta name="chainwalk" content="none">', "", False),
        ('<meta name="robots" content="max-image-preview: none">', "", True),
        ('<meta name="otherbot" content="nofollow">', "", True),
        ("", "noarchive, nofollow", False),
        ("", "chainwalk: nofollow", False),
        ("", "otherbot: noindex, nofollow", True),
    ],
)
def test_meta_robots(serve, head, header, is_followed):
    server = serve({"/": (200, {"X-Robots-Tag": header}, links("/a", head=head))})
    cw.crawl(server.url)
    assert ("/a" in server.paths) == is_followed


def test_within_a_path(serve):
    server = serve({"/docs/": links("a", "/docs-old/"), "/docs/a": links("..")})
    found = cw.crawl(server.url + "/docs/", within="docs")
    assert (server.arcs(found), found.n_external_links) == ({"/docs/>/docs/a"}, 2)
