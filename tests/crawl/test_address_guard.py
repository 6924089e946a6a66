"""The resolver and the transport are mocks, so no request leaves the machine."""

import socket

import httpcore2
import pytest

import chainwalk as cw

PUBLIC = "93.184.216.34"
PRIVATE = ["127.0.0.1", "10.1.2.3", "192.168.0.1", "169.254.169.254", "100.64.0.1", "0.0.0.0"]
PRIVATE += ["::1", "fe80::1", "fd00::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"]


@pytest.fixture
def internet(monkeypatch, tmp_path):
    """Crawl site.test, given each host's answers in turn and each (host, path)'s response."""
    monkeypatch.setattr("chainwalk.crawl.client._FIRST_BACKOFF", 0)

    def crawl(answers, responses):
        connected = []

        def resolve(host, *arguments, **options):
            turns = answers.get(host, [host])
            found = turns.pop(0) if len(turns) > 1 else turns[0]
            return [(0, 0, 0, "", (address, 0)) for address in found.split()]

        class Stream(httpcore2.MockStream):
            def write(self, buffer, timeout=None):
                if buffer.startswith(b"GET"):
                    _, path, _, _, host, *_ = buffer.decode().split()
                    rest = responses.get(host + path, "404 Not Found\r\n\r\n")
                    self._buffer.append(f"HTTP/1.0 {rest}".encode())

        def connect(self, host, *arguments):
            connected.append(host)
            return Stream([])

        monkeypatch.setattr(socket, "getaddrinfo", resolve)
        monkeypatch.setattr(httpcore2.SyncBackend, "connect_tcp", connect)
        try:
            return cw.crawl("http://site.test/", delay=0, store=tmp_path / "store"), set(connected)
        except cw.InputError as error:
            return str(error), set(connected)

    return crawl


def page(target):
    return f'200 OK\r\nContent-Type: text/html\r\n\r\n<a href="{target}">x</a>'


def test_an_apex_and_its_www_are_one_site_and_other_hosts_are_not(internet):
    answers = {"site.test": [PUBLIC], "www.site.test": ["93.184.216.35"]}
    responses = {"site.test/": page("//www.site.test/a"), "www.site.test/a": page("//x.site.test")}
    found, connected = internet(answers, responses)
    assert (found.status, found.n_external_links) == (["ok", "ok"], 1)
    assert connected == {PUBLIC, "93.184.216.35"}


@pytest.mark.parametrize("address", PRIVATE)
def test_a_name_in_scope_that_points_inward(internet, address):
    answers = {"site.test": [f"{address} {PUBLIC}"], "www.site.test": [address]}
    found, connected = internet(answers, {"site.test/": page("//www.site.test/")})
    assert "private or local" in found.detail[1]
    assert connected == {PUBLIC}


def test_a_name_that_changes_its_answer(internet):
    message, connected = internet({"site.test": [PUBLIC, PUBLIC, "127.0.0.1"]}, {})
    assert "private or local" in message
    assert connected == {PUBLIC}


@pytest.mark.parametrize("start", [PUBLIC, "10.0.0.5"])
def test_robots_redirected_inward(internet, start):
    moved = "302 Found\r\nLocation: http://169.254.169.254/x\r\n\r\n"
    message, connected = internet({"site.test": [start]}, {"site.test/robots.txt": moved})
    assert "private or local" in message
    assert connected == {start}
