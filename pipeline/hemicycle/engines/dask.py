"""Dask tasks, on a running scheduler or on one inside this process.

Each thread of a Dask worker hands its tasks to a child process. So workers of any shape give the same results, and a
decoder that crashes or hangs takes down neither the worker nor its other tasks.
"""

import logging
import multiprocessing
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager, suppress
from unittest.mock import patch

import dask.config
from distributed import Client, KilledWorker, LocalCluster, Scheduler, Worker
from distributed.client import ClosedClientError

from hemicycle.core.needs import Needs
from hemicycle.engines.base import Engine
from hemicycle.engines.local import Pool
from hemicycle.engines.task import Outcome, Task, Value
from hemicycle.errors import HemicycleError, TransientError, UsageError

_CONNECT_SECONDS = 10
# Dask's watch over itself takes a twentieth of a core, and shows nothing without a dashboard.
_UNWATCHED = {"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "1s"}


class DaskEngine(Engine):
    def __init__(self, address: str | None, workers: int | None) -> None:
        super().__init__(address, workers)
        self._session = ExitStack()
        self._client: Client | None = None

    def slots(self, needs: Needs) -> int:
        with self._connected() as client:
            return sum(client.nthreads().values())

    def submit(self, task: Task[Value]) -> Future[Outcome[Value]]:
        with self._connected() as client:
            executor = client.get_executor(pure=False, retries=0)
            future: Future[Outcome[Value]] = executor.submit(_Delegated(client.id, task))
            return future

    def explain(self, error: BaseException) -> HemicycleError:
        if isinstance(error, KilledWorker | CancelledError):
            return TransientError("its Dask worker was lost")
        if isinstance(error, ImportError) or isinstance(error.__cause__, ImportError):
            cause = error.__cause__ or error
            return UsageError(f"Dask cannot run tasks ({cause}). Install this same Hemicycle on every node")
        return Pool.explain(error)

    def close(self) -> None:
        self._client = None
        self._session.close()

    @contextmanager
    def _connected(self) -> Iterator[Client]:
        if not self._client:
            # It would report a lost scheduler with tracebacks of its own.
            client_log = logging.getLogger("distributed.client")
            self._session.callback(client_log.setLevel, client_log.level)
            client_log.setLevel(logging.CRITICAL)
            try:
                client = Client(self.address or self._start_here(), timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError, TypeError) as error:
                raise UsageError(f"The Dask scheduler at {self.address} cannot be joined: {error}") from error
            self._client = client
            self._session.callback(client.close)
            self._session.callback(_stop_tasks, client)
        try:
            yield self._client
        except (OSError, ClosedClientError) as error:
            raise TransientError(f"The Dask scheduler at {self.address} was lost; run again to resume") from error

    def _start_here(self) -> LocalCluster:
        """A scheduler and a worker that talk within this process, and so need no port."""
        self._session.enter_context(dask.config.set(_UNWATCHED))
        with patch("distributed.comm.inproc.get_ip", return_value="127.0.0.1"):  # or it routes to a public resolver
            cluster = LocalCluster(
                processes=False,
                n_workers=1,
                threads_per_worker=self.workers,
                memory_limit=0,
                silence_logs=logging.CRITICAL,
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            )
        self._session.callback(cluster.close)
        cluster.sync(_stop_serving_pages, [cluster.scheduler, *cluster.workers.values()])
        return cluster


class _Children:
    """A Dask worker's child processes, by the client that they work for. Dask cannot stop a task that has begun."""

    def __init__(self) -> None:
        self._pools: dict[str, Pool] = defaultdict(Pool)
        self._dismissed: set[str] = set()
        self._lock = threading.Lock()

    def submit(self, client: str, task: Task[Value]) -> Future[Outcome[Value]]:
        with self._lock:
            if client in self._dismissed:  # while the task was waiting for a thread
                raise CancelledError
            return self._pools[client].submit(task)

    def dismiss(self, client: str) -> None:
        with self._lock:
            self._dismissed.add(client)
            self._pools.pop(client, Pool()).close()


_children = _Children()  # of the Dask worker that has imported this module


class _Delegated:
    """Dask looks inside a task's arguments and logs them, so the task travels within the function."""

    __name__ = "hemicycle"

    def __init__(self, client: str, task: Task) -> None:
        self._client, self._task = client, task

    def __call__(self) -> Outcome:
        multiprocessing.current_process().daemon = False  # a nanny's worker is a daemon, and may have no children
        return _children.submit(self._client, self._task).result()


def _stop_tasks(client: Client) -> None:
    if client.status == "running":
        with suppress(OSError):  # the scheduler may be lost at this very moment
            client.run(_dismiss, client.id, on_error="ignore", callback_timeout=_CONNECT_SECONDS)


def _dismiss(client: str) -> None:
    _children.dismiss(client)


async def _stop_serving_pages(nodes: list[Scheduler | Worker]) -> None:
    """Each node opens a port for its pages, even without a dashboard."""
    for node in nodes:
        node.http_server.stop()
