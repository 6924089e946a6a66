"""How much memory there is, and making many objects cheaply."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from chainwalk.core.errors import InputError

# A container's limit, under versions 2 and 1 of Linux's control groups.
_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


def available_memory() -> int:
    """The bytes that this process could still be given, by the machine, a container and ulimit."""
    room = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        if (most_addresses := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            room.append(most_addresses - used.vms)
        for limit in _CONTAINER_LIMITS:
            with suppress(OSError, ValueError):
                room.append(int(Path(limit).read_text()) - used.rss)
    return max(0, int(min(room)))


def require_memory(n_bytes: int, purpose: str, cure: str) -> None:
    """Refuse at once what the operating system would end by killing the process."""
    if n_bytes > 2**26 and n_bytes > (available := available_memory()):
        raise InputError(
            f"{purpose} would take {n_bytes / 1e9:,.1f} GB of memory, "
            f"and {available / 1e9:,.1f} GB is available; {cure}"
        )


@contextmanager
def without_collection() -> Iterator[None]:
    """Searching for cycles among millions of new objects would take longer than making them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
