"""A crawl's progress, in SQLite.

Each response is committed as it arrives, with all its links whatever the policy. A crawl resumes
by running again with the same seed, and finding here what it had fetched. A page that failed
is tried in one more run, so that it cannot stop every one. In format version 1:

    crawl(start, seed, began)
    pages(url, status, detail, refers_to, links, nofollow_links, digest)

Links are separated by line feeds, which no address can hold.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from sys import intern

from chainwalk.core.errors import InputError
from chainwalk.core.extras import import_extra
from chainwalk.crawl.pages import Page, Status

FORMAT_VERSION = 1
_FAILED_TWICE = "twice"  # In place of a digest.
_APPLICATION_ID = int.from_bytes(b"cwlk")
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE IF NOT EXISTS crawl (start TEXT, seed INTEGER, began TEXT);
CREATE TABLE IF NOT EXISTS pages (
    url TEXT PRIMARY KEY, status TEXT, detail TEXT, refers_to TEXT,
    links TEXT, nofollow_links TEXT, digest TEXT
);
COMMIT;
"""


def default_path(start: str) -> Path:
    folder = import_extra("platformdirs", "crawl").user_cache_path("chainwalk")
    return Path(folder, f"{sha256(start.encode()).hexdigest()[:24]}.crawl")


class Store:
    """One process holds a store at a time.

    Attributes
    ----------
    seed
        The seed with which the crawl began.
    resumed
        How many pages were here already, and since when; or None.
    """

    def __init__(self, path: Path, start: str, seed: int, fresh: bool) -> None:
        self.path, self._lock, self._failed_before = path, threading.Lock(), set[str]()
        with self._guarded():
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.touch(0o600)  # A site's addresses may be private.
            self._db = sqlite3.connect(
                path, timeout=0, isolation_level=None, check_same_thread=False
            )
            try:
                self._begin(start, seed, fresh)
            except BaseException:
                self._db.close()
                raise

    def _begin(self, start: str, seed: int, fresh: bool) -> None:
        run = self._db.execute
        run("PRAGMA locking_mode = EXCLUSIVE")
        if run("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            if run("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise InputError(f"{self.path} is not a crawl store; pass another store=")
            if (version := run("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
                raise InputError(f"{self.path} has format version {version}; upgrade chainwalk")
        run("PRAGMA journal_mode = WAL")
        run("PRAGMA synchronous = NORMAL")
        self._db.executescript(_SCHEMA)
        if fresh:
            run("DELETE FROM pages")
        if not (count := run("SELECT count(*) FROM pages").fetchone()[0]):
            run("DELETE FROM crawl")
            run("INSERT INTO crawl VALUES (?, ?, datetime())", (start, seed))
        earlier, self.seed, began = run("SELECT start, seed, began FROM crawl").fetchone()
        if earlier != start:
            raise InputError(
                f"{self.path} holds an unfinished crawl of {earlier}; "
                "finish that, or pass fresh=True to discard it"
            )
        self.resumed: tuple[int, str] | None = (count, began) if count else None

    def get(self, url: str) -> Page | None:
        with self._guarded():
            row = self._db.execute("SELECT * FROM pages WHERE url = ?", (url,)).fetchone()
        if row is None:
            return None
        if row[1] == Status.FAILED and row[6] != _FAILED_TWICE:
            self._failed_before.add(url)
            return None
        links, nofollow_links = (tuple(map(intern, text.splitlines())) for text in row[4:6])
        return Page(Status(row[1]), row[2], row[3], links, nofollow_links, row[6])

    def put(self, url: str, page: Page) -> None:
        if page.status == Status.FAILED and url in self._failed_before:
            page = page._replace(digest=_FAILED_TWICE)
        if page.status != Status.DISALLOWED:
            row = url, *page[:3], "\n".join(page.links), "\n".join(page.nofollow_links), page.digest
            with self._guarded():
                self._db.execute("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def close(self, *, finished: bool) -> None:
        """A finished crawl's store is deleted, so that repeating the crawl fetches afresh."""
        with self._guarded():
            is_empty = (
                self._db.execute("SELECT 1 FROM pages WHERE status = 'ok'").fetchone() is None
            )
            self._db.close()
            if finished or is_empty:
                self.path.unlink(missing_ok=True)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.Error, OSError) as error:
            fault = "another crawl is using it" if "is locked" in str(error) else error
            raise InputError(
                f"cannot keep the crawl's progress in {self.path} ({fault}); pass another store="
            ) from None
