"""Tasks that go to Dask together. `dask.delayed` takes cubic time over an all-to-all exchange."""

from collections.abc import Callable, Sequence
from operator import getitem
from typing import Any
from uuid import uuid4

from dask.task_spec import List, Task, TaskRef


class Plan:
    """An argument may be a future, an earlier call's result, or a list of such things."""

    def __init__(self, client: Any) -> None:
        self._client, self._name, self._tasks = client, uuid4().hex, dict[Any, Any]()

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        key = f"{function.__name__.strip('_')}-{self._name}", len(self._tasks)
        given = (List(*each) if type(each) is list else each for each in arguments)
        self._tasks[key] = Task(key, function, *given)
        return TaskRef(key)

    def parts(self, result: Any, count: int) -> list[Any]:
        """Each item of a result on its own, so that it alone is sent where it is needed."""
        return [self.call(getitem, result, at) for at in range(count)]

    def start(self, results: Sequence[Any]) -> list[Any]:
        """A future for each."""
        return list(self._client.get(self._tasks, [each.key for each in results], sync=False))
