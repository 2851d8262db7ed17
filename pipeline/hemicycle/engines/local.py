"""Worker processes on this machine. No port is opened."""

import os
import re
import signal
import threading
import time
from concurrent.futures import Future

import loky
from loky.process_executor import TerminatedWorkerError

from hemicycle.core.needs import Needs
from hemicycle.engines.base import Crash, Engine
from hemicycle.engines.task import SINGLE_THREADED, Outcome, Task, Value
from hemicycle.errors import HemicycleError, TransientError

_IDLE_SECONDS = 300  # then a worker exits and frees its models
_ENVIRONMENT = SINGLE_THREADED | {
    "PYTHONFAULTHANDLER": "",  # a crash is reported as a failure, not as a traceback
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e9",  # by default, loading the models would pass for a leak
}


class _Worker:
    """A pool of one process, so that a crash is pinned on the task that caused it and harms no other."""

    def __init__(self) -> None:
        self.pool = loky.ProcessPoolExecutor(
            1, timeout=_IDLE_SECONDS, initializer=_follow_parent, initargs=(os.getpid(),), env=_ENVIRONMENT
        )
        self.task: Future | None = None

    @property
    def is_free(self) -> bool:
        return self.task is None or self.task.done()


class Pool:
    """As many processes as there are tasks at once. Any thread may use it."""

    def __init__(self) -> None:
        self._workers: list[_Worker] = []
        self._lock = threading.RLock()

    def submit(self, task: Task[Value]) -> Future[Outcome[Value]]:
        with self._lock:
            worker = next((worker for worker in self._workers if worker.is_free), None)
            if worker is None:
                self._workers.append(worker := _Worker())
            try:
                worker.task = worker.pool.submit(task)
            except loky.BrokenProcessPool:
                self._workers.remove(worker)
                return self.submit(task)
            return worker.task

    def close(self) -> None:
        with self._lock:
            while self._workers:
                self._workers.pop().pool.shutdown(kill_workers=True)

    @staticmethod
    def explain(error: BaseException) -> HemicycleError:
        if not isinstance(error, TerminatedWorkerError):
            return HemicycleError(f"unexpected {type(error).__name__}: {error}")
        if re.search("SIGKILL|SIGTERM", str(error)):  # loky gives the signal only in its message
            return TransientError("its worker was killed, perhaps for lack of memory")
        return Crash()


class LocalEngine(Engine):
    def __init__(self, address: str | None, workers: int | None) -> None:
        super().__init__(address, workers)
        self._pool = Pool()

    def slots(self, needs: Needs) -> int:
        return self.workers or 1

    def submit(self, task: Task[Value]) -> Future[Outcome[Value]]:
        return self._pool.submit(task)

    def explain(self, error: BaseException) -> HemicycleError:
        return Pool.explain(error)

    def close(self) -> None:
        self._pool.close()


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
