"""What the column names of a table of edges mean, in a file or in a data frame."""

import re
from collections.abc import Sequence
from functools import lru_cache

from chainwalk.core.errors import InputError
from chainwalk.core.wording import listed

# Where a table has several of these, the earlier wins: a crawler's export has Source and
# Destination, and also a Target column for the HTML attribute of that name.
_SOURCES = "source src from origin orig start tail sender citing follower referrer prev u"
_TARGETS = "destination dest dst target tgt trg to end head receiver recipient cited followee"
_TARGETS += " followed next curr sink v"
_WEIGHTS = "weight weights probability prob p rate count counts value frequency freq w wt n"
_WEIGHTS += " strength flow"
_NOT_WEIGHTS = "time timestamp ts t date datetime day month year epoch unixtime created updated"
_NOT_WEIGHTS += " at length distance dist km miles id key index unnamed row label type kind"
_FILLERS = {"id", "node", "url", "page", "state", "name", "vertex", "edge", "link", "label"}
_PAIR_SUFFIXES = [("1", "2"), ("0", "1"), ("a", "b"), ("i", "j"), ("x", "y")]


def words_of(name: str) -> list[str]:
    """'FromNodeId', 'from_node_id' and 'From node ID' are all ['from', 'node', 'id']."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|\w", name)]


@lru_cache(1_000)
def _stem(name: str) -> str:
    words = "".join(word for word in words_of(name) if word != "_")
    return re.sub(f"^({'|'.join(_FILLERS)})+|({'|'.join(_FILLERS)})+$", "", words) or words


def _first_of(vocabulary: str, keys: Sequence[str]) -> int | None:
    return next((keys.index(word) for word in vocabulary.split() if word in keys), None)


def find_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """The positions of the source and target columns, if the names tell."""
    stems = [_stem(name) for name in names]
    source, target = _first_of(_SOURCES, stems), _first_of(_TARGETS, stems)
    if source is not None and target is not None:
        return source, target
    # Otherwise two names that differ only in such a word, as from_city and to_city do.
    words = [[word for word in words_of(name) if word != "_"] for name in names]
    sources, targets = set(_SOURCES.split()), set(_TARGETS.split())
    for source, left in enumerate(words[:64]):
        for target, right in enumerate(words[:64]):
            only_left, only_right = set(left) - set(right), set(right) - set(left)
            if len(only_left) == len(only_right) == 1 and (
                only_left <= sources and only_right <= targets
            ):
                return source, target
    return None


def find_numbered_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """The positions of a pair such as node1 and node2, which could also be two states."""
    keys = ["".join(words_of(name)).replace("_", "") for name in names]
    for source, key in enumerate(keys):
        for first, second in _PAIR_SUFFIXES:
            if len(key) > 2 and key.endswith(first) and key[:-1] + second in keys:
                return source, keys.index(key[:-1] + second)
    return None


def is_weight(name: str) -> bool:
    return _stem(name) in _WEIGHTS.split() or bool(
        {"weight", "probability", "count", "frequency"} & set(words_of(name))
    )


def is_never_weight(name: str) -> bool:
    """Whether a name stands for a time, a length or an identifier."""
    return not name.strip() or not set(words_of(name)).isdisjoint(_NOT_WEIGHTS.split())


def find_weight(names: Sequence[str], numeric: Sequence[int]) -> int | None:
    """Which of the further columns that hold numbers is the weight. An unclear case is refused."""
    weights = [column for column in numeric if is_weight(names[column])]
    if weights:
        best = _first_of(_WEIGHTS, [_stem(names[column]) for column in weights])
        return weights[best or 0]
    unknown = [names[column] for column in numeric if not is_never_weight(names[column])]
    if unknown:
        raise InputError(
            f"the numbers under {listed(unknown)} may or may not be weights; "
            f"pass weight={unknown[0]!r} to use them, or weight=None to ignore them"
        )
    return None


def find_column(names: Sequence[str], wanted: str | int, option: str) -> int:
    """The position of the column that an option names, or numbers from 0."""
    if isinstance(wanted, str):
        for keys, key in ((names, wanted), ([n.casefold() for n in names], wanted.casefold())):
            if key in keys:
                return list(keys).index(key)
    if str(wanted).isdecimal() and int(wanted) < len(names):
        return int(wanted)
    known = f"{listed(names, most=12)}, or " if any(names) else ""
    raise InputError(
        f"{option}={wanted!r} is not a column; the columns are {known}0 to {len(names) - 1}"
    )
