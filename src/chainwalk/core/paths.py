"""Paths as users write them."""

import os
from pathlib import Path


def user_path(name: str | os.PathLike[str]) -> Path:
    """With ``~`` expanded. Unlike `Path.expanduser`, it leaves an unknown user's name alone."""
    return Path(os.path.expanduser(name))  # noqa: PTH111
