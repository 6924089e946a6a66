"""Users' labels, made short enough to draw and kept as plain text."""

from collections import Counter
from collections.abc import Iterable
from itertools import takewhile

from chainwalk.core.wording import printable


def short_names(labels: Iterable[object], most: int = 28) -> list[str]:
    """Long labels lose the folders and the suffix that all share, and then their middles."""
    names = [printable(label) for label in labels]
    if len(names) > 1 and max(map(len, names)) > min(most, 16):
        shared = _shared_folders(names)
        # A path keeps its first slash, and a host does not get one.
        names = [name[len(shared) + shared.endswith(":/") :] for name in names]
        if all(name.endswith(".html") for name in names):
            names = [name.removesuffix(".html") for name in names]
    head, tail = most // 3, most - most // 3 - 1
    names = [name if len(name) <= most else f"{name[:head]}…{name[-tail:]}" for name in names]
    repeats = Counter(names)
    return [
        name if repeats[name] == 1 else f"{name} ({names[: at + 1].count(name)})"
        for at, name in enumerate(names)
    ]


def _shared_folders(names: list[str]) -> str:
    levels = zip(*(name.split("/")[:-1] for name in names), strict=False)
    return "/".join(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))


def as_text(name: str) -> str:
    """So that matplotlib does not take it for mathematics."""
    return name.replace("$", r"\$")


def tick_labels(labels: Iterable[object], most: int = 28) -> list[str]:
    return list(map(as_text, short_names(labels, most)))
