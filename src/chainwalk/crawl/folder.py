"""A folder of HTML, read as a static server would serve it. Pages are named by their paths."""

import os
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote

from chainwalk.core.errors import InputError
from chainwalk.crawl.pages import MOST_BYTES, Page, Status, page_of_html
from chainwalk.crawl.sources import Pages
from chainwalk.crawl.urls import path_of, resolve, site_of

_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_INDEXES = ("index.html", "index.htm")
_KEPT_IN_PATHS = "/!$&'()*+,;=:@[]|"


class Folder(Pages):
    """`served_at` is the folder's public address, for pages that link to it in full."""

    def __init__(self, folder: Path, served_at: str | None) -> None:
        self.name, self._root = str(folder), folder.resolve()
        address = served_at or "http://folder.invalid"
        self._prefix = (resolve(address, "") or "").removesuffix("/")
        if not self._prefix:
            raise InputError("served_at must be an http or https address")
        files = (
            Path(parent, name).resolve()
            for parent, _, names in os.walk(self._root)
            for name in names
            if name.lower().endswith(_HTML_SUFFIXES) and Path(parent, name).is_file()
        )
        paths = {self._path_of(file) for file in files if file.is_relative_to(self._root)}
        self.listed = sorted(paths, key=lambda path: ("/index." not in path, path.count("/"), path))
        if not self.listed:
            raise InputError(f"{folder}: the folder holds no HTML file")
        self.start, self._name_of = self.listed[0], cache(self._find_name)

    def holds(self, url: str) -> bool:
        return url.startswith("/")

    def fetch(self, url: str) -> Page:
        try:
            if (file := self._file_at(url.partition("?")[0])) is None:
                return Page(Status.BROKEN, "no such file in the folder")
            if file.suffix.lower() not in _HTML_SUFFIXES:
                return Page(Status.NOT_HTML, file.suffix)
            with file.open("rb") as stream:
                page = page_of_html(self._prefix + url, stream.read(MOST_BYTES + 1))
        except OSError as error:
            return Page(Status.FAILED, error.strerror or "unreadable")
        return page._replace(
            refers_to=page.refers_to and self._name_of(page.refers_to),
            links=tuple(map(self._name_of, page.links)),
            nofollow_links=tuple(map(self._name_of, page.nofollow_links)),
        )

    def _file_at(self, path: str) -> Path | None:
        """Symbolic links and encoded dots are resolved before the file is checked to be inside."""
        named = f"{self._root}{unquote(path, errors='surrogateescape')}"
        for name in (named, *(f"{named}/{index}" for index in _INDEXES), f"{named}.html"):
            # Unlike Path's, this test takes an overlong or malformed name for a missing file.
            if os.path.isfile(name):  # noqa: PTH113
                file = Path(name).resolve()
                return file if file.is_relative_to(self._root) else None
        return None

    def _path_of(self, file: Path) -> str:
        return "/" + quote(os.fsencode(file.relative_to(self._root).as_posix()), _KEPT_IN_PATHS)

    def _find_name(self, url: str) -> str:
        """All the ways of writing a file's path give one name. The query is left as it is."""
        top = path_of(self._prefix)
        if site_of(url) != site_of(self._prefix) or not path_of(url).startswith(top + "/"):
            return url
        path, mark, query = path_of(url).removeprefix(top).partition("?")
        file = self._file_at(path)
        return (path if file is None else self._path_of(file)) + mark + query
