"""How messages and reports write numbers and users' labels."""

import re
from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in '1 class' or '1,200 classes'."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def quoted(label: object, width: int = 80) -> str:
    """The repr of a label or a cell, cut to fit in a message."""
    text = repr(label)
    return text if len(text) <= width else text[: width - 3] + "..."


def listed(labels: Sequence[object], most: int = 3) -> str:
    """The first few labels, and how many more there are."""
    shown = ", ".join(quoted(label) for label in labels[:most])
    return shown if len(labels) <= most else f"{shown} and {len(labels) - most:,} more"


def is_web_address(text: str) -> bool:
    return text.lstrip().lower().startswith(("http://", "https://"))


def without_credentials(address: str) -> str:
    """Safe to show even if it is malformed, as when a password holds a slash."""
    return re.sub(r"(?s)^(\w+:/+|(?=[^/]*:)).*@", r"\1", address)


def printable(label: object) -> str:
    """A label as text in which control characters are spelled out, so no terminal obeys them."""
    text = str(label)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
