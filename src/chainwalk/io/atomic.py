"""Write a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from xopen import xopen

from chainwalk.core.errors import InputError
from chainwalk.core.paths import user_path


@contextmanager
def replacing(location: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A stream that takes the path's place once it is complete, compressed if the name says so."""
    path = user_path(location)
    try:
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            with path.open("wb") as stream:
                yield stream
            return
        path = path.resolve()
        draft = path.with_name(f".{secrets.token_hex(6)}{path.suffix.lower()}")
        try:
            draft.touch(exist_ok=False)
            if path.exists():
                shutil.copymode(path, draft)
            with xopen(draft, "wb", threads=0) as stream:
                yield stream
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {location}: {error.strerror or error}") from None
