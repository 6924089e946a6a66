"""What both rankings share: the cluster, the graph, the scratch folder and the output."""

import os
import re
import tempfile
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

_READING = {"directed", "weight", "source", "target", "header", "separator"}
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
        raise InputError(f"{unknown.pop()} is not an option on a cluster")
    if not hasattr(edges, "to_delayed"):
        find_files(edges)
    destination = None if output is None else user_path(output).resolve()
    if destination is not None and destination.exists():
        _require_ours(destination)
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
                "pass scratch= with a folder that all machines share"
            )
        graph = load(edges, opened, Options(**reading), partitions)
        yield Exchange(graph, work), destination and draft
        if destination is not None:
            if destination.exists():
                _require_ours(destination)
                destination.rename(staging / "old")
            draft.rename(destination)


def _require_ours(folder: Path) -> None:
    if not folder.is_dir() or not all(_OUR_PART.fullmatch(each.name) for each in folder.iterdir()):
        raise InputError(f"{folder} exists, and is not an earlier ranking's folder; choose another")


@contextmanager
def _folder(parent: Path | None) -> Iterator[Path]:
    try:
        folder = tempfile.TemporaryDirectory(
            prefix=".chainwalk-", dir=parent, ignore_cleanup_errors=True
        )
    except OSError as error:
        raise InputError(f"cannot write in {parent}: {error.strerror}") from None
    with folder as name:
        yield Path(name)


def _sees(folders: list[Path]) -> bool:
    return all(os.access(folder, os.W_OK) for folder in folders)
