"""What both rankings share: the cluster, the graph, the scratch folder and the output."""

import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from chainwalk.cluster.connection import using
from chainwalk.cluster.exchange import Exchange
from chainwalk.cluster.graph import load
from chainwalk.cluster.pieces import find_files
from chainwalk.core.errors import InputError
from chainwalk.core.paths import user_path
from chainwalk.io.parsed import Options

Folder = str | os.PathLike[str] | None

_READING = {"directed", "weight", "source", "target", "header", "separator", "format"}
_OUR_PART = re.compile(r"ranks-\d{5}\.parquet")


@contextmanager
def job(
    edges: Any,
    cluster: Any,
    output: Folder,
    scratch: Folder = None,
    partitions: int | None = None,
    **reading: Any,
) -> Iterator[tuple[Exchange, Path | None]]:
    """An exchange on the loaded graph, and the folder that will become `output` on success."""
    if unknown := set(reading) - _READING:
        raise InputError(f"{unknown.pop().replace('_', '-')} is not an option on a cluster")
    destination = None if output is None else user_path(output).resolve()
    if destination is not None and destination.exists():
        _require_ours(destination)
    if not hasattr(edges, "to_delayed"):
        edges = find_files(edges, destination)
    place = destination and destination.parent if scratch is None else user_path(scratch).resolve()
    with (
        _folder(place) as work,
        _folder(destination.parent if destination else work) as staging,
        using(cluster) as opened,
    ):
        (draft := staging / "new").mkdir()
        if not all(opened.client.run(_sees, [work, draft]).values()):
            raise InputError(
                f"a worker cannot write to {work.parent} or the output's folder; "
                "pass scratch= with a folder that all machines share, and that the workers' "
                "user may write to under your umask"
            )
        graph = load(edges, opened, Options(**reading), partitions)
        yield Exchange(graph, work), destination and draft
        if destination is not None:
            _replace(destination, draft, staging / "old")


def _replace(destination: Path, draft: Path, aside: Path) -> None:
    try:
        if destination.exists():
            _require_ours(destination)
            destination.rename(aside)
        draft.rename(destination)
    finally:
        if aside.exists() and not destination.exists():
            aside.rename(destination)


def _require_ours(folder: Path) -> None:
    if not folder.is_dir() or not all(_OUR_PART.fullmatch(each.name) for each in folder.iterdir()):
        raise InputError(f"{folder} exists, and is not an earlier ranking's folder; choose another")


@contextmanager
def _folder(parent: Path | None) -> Iterator[Path]:
    """Private in the temporary folder; elsewhere the umask rules, for workers of other users."""
    folder = (parent or Path(tempfile.gettempdir())) / f".chainwalk-{uuid.uuid4().hex}"
    try:
        folder.mkdir(0o777 if parent else 0o700)
    except OSError as error:
        raise InputError(f"cannot write in {folder.parent}: {error.strerror}") from None
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _sees(folders: list[Path]) -> bool:
    return all(os.access(folder, os.W_OK) for folder in folders)
