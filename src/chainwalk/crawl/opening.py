"""Tell an address, a folder and WARC files apart, and open each as a source of pages."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from chainwalk.core.checks import positive_number
from chainwalk.core.errors import InputError
from chainwalk.core.paths import user_path
from chainwalk.core.wording import is_web_address, without_credentials

if TYPE_CHECKING:
    from chainwalk.crawl.sources import Pages

Location = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

_WARC = re.compile(r"\.warc(\.gz)?$", re.I)


def is_site(location: str) -> bool:
    """Whether this names something to crawl, and not a graph file."""
    if is_web_address(location) or _WARC.search(location):
        return True
    return os.path.isdir(user_path(location))  # noqa: PTH112


def open_pages(
    source: Location, delay: float | None, timeout: float, served_at: str | None
) -> Pages:
    from chainwalk.crawl.folder import Folder
    from chainwalk.crawl.web import Web

    if isinstance(source, str) and is_web_address(source):
        delay = None if delay is None else positive_number("delay", delay, zero=True)
        return Web(source, delay, positive_number("timeout", timeout))
    names = [source] if isinstance(source, str | os.PathLike) else source
    paths = [user_path(name) for name in names]
    for name, path in zip(names, paths, strict=True):
        if not os.path.exists(path) or (len(paths) > 1 and path.is_dir()):  # noqa: PTH110
            raise InputError(
                f"cannot crawl {without_credentials(str(name))}; give one address that starts with "
                "http:// or https://, one folder, or WARC files that exist"
            )
    if len(paths) == 1 and paths[0].is_dir():
        archives = sorted(path for path in paths[0].iterdir() if _WARC.search(path.name))
        if not archives or any(paths[0].glob("*.htm*")):
            return Folder(paths[0], served_at)
        paths = archives
    if len(paths) == 1 and paths[0].suffix.lower() in (".html", ".htm"):
        raise InputError(f"{paths[0]} is one page; give its folder, {paths[0].parent}")
    from chainwalk.crawl.warc import Archive

    return Archive(paths)
