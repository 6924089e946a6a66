"""Threads, progress bars and Ctrl-C.

Python notices Ctrl-C only between kernel calls, so long work is cut into calls of about a tenth
of a second, with `Crew.report` between them.
"""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import pairwise
from typing import Any, Protocol, Self, TypeVar, runtime_checkable

from chainwalk.core.checks import whole_number

Item = TypeVar("Item")
Result = TypeVar("Result")


@runtime_checkable
class Remote(Protocol):
    """A cluster, which a simulation takes as its `workers`."""

    @property
    def size(self) -> int: ...

    def spread(
        self, task: Callable[[Any, Any], Any], shared: Any, items: Sequence[Any]
    ) -> list[Any]: ...


Workers = int | Remote | None


def available_cores() -> int:
    """The number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def spans(length: int, most: int) -> list[slice]:
    """Cut ``range(length)`` into the fewest near-equal slices of at most `most` items."""
    count = max(1, -(-length // most))
    cuts = [length * part // count for part in range(count + 1)]
    return [slice(first, last) for first, last in pairwise(cuts)]


def awaited(future: Future[Result], seconds: float = math.inf) -> Result:
    """The result, or `TimeoutError`. Once polars is imported, Ctrl-C ends only a timed wait."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        with suppress(TimeoutError):
            future.exception(min(left, 0.2))
            break
    return future.result(0)


class Crew:
    """The threads and the progress bar of one job, as a context manager."""

    def __init__(
        self,
        workers: Workers = None,
        *,
        progress: bool = False,
        title: str = "",
        total: int = 0,
        unit: str = "",
    ) -> None:
        self.remote = (
            None
            if workers is None or type(workers) is int or not isinstance(workers, Remote)
            else workers
        )
        workers = None if self.remote else workers
        self.size = (
            available_cores() if workers is None else whole_number("workers", workers, least=1)
        )
        self._pool: ThreadPoolExecutor | None = None
        self._resources = ExitStack()
        self._finished = False
        self._advance_bar = self._open_bar(title, total, unit) if progress else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._finished = True
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)
        self._resources.close()

    def map(self, task: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """The results of `task` on each item, in order."""
        if self.size == 1 or len(items) == 1:
            return map(task, items)
        return self._in_threads(task, items)

    def run(self, task: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Run `task` on every item, and wait for them all."""
        if self.size == 1 or not 1 < len(items) <= self.size:
            return list(self.map(task, items))
        # Waking a thread takes as long as a short task, so this one does a task itself.
        others = self._in_threads(task, items[1:])
        return [task(items[0]), *others]

    def together(self, *tasks: Callable[[], Any]) -> list[Any]:
        """The results of several different tasks, run side by side."""
        return self.run(lambda task: task(), tasks)

    def report(self, amount: float) -> None:
        """Record finished work. This is also where a task stops once the job is interrupted."""
        if self._finished:
            raise CancelledError
        if self._advance_bar is not None:
            self._advance_bar(amount)

    def _in_threads(
        self, task: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        if self._pool is None:
            self._pool = ThreadPoolExecutor(self.size)
        futures = deque(self._pool.submit(task, item) for item in items)
        return (awaited(futures.popleft()) for _ in items)

    def _open_bar(self, title: str, total: int, unit: str) -> Callable[[float], None]:
        from rich.console import Console
        from rich.progress import Progress

        count = [f"{{task.completed:,.0f}} {unit}"] if unit else []
        columns: list[Any] = [*Progress.get_default_columns(), *count]
        bar = Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
        )
        task = self._resources.enter_context(bar).add_task(title, total=total or None)
        return lambda amount: bar.advance(task, amount)
