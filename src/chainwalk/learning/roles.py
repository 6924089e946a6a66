"""Which columns of a table hold the states, tell sequences apart, and give the time."""

import re
from collections.abc import Callable, Sequence

from chainwalk.core.column_names import find_column, words_of
from chainwalk.core.wording import listed
from chainwalk.learning.times import Fault

Column = str | int | None
Columns = Column | Sequence[str | int]

_ROLES = {
    "time": "time timestamp datetime date day week month quarter year t ts step period wave turn "
    "epoch position",
    "id": "id session user subject patient customer visitor person sequence seq track trajectory "
    "walker run series animal firm company issuer uid station",
    "state": "state states status event action page url label rating symbol category regime stage "
    "weather class value",
}
_NO_MOMENT = {
    "spent",
    "duration",
    "response",
    "reaction",
    "elapsed",
    "load",
    "wait",
    "of",
    "on",
    "birth",
}
_PARTS_OF_TIME = [["year", "month", "day"], ["year", "month"], ["date", "time"]]
_NUMBERED = re.compile(r"(\D*)\d[-\d/.Q]*", re.I)


def role_of(name: str) -> str | None:
    """'state', 'id' or 'time', by the last word that tells: 'event_time' and 'state_id' do."""
    words = [word for word in words_of(name) if word != "_"]
    roles = [role for word in words for role, known in _ROLES.items() if word in known.split()]
    if len(words) > 1 and words[-1] in ("at", "on"):
        return "time"
    if "time" in roles and _NO_MOMENT.intersection(words):
        return None
    return "state" if roles == ["state", "id"] else roles[-1] if roles else None


def numbered_run(names: Sequence[str]) -> list[int]:
    """The last columns in order of number, if they are like time1, time2 or 2019, 2020."""
    stems = [found[1] if (found := _NUMBERED.fullmatch(name)) else None for name in names]
    run = [at for at, stem in enumerate(stems) if stem is not None and stem == stems[-1]]
    others = {role_of(name) for at, name in enumerate(names) if at not in run}
    if len(run) < 2 or others & {"state", "time"}:
        return []
    numbers = {at: re.findall(r"\d+", names[at]) for at in run}
    if all(len(each) == 1 or len(each[0]) == 4 for each in numbers.values()):
        run.sort(key=lambda at: list(map(int, numbers[at])))
    return run


def assign_roles(
    names: list[str], asked: dict[str, Columns], holds_words: Callable[[int], bool], error: Fault
) -> dict[str, list[int]]:
    """The columns for "state", "id" and "time": those asked for, or else those named so."""
    place: dict[str, list[int]] = {}
    for role, given in asked.items():
        if isinstance(given, str) and given not in names:
            given = [] if given == "none" and role != "state" else given.split(",")
        if given is not None:
            wanted = [given] if isinstance(given, str | int) else given
            place[role] = [find_column(names, name, role) for name in wanted]
    free = [at for at in range(len(names)) if not any(at in each for each in place.values())]
    for role in ("id", "time"):
        found = {names[at].lower(): at for at in free if role_of(names[at]) == role}
        if role in place or len(names) == 1:
            continue
        parts = next((each for each in _PARTS_OF_TIME if set(each) == set(found)), list(found)[:1])
        if len(parts) < len(found):
            shown = listed([names[at] for at in found.values()])
            raise error(
                f"{shown} could each be the {role}; pass {role}= with one, several or 'none'", None
            )
        place[role] = [found[part] for part in parts]
        free = [at for at in free if at not in place[role]]
    if "state" not in place:
        named = [at for at in free if role_of(names[at]) == "state"]
        place["state"] = free if len(free) == 1 else named or list(filter(holds_words, free))
    if len(place["state"]) != 1:
        choices = listed([names[at] or at for at in place["state"] or free or range(len(names))], 6)
        raise error(
            f"it is not clear which column holds the states; pass state= with one of {choices}",
            None,
        )
    return {role: place[role] for role in ("state", "id", "time") if place.get(role)}
