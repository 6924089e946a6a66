"""Checks of the arguments that many functions share."""

from numbers import Integral, Real
from typing import Any, get_args

from chainwalk.core.errors import InputError

_LONGEST_RUN = 10**15


def whole_number(name: str, value: object, *, least: int = 0) -> int:
    """`value` as an int. A float such as 1e6 is accepted when it is whole."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return int(value)


def run_length(name: str, value: object, *, least: int = 0) -> int:
    """The size of a simulation that stores nothing, and so meets no limit of memory."""
    length = whole_number(name, value, least=least)
    if length > _LONGEST_RUN:
        raise InputError(f"{name} may be at most {_LONGEST_RUN:.0e}; more would take months")
    return length


def fraction(name: str, value: object, *, zero: bool = True, one: bool = True) -> float:
    """`value` as a float between 0 and 1; `zero` and `one` say whether the ends are allowed."""
    if isinstance(value, Real):
        number = float(value)
        if 0 < number < 1 or (zero and number == 0) or (one and number == 1):
            return number
    interval = f"{'[' if zero else '('}0, 1{']' if one else ')'}"
    raise InputError(f"{name} must be a number in {interval}, not {value!r}")


def positive_number(name: str, value: object, *, zero: bool = False) -> float:
    """`value` as a finite float above 0; `zero` says whether 0 is allowed."""
    if isinstance(value, Real) and (0 < float(value) < 1e300 or (zero and value == 0)):
        return float(value)
    raise InputError(
        f"{name} must be a {'number, 0 or more' if zero else 'positive number'}, not {value!r}"
    )


def one_of(name: str, value: object, choices: Any) -> int:
    """The place of `value` among the values of a Literal type."""
    allowed = get_args(choices)
    if not isinstance(value, str) or value not in allowed:
        *others, last = map(repr, allowed)
        raise InputError(f"{name} must be {', '.join(others)} or {last}, not {value!r}")
    return allowed.index(value)
