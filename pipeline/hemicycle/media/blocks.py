"""Keeping fetched bytes, so that a chunk's sound, its picture and the file's index cross the network once."""

import os
import tempfile
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import cache
from threading import Lock

BLOCK = 1 << 15  # FFmpeg's own unit of reading
CAPACITY = 2 << 30  # of disk for each process: a chunk of five minutes at 50 Mb/s
LONGEST_READ_AHEAD = 4 << 20
READ_AHEAD_SHARE = 8  # what is fetched in vain stays under an eighth of what was read
LONGEST_HOP = 2 << 20  # reading only the sound hops over the picture, and still counts as reading straight on

Fetch = Callable[[int, int], bytes]  # (offset, length)


class _BlockStore:
    """The blocks used last, in slots of a nameless temporary file."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (lives as long as the process)
        self._slots: OrderedDict[Hashable, tuple[int, int]] = OrderedDict()
        self._lock = Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._slots

    def get(self, key: Hashable) -> bytes | None:
        with self._lock:
            if key not in self._slots:
                return None
            self._slots.move_to_end(key)
            offset, length = self._slots[key]
            self._file.seek(offset)
            return self._file.read(length)

    def put(self, key: Hashable, block: bytes) -> None:
        with self._lock:
            if key in self._slots:
                return
            used = len(self._slots) * BLOCK
            oldest = next(iter(self._slots)) if used >= CAPACITY else None
            offset = used if oldest is None else self._slots[oldest][0]
            if oldest is not None:
                self._slots[oldest] = offset, 0  # in case the disk fills up halfway
            self._file.seek(offset)
            self._file.write(block)
            self._file.flush()
            self._slots.pop(oldest, None)
            self._slots[key] = offset, len(block)


@cache
def _store(process: int) -> _BlockStore:
    """One for each process, since a forked child shares its parent's open files."""
    return _BlockStore()


class CachedReads:
    """Reads of one version of one remote file. Requests grow while the reading goes straight on."""

    def __init__(self, identity: str, size: int, fetch: Fetch) -> None:
        self._identity, self._size, self._fetch = identity, size, fetch
        self._store = _store(os.getpid())
        self._run_start = self._run_end = 0

    def __call__(self, offset: int, length: int) -> bytes:
        end = min(offset + length, self._size)
        first = at = offset - offset % BLOCK
        parts = []
        while at < end:
            parts.append(self._store.get((self._identity, at)) or self._fetch_missing(at, end))
            at += len(parts[-1])
        return b"".join(parts)[offset - first : end - first]

    def _fetch_missing(self, start: int, needed: int) -> bytes:
        if not 0 <= start - self._run_end <= LONGEST_HOP:
            self._run_start = start
        ahead = min((start - self._run_start) // READ_AHEAD_SHARE, LONGEST_READ_AHEAD)
        wanted = min(max(needed, start + ahead), self._size)
        end = start + BLOCK
        while end < wanted and (self._identity, end) not in self._store:
            end += BLOCK
        self._run_end = end
        data = self._fetch(start, min(end, self._size) - start)
        for at in range(0, len(data), BLOCK):
            self._store.put((self._identity, start + at), data[at : at + BLOCK])
        return data
