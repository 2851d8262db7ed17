"""What all engines share: bounded work in flight, and the only retries that there are."""

import hashlib
import math
import tempfile
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

from hemicycle.core.addresses import redact_all
from hemicycle.core.needs import USUAL_NEEDS, Needs
from hemicycle.core.progress import log
from hemicycle.core.storage import Location
from hemicycle.engines.task import Outcome, Task, Value
from hemicycle.errors import BadInput, HemicycleError, StorageFault, TransientError, UnexpectedError, UsageError

Item = TypeVar("Item")

ATTEMPTS = 3
_SPARE_TASKS = 32  # what an autoscaler sees waiting when it has no workers yet
_RECOUNT_SECONDS = 2
_REMINDER_SECONDS = 60


class Crash(HemicycleError):
    """A task ended its own worker process, as when a decoder crashes or hangs."""


@dataclass
class _PendingTask(Generic[Item]):
    item: Item
    attempts: int = 0
    crashes: int = 0


class Engine(ABC):
    """Runs plain functions in worker processes. A subclass says how to start one task, and why one was lost."""

    def __init__(self, address: str | None, workers: int | None) -> None:
        self.address = address
        self.workers = workers  # None only on a cluster, of which it then uses all
        self.precondition: Callable[[], None] | None = None  # checked by the worker before each task
        self.tracebacks: Location | None = None  # the folder for those of unexpected errors; else a temporary one
        self._slots = 0
        self._counted = self._reminded = -math.inf

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def slots(self, needs: Needs) -> int:
        """How many such tasks the present workers can run at once."""

    @abstractmethod
    def submit(self, task: Task[Value]) -> Future[Outcome[Value]]:
        """Start a task, to be tried once."""

    @abstractmethod
    def explain(self, error: BaseException) -> HemicycleError:
        """Why a future failed: a Crash, a TransientError if its worker was taken away, or a UsageError."""

    @abstractmethod
    def close(self) -> None:
        """Stop what this engine started, running tasks included. The next task starts it again."""

    def capacity(self) -> int:
        """How many tasks with the usual needs can run at once; at least 1."""
        return max(self.workers or self.slots(USUAL_NEEDS), 1)

    def map(
        self, function: Callable[[Item], Value], items: Iterable[Item], needs: Needs = USUAL_NEEDS
    ) -> Iterator[tuple[Item, Outcome[Value]]]:
        """Each item with the outcome of its task, as they finish. Items are taken only as workers become free.

        A crash or a TransientError is tried up to ATTEMPTS times. A UsageError or a lasting StorageFault is raised, and
        stops all the other tasks.
        """
        fresh = (_PendingTask(item) for item in items)
        again: deque[_PendingTask[Item]] = deque()
        flying: dict[Future[Outcome[Value]], _PendingTask[Item]] = {}
        try:
            while True:
                while (not flying or len(flying) < self._most_in_flight(needs)) and (
                    pending := again.popleft() if again else next(fresh, None)
                ):
                    flying[self.submit(Task(function, pending.item, needs, self.precondition))] = pending
                if not flying:
                    return
                for future in wait(flying, _RECOUNT_SECONDS, FIRST_COMPLETED).done:
                    pending = flying.pop(future)
                    if outcome := self._settle(pending, future, needs):
                        yield pending.item, outcome
                    else:
                        again.append(pending)
        finally:
            if flying:  # nothing may go on writing once the caller has given up its lease
                self.close()

    def call(self, function: Callable[[Item], Value], item: Item) -> Value:
        """Run one task, and return its result or raise its error."""
        [(_, outcome)] = self.map(function, [item])
        return outcome.unwrap()

    def _most_in_flight(self, needs: Needs) -> int:
        """On a cluster, more than it can run: the queue keeps workers busy, and lets an autoscaler double them."""
        if not self.address:
            return self.capacity()
        now = time.monotonic()
        if now - self._counted > _RECOUNT_SECONDS:
            self._slots, self._counted = self.slots(needs), now
        if not self._slots and now - self._reminded > _REMINDER_SECONDS:
            self._reminded = now
            processors = "a core, a GPU" if needs.gpus else "a core"
            log.info("Waiting for the cluster to have a worker with %s and %.1f GiB", processors, needs.memory / 2**30)
        return self.workers or 2 * self._slots + _SPARE_TASKS

    def _settle(
        self, pending: _PendingTask[Item], future: Future[Outcome[Value]], needs: Needs
    ) -> Outcome[Value] | None:
        """The item's last outcome, or None if it is to be tried again."""
        loss = CancelledError() if future.cancelled() else future.exception()
        outcome: Outcome[Value] = Outcome(self.explain(loss)) if loss else future.result()
        result = outcome.result
        pending.attempts += 1
        pending.crashes += isinstance(result, Crash)
        if isinstance(result, Crash | TransientError) and pending.attempts < ATTEMPTS:
            return None
        if isinstance(result, UsageError | StorageFault):
            raise result
        if isinstance(result, UnexpectedError):
            return Outcome(self._with_traceback_saved(result))
        if isinstance(result, Crash):
            # The input takes the blame only if nothing else ever went wrong.
            kind = BadInput if pending.crashes == ATTEMPTS else TransientError
            tally = f"in {pending.crashes} of {ATTEMPTS} attempts"
            return Outcome(kind(f"its worker crashed, or hung for {needs.seconds:.0f} s, {tally}"))
        return outcome

    def _with_traceback_saved(self, error: UnexpectedError) -> UnexpectedError:
        self.tracebacks = self.tracebacks or Location.of(tempfile.mkdtemp(prefix="hemicycle-tracebacks-"))
        text = redact_all(error.traceback).encode(errors="replace")
        file = self.tracebacks / f"{hashlib.sha256(text).hexdigest()[:12]}.txt"
        file.write(text)
        return UnexpectedError(f"{redact_all(error.message)} (the traceback is in {file})")
