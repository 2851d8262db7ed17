"""Ray tasks, on a running cluster or on one that is started here for the run."""

import logging
import os
import secrets
import site
import socket
from concurrent.futures import Future, wait
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import ray
from ray import exceptions
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

from hemicycle.core.needs import Needs
from hemicycle.engines.base import Crash, Engine
from hemicycle.engines.task import SINGLE_THREADED, Outcome, Task, Value
from hemicycle.errors import HemicycleError, TransientError, UsageError

_OBJECT_STORE_BYTES = 1 << 28  # features go through the archive, so only summaries are held here
_CONNECT_SECONDS = 10
_CANCEL_SECONDS = 10
_LOSSES = (
    exceptions.NodeDiedError,
    exceptions.LocalRayletDiedError,
    exceptions.ObjectLostError,
    exceptions.TaskCancelledError,
)


class RayEngine(Engine):
    def __init__(self, address: str | None, workers: int | None) -> None:
        super().__init__(address, workers)
        self._session: ExitStack | None = None
        self._unfinished: dict[Future, ray.ObjectRef] = {}

    def slots(self, needs: Needs) -> int:
        self._open()
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        wanted = {"CPU": 1, "memory": needs.memory, "GPU": needs.gpus}
        return sum(int(min(node.get(name, 0) // each for name, each in wanted.items() if each)) for node in nodes)

    def submit(self, task: Task[Value]) -> Future[Outcome[Value]]:
        self._open()
        # A cluster that was started here has the workers that were asked for, whatever Ray thinks of the memory.
        remote = _remote(task.needs.memory, None) if self.address else _remote(0, str(Path.home()))
        if task.needs.gpus:
            if not self.address and ray.cluster_resources().get("GPU", 0) < task.needs.gpus:
                raise UsageError("Ray finds no GPU on this machine; use --device cpu")
            remote = remote.options(num_gpus=task.needs.gpus)
        reference = remote.remote(task)
        future: Future[Outcome[Value]] = reference.future()
        self._unfinished[future] = reference
        future.add_done_callback(self._unfinished.pop)
        return future

    def explain(self, error: BaseException) -> HemicycleError:
        if isinstance(error, exceptions.WorkerCrashedError):
            return Crash()
        if isinstance(error, exceptions.OutOfMemoryError):
            return TransientError("its node ran out of memory")
        if isinstance(error, _LOSSES):
            return TransientError("its node was lost")
        cause = str(error).strip().rpartition("\n")[2]
        return UsageError(f"Ray's workers cannot run tasks ({cause}). Install this same Hemicycle on every node")

    def close(self) -> None:
        if self._session:
            self._session.close()
        self._session = None

    def _open(self) -> None:
        if self._session:
            return
        with ExitStack() as session:
            if not ray.is_initialized():
                if self.address:
                    _connect(self.address, session)
                else:
                    _start_here(self.workers, session)
            elif not self.address:
                raise UsageError('This process is connected to Ray already; pass address="auto" to use that cluster')
            session.callback(self._stop_tasks)
            self._session = session.pop_all()

    def _stop_tasks(self) -> None:
        """Disconnecting would end them too, but the connection may be the caller's."""
        unfinished, self._unfinished = self._unfinished.copy(), {}
        for reference in unfinished.values():
            ray.cancel(reference, force=True)
        wait(unfinished, _CANCEL_SECONDS)


@cache
def _remote(memory: int, home: str | None) -> Any:
    """Workers that were started here get their home back, as it may hold the credentials for S3."""
    environment = SINGLE_THREADED | ({"HOME": home} if home else {})
    return ray.remote(
        num_cpus=1, max_retries=0, scheduling_strategy="SPREAD", runtime_env={"env_vars": environment}, memory=memory
    )(_perform)


def _perform(task: Task[Value]) -> Outcome[Value]:
    return task()


def _connect(address: str, session: ExitStack) -> None:
    if address.startswith(("http://", "https://")):
        raise UsageError(f"{address} is for `hemicycle submit`. On a node of the cluster, use --address auto")
    try:
        if address != "auto" and "://" not in address:  # Ray itself would knock for many minutes
            head = urlsplit(f"//{address}")
            socket.create_connection((head.hostname, head.port or 0), _CONNECT_SECONDS).close()
        _init(session, address)
    except (OSError, ValueError, RuntimeError) as error:
        raise UsageError(f"The Ray cluster at {address} cannot be joined: {error}") from error


def _start_here(workers: int | None, session: ExitStack) -> None:
    """A cluster that listens on loopback, admits only this process, calls nobody and leaves the user's home alone."""
    home = session.enter_context(TemporaryDirectory(prefix="hemicycle-ray-"))
    # Ray asks the clouds' metadata addresses where it is, unless it finds this file. There is no switch.
    (Path(home) / "ray_bootstrap_config.yaml").write_text("{}")
    environment = {
        "HOME": home,
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # binds loopback, on every system
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_enable_metrics_collection": "false",
        "RAY_worker_niceness": "0",
    }
    forget_token = AuthenticationTokenLoader.instance().reset_cache
    forget_token()
    session.callback(forget_token)
    # Ray reads the loopback switch only on import, and this process may join a real cluster afterwards.
    session.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
    with patch.dict(os.environ, environment):
        try:
            _init(session, "local", num_cpus=workers, include_dashboard=False, object_store_memory=_OBJECT_STORE_BYTES)
        except Exception as error:  # Ray raises the base class when a busy machine starts it too slowly
            raise TransientError(f"Ray could not be started here: {error}") from error


def _init(session: ExitStack, address: str, **options: Any) -> None:
    session.callback(ray.shutdown)
    # Ray would record the command line, where an input may be a signed address. There is no switch.
    with patch("ray._private.utils.get_entrypoint_name", return_value="hemicycle"):
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
