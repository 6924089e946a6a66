import signal
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from contextlib import closing

import pytest

import chainwalk as cw

from samples import tangle
from servers import links, pages_of

GRAPH = tangle(60, weighted=False)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_the_same_command_resumes_and_a_finished_one_starts_afresh(serve, tmp_path, stop):
    pages, is_stuck, release = pages_of(GRAPH), threading.Event(), threading.Event()

    def answer(request):
        if len(server.paths) > 30:
            is_stuck.set()
            release.wait(60)
        return pages.get(request.path, (404, {}, ""))

    server, output = serve({}, answer), tmp_path / "links.tsv"
    command = [sys.executable, "-m", "chainwalk", "crawl", server.url + "/0", "-o", output]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        assert is_stuck.wait(60)
        process.send_signal(stop)
        assert process.wait(10) != 0
    release.set()
    assert not output.exists()

    assert "resumed with" in subprocess.run(command, capture_output=True, text=True).stderr
    assert cw.read(output).weights.nnz == GRAPH.weights.nnz - GRAPH.weights.diagonal().sum()
    assert len(set(server.paths)) == 60
    assert len(server.paths) <= 60 + 4
    assert [path.name for path in tmp_path.iterdir()] == ["links.tsv"]
    server.log.clear()
    cw.crawl(server.url + "/0", store=f"{output}.crawl")
    assert len(server.paths) == 60


@pytest.mark.parametrize("strategy", ["breadth-first", "best-first", "surfer"])
def test_a_result_that_could_not_be_saved_is_found_again_without_fetching(serve, strategy):
    server = serve(pages_of(GRAPH))
    options = {"source": server.url + "/0", "max_pages": 25, "strategy": strategy}
    with pytest.raises(OSError, match="full"), cw.crawl.crawling(**options) as first:
        raise OSError("the disk is full")
    assert cw.crawl(**options).chain == first.chain
    assert set(Counter(server.paths).values()) == {1}


@pytest.mark.parametrize("answer", [(429, {"Retry-After": "9999"}, ""), (502, {}, "")])
def test_an_outage_ends_the_crawl_and_keeps_its_progress(serve, monkeypatch, answer):
    monkeypatch.setattr("chainwalk.crawl.client._FIRST_BACKOFF", 0)
    server = serve({"/robots.txt": "", "/": links(*range(40))}, answer)
    assert "the server" in cw.crawl(server.url).stopped_by
    assert len(set(server.paths)) <= (1 + 4 if answer[0] == 429 else 1 + 5 + 4)
    server.pages["/robots.txt"] = 503, {}, ""
    assert "robots.txt" in cw.crawl(server.url).stopped_by
    server.pages["/robots.txt"], server.otherwise = "", links()
    assert set(cw.crawl(server.url).status) == {"ok"}
    assert server.paths.count("/") == 1


def test_one_page_cannot_stop_every_run(serve):
    server = serve({"/": links("/no", "/a"), "/no": (429, {"Retry-After": "9999"}, ""), "/a": ""})
    runs = [cw.crawl(server.url, concurrency=1) for _ in range(3)]
    assert [run.stopped_by is None for run in runs] == [False, False, True]
    assert runs[-1].status == ["ok", "failed", "ok"]


def test_a_store_is_never_taken_from_another_use(serve, tmp_path):
    server, store = serve({"/": links(), "/a": links()}), tmp_path / "store"
    with (
        pytest.raises(cw.InputError, match="another crawl"),
        cw.crawl.Site(server.url, store=store),
    ):
        cw.crawl(server.url, store=store)
    with pytest.raises(cw.InputError, match="unfinished crawl of"):
        cw.crawl(server.url + "/a", store=store)
    for pragma, fault in (("user_version = 2", "upgrade"), ("application_id = 0", "not a crawl")):
        with closing(sqlite3.connect(store)) as database:
            database.execute(f"PRAGMA {pragma}")
        with pytest.raises(cw.InputError, match=fault):
            cw.crawl(server.url, store=store, fresh=True)
    store.write_text("my notes, which are not a database")
    with pytest.raises(cw.InputError, match="not a database"):
        cw.crawl(server.url, store=store)
    assert store.read_text().startswith("my notes")


def test_format_version_1_opens(serve, tmp_path):
    server, store = serve({"/a": links()}), tmp_path / "store"
    with closing(sqlite3.connect(store)) as database:
        database.executescript(f"""
            PRAGMA application_id = 1668770923; PRAGMA user_version = 1;
            CREATE TABLE crawl (start TEXT, seed INTEGER, began TEXT);
            CREATE TABLE pages (url TEXT PRIMARY KEY, status TEXT, detail TEXT, refers_to TEXT,
                links TEXT, nofollow_links TEXT, digest TEXT);
            INSERT INTO crawl VALUES ('{server.url}/', 7, '2027-01-04 10:00:00');
            INSERT INTO pages VALUES ('{server.url}/', 'ok', '', NULL, '{server.url}/a', '', '00');
        """)
    assert server.arcs(cw.crawl(server.url, store=store)) == {"/>/a"}
    assert server.paths == ["/a"]
