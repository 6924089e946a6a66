"""Start or reach a Dask cluster."""

import asyncio
import logging
import ssl
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, Self

import distributed

from chainwalk.cluster.plan import Plan
from chainwalk.core.checks import whole_number
from chainwalk.core.errors import ChainwalkError, InputError
from chainwalk.core.threads import available_cores, awaited
from chainwalk.core.wording import without_credentials

_PATIENCE = 10


class Cluster:
    """Pass it as `cluster=` to a ranking, or as `workers=` to a simulation."""

    def __init__(self, client: Any, resources: ExitStack | None = None) -> None:
        self.client, self._resources = client, resources or ExitStack()
        self._shared: tuple[object, Any] = self, None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._shared = self, None
        self._resources.close()

    @property
    def size(self) -> int:
        """How many tasks can run at once."""
        return max(1, sum(self.client.nthreads().values()))

    @property
    def memory_per_task(self) -> float:
        workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
        return min(
            ((each["memory_limit"] or 2**33) / each["nthreads"] for each in workers), default=2**30
        )

    def map(self, function: Callable[..., Any], *columns: Iterable[Any]) -> list[Any]:
        """A future for the function of each row of arguments. The shortest column ends them."""
        plan = Plan(self.client)
        return plan.start([plan.call(function, *row) for row in zip(*columns, strict=False)])

    def gather(self, futures: Sequence[Any]) -> list[Any]:
        try:
            return list(self.client.gather(list(futures)))
        except distributed.KilledWorker:
            raise ChainwalkError(
                "one task has killed several workers, most likely for want of memory; "
                "raise their memory, or pass more partitions="
            ) from None

    def spread(
        self, task: Callable[[Any, Any], Any], shared: Any, items: Sequence[Any]
    ) -> list[Any]:
        """``task(shared, item)`` for each item. `shared` is sent once, and again if it is lost."""
        if self._shared[0] is not shared:
            self._shared = (
                shared,
                self.client.submit(_same, shared, key=f"shared-{uuid.uuid4().hex}"),
            )
        return self.gather(
            [self.client.submit(task, self._shared[1], item, pure=False) for item in items]
        )


def _same(value: Any) -> Any:
    return value


def connect(
    address: str = "local", *, workers: int | None = None, memory_limit: str | float = "auto"
) -> Cluster:
    """Reach a running ``dask scheduler``, or with "local" start processes that listen on loopback.

    `workers` and each one's `memory_limit`, such as "4GB", are for a local cluster. A script that
    starts one needs ``if __name__ == "__main__":``.
    """
    with ExitStack() as resources:
        target: Any = address
        if address == "local":
            count = (
                available_cores() if workers is None else whole_number("workers", workers, least=1)
            )
            target = resources.enter_context(_local(count, memory_limit))
        try:
            if address != "local":
                with ThreadPoolExecutor(1) as pool:  # A notebook's thread has its own event loop.
                    awaited(pool.submit(asyncio.run, _greet(address)))
            client = resources.enter_context(
                distributed.Client(target, timeout=_PATIENCE, set_as_default=False)
            )
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"cannot reach a Dask scheduler at {without_credentials(address)}: {_cause(error)}"
            ) from None
        try:
            client.wait_for_workers(1, timeout=3 * _PATIENCE)
        except TimeoutError:
            raise InputError("the scheduler has no worker; start some with `dask worker`") from None
        return Cluster(client, resources.pop_all())


@contextmanager
def using(cluster: Any) -> Iterator[Cluster]:
    """A `Cluster`, a Dask client or an address. Only what is opened here is closed here."""
    if isinstance(cluster, str):
        with connect(cluster) as opened:
            yield opened
    else:
        yield cluster if isinstance(cluster, Cluster) else Cluster(cluster)


def _cause(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "a file named in Dask's TLS settings does not exist"
    if isinstance(error, TypeError) and "ssl_context" in str(error):
        return "TLS needs Dask's setting distributed.comm.tls.ca-file, and a client certificate"
    if (
        isinstance(error, OSError)
        and not isinstance(error, ssl.SSLError)
        and "SSL" not in str(error)
    ):
        return "no answer; start one with `dask scheduler`, write tls:// for TLS, or use 'local'"
    return without_credentials(str(error))


async def _greet(address: str) -> None:
    """Dask's client would wait for ever on a port that accepts and then says nothing."""
    settings = distributed.Security().get_connection_args("client")
    async with asyncio.timeout(_PATIENCE):
        await (await distributed.comm.connect(address, _PATIENCE, **settings)).close()


def _local(workers: int, memory_limit: str | float) -> Any:
    loopback = "127.0.0.1"
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=memory_limit,
        host=loopback,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": f"{loopback}:0", "dashboard": False},
        worker_dashboard_address=None,
        silence_logs=logging.CRITICAL,
        # polars would keep freed memory for a while, which counts against a worker's limit.
        env={"POLARS_MAX_THREADS": "1", "_RJEM_MALLOC_CONF": "dirty_decay_ms:0,muzzy_decay_ms:0"},
    )
