"""One writer at a time, on any storage whose listings are up to date.

A writer first announces itself with a file, and then looks for others. Of two that start together, at least one
sees the other and backs off. Ages are measured on the storage's own clock.
"""

import os
import random
import socket
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, Self

import msgspec
import psutil

from hemicycle.core.progress import log
from hemicycle.core.storage import Location, is_clutter
from hemicycle.errors import TransientError, UsageError

EXPIRY_SECONDS = 60.0
RENEWAL_SECONDS = 5.0

Waiting = Literal["never", "if dead", "always"]
"""Whether to wait for a lease that another writer holds."""


class Busy(UsageError):
    """Another writer holds the lease."""


class _Holder(msgspec.Struct):
    host: str
    namespace: int  # containers can share a host name, but not process ids
    pid: int

    def __str__(self) -> str:
        return f"process {self.pid} on {self.host}"

    @staticmethod
    def this_process() -> "_Holder":
        namespace = Path("/proc/self/ns/pid")
        return _Holder(socket.gethostname(), namespace.stat().st_ino if namespace.exists() else 0, os.getpid())

    def is_known_dead(self) -> bool:
        here = _Holder.this_process()
        if (self.host, self.namespace) != (here.host, here.namespace):
            return False
        try:
            return psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True


class _Rival(NamedTuple):
    name: str
    renewed: int
    holder: _Holder


class Lease:
    file: Location  # this writer's announcement

    def __init__(self, root: Location, folder: str = "state/leases", waits: Waiting = "if dead") -> None:
        self._root, self._folder, self._waits = root, root / folder, waits
        self._renewed = 0.0
        self._follows_crash = False
        self._renewing = threading.Lock()
        self._released = threading.Event()
        self._heartbeat = threading.Thread(target=self._keep_alive, daemon=True)

    def __enter__(self) -> Self:
        """A rival that renews its lease is alive, and is left to work. One that does not is waited out."""
        first_seen: dict[str, int] = {}
        while rival := self._announce():
            self.file.delete()
            is_alive = first_seen.get(rival.name, rival.renewed) != rival.renewed
            if self._waits == "never" or (is_alive and self._waits == "if dead"):
                raise Busy(f"{self._root} is being written by {rival.holder}; try again when that has ended")
            if not first_seen and self._waits == "if dead":
                log.info("%s is held by %s; waiting to see whether that still runs", self._root, rival.holder)
            first_seen[rival.name] = rival.renewed
            time.sleep(random.uniform(0.02, 0.1) * RENEWAL_SECONDS)
        self._heartbeat.start()
        if self._follows_crash:
            self._root.delete_drafts()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        self._heartbeat.join()
        with suppress(OSError):  # it expires by itself
            self.file.delete()

    def confirm(self) -> None:
        """Fail if the lease expired and another writer has been here since."""
        with self._renewing:
            held = self.file.exists()
            # The wall clock, as only that runs on while a machine sleeps.
            age = abs(time.time() - self._renewed)
            if held and age >= RENEWAL_SECONDS / 2:
                self._renew()
                # After a long stall, a rival may have cleared our file between the look and the renewal.
                if age > EXPIRY_SECONDS / 2 and self._rival():
                    self.file.delete()
                    held = False
        if not held:
            raise self._lost()

    def _lost(self) -> TransientError:
        return TransientError(f"{self._root}: this run's lease expired and another writer took over; run it again")

    def _announce(self) -> _Rival | None:
        # A new name each time, so that another writer's attempts cannot be mistaken for renewals.
        self.file = self._folder / uuid.uuid4().hex
        self._renew()
        return self._rival()

    def _renew(self) -> None:
        began = time.time()
        self.file.write(msgspec.json.encode(_Holder.this_process()))
        self._renewed = began

    def _rival(self) -> _Rival | None:
        """Another writer that may be alive. The files of dead ones are cleared away."""
        written = {file.base_name: file.mtime_ns for file in self._folder.entries() if not is_clutter(file.base_name)}
        if (now := written.pop(self.file.name, None)) is None:
            raise self._lost()
        for name, then in written.items():
            file = self._folder / name
            try:
                holder = msgspec.json.decode(file.read(), type=_Holder)
            except OSError:  # S3 has no one error for a file that is deleted while it is being read
                if file.exists():
                    raise
                continue
            if now - then < EXPIRY_SECONDS * 1e9 and not holder.is_known_dead():
                return _Rival(name, then, holder)
            file.delete()
            self._follows_crash = True
        return None

    def _keep_alive(self) -> None:
        while not self._released.wait(RENEWAL_SECONDS):
            with suppress(OSError, TransientError):  # the next write reports it
                self.confirm()
