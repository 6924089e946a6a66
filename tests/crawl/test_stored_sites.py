import gzip
import re
from pathlib import Path

import pytest

import chainwalk as cw

from samples import MANUAL, PUBLIC, arcs, needs_public_data
from servers import links

DEBIAN_MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")


def save(folder, pages):
    for name, html in pages.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(html)
    return folder


def test_a_folder_reads_as_a_static_server_would_serve_it(tmp_path):
    pages = {
        "index.html": links("d", "d/", "a b.html", "%61%20b.html", "about", "d//x.PDF", "no.html"),
        "d/index.html": links("..", "https://my.test/site/about.html"),
        "d/x.PDF": "",
        "a b.html": "",
        "about.html": "",
        "orphan.html": links("./"),
    }
    expected = {("/index.html", end) for end in ("/d/index.html", "/a%20b.html", "/about.html")}
    expected |= {("/index.html", "/d/x.PDF"), ("/index.html", "/no.html")}
    expected |= {("/d/index.html", "/index.html"), ("/orphan.html", "/index.html")}
    assert set(arcs(cw.crawl(save(tmp_path, pages)).chain)) == expected
    served = cw.crawl(tmp_path, served_at="https://my.test/site/").chain
    assert set(arcs(served)) - expected == {("/d/index.html", "/about.html")}


def test_a_folder_is_never_left(tmp_path):
    ways = "../s.html", "..%2fs.html", "%2e%2e/s.html", "link.html", "up/s.html", "%00", "x" * 999
    save(tmp_path, {"s.html": links("/secret"), "in/index.html": links(*ways, tmp_path / "s.html")})
    (tmp_path / "in/link.html").symlink_to(tmp_path / "s.html")
    (tmp_path / "in/up").symlink_to(tmp_path)
    found = cw.crawl(tmp_path / "in")
    assert found.status.count("ok") == 1
    assert "/secret" not in found.chain.states


def record(url, http, kind="response", digest=""):
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\n"
    head += f"WARC-Payload-Digest: sha1:{digest or url}\r\nContent-Length: {len(http)}\r\n\r\n"
    return f"{head}{http}\r\n\r\n".encode()


HTML = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"
RECORDS = [
    record("<http://a.test/>", HTML + links("/old", "/v2/same", "/absent", "//b.test/")),
    record("http://a.test/old", "HTTP/1.1 301 Moved\r\nLocation: /new\r\n\r\n"),
    record("http://a.test/new", HTML + links("./"), digest="X"),
    record("http://a.test/v2/same", HTML, "revisit", digest="X"),
]


@pytest.mark.parametrize(
    "pack",
    [b"".join, lambda r: b"".join(map(gzip.compress, r)), lambda r: gzip.compress(b"".join(r))],
)
def test_an_archive_in_one_file_or_two_and_never_a_truncated_one(tmp_path, pack):
    suffix = ".warc" if pack([b"a"]) == b"a" else ".warc.gz"
    paths = [tmp_path / f"{name}{suffix}" for name in "ab"]
    paths[0].write_bytes(pack(RECORDS[:2]))
    paths[1].write_bytes(pack(RECORDS[2:]))
    found = cw.crawl(paths)
    ends = {(source[13:], target[13:]) for source, target in arcs(found.chain)}
    assert ends == {
        ("/", "/new"),
        ("/", "/v2/same"),
        ("/", "/absent"),
        ("/new", "/"),
        ("/v2/same", "/v2/"),
    }
    assert (found.not_fetched, found.n_external_links) == (
        {"http://a.test/absent", "http://a.test/v2/"},
        1,
    )
    assert cw.crawl(tmp_path).chain == found.chain
    for lost in range(5, len(pack(RECORDS[:3])) - len(pack(RECORDS[:2])) - 8, 7):
        paths[0].write_bytes(pack(RECORDS[:3])[:-lost])
        with pytest.raises(cw.InputError, match="cut short"):
            cw.crawl(paths[0])


@pytest.mark.parametrize("contents", [b"", b"not an archive", b"\x1f\x8b\x08junk"])
def test_what_is_no_archive(tmp_path, contents):
    (tmp_path / "x.warc").write_bytes(contents)
    with pytest.raises(cw.InputError, match=r"x\.warc"):
        cw.crawl(tmp_path / "x.warc")


@needs_public_data
def test_public_archives():
    pages = {path.name: cw.crawl(path).status.count("ok") for path in PUBLIC.glob("formats/warc/*")}
    assert pages.pop("iana.warc.gz") == 16  # Its 4 other HTML responses are redirects.
    assert list(pages.values()) == [1, 1, 1]


@pytest.mark.skipif(not DEBIAN_MANUAL.exists(), reason="postgresql-doc-15 is not installed")
def test_the_postgresql_manual_as_a_folder_and_served(serve):
    folder = set(arcs(cw.crawl(DEBIAN_MANUAL).chain))
    pages = {f"/{path.name}": path.read_bytes() for path in DEBIAN_MANUAL.glob("*.html")}
    server = serve(pages | {"/": pages["/index.html"]})
    assert server.arcs(cw.crawl(server.url)) == {">".join(arc) for arc in folder}
    # Point releases edit any page, so the installed one is checked against its own anchors.
    assert folder == {
        (source, target)
        for source, html in pages.items()
        for name in re.findall(r'<a [^>]*href="([\w.-]+\.html)[#"]', html.decode())
        if (target := f"/{name}") != source
    }
    bundled = set(arcs(cw.read(MANUAL)))
    if b"PostgreSQL 15.18 Documentation" in pages["/index.html"]:
        assert folder == bundled
    else:
        assert len(folder & bundled) > 0.99 * len(bundled)
