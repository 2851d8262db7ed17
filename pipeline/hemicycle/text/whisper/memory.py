"""Reusing freed memory while Whisper runs.

Each layer takes and frees buffers of up to 100 MB. By default glibc gives those back to the system at once, and a
quarter of the time then goes to page faults. With other C libraries, nothing is changed.
"""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_TRIM_THRESHOLD, _MMAP_MAX = -1, -4  # the parameters of mallopt(3)


@contextmanager
def reusing_memory() -> Iterator[None]:
    """What was freed goes back to the system when the block ends. Engines start workers with MALLOC_ARENA_MAX=1."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    library = ctypes.CDLL(None)
    library.mallopt(_MMAP_MAX, 0)
    library.mallopt(_TRIM_THRESHOLD, 2**31 - 1)
    try:
        yield
    finally:
        library.malloc_trim(0)
