"""A file's bytes by offset, whether it lies on disk, on S3 or on a web server."""

import hashlib
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from hemicycle.core.addresses import encoding_fault, is_web
from hemicycle.errors import BadInput, StorageFault, TransientError
from hemicycle.media.blocks import CachedReads, Fetch

HEAD_SIZE = 1 << 12
CHANGED = "it changed while it was being read"


@dataclass(frozen=True, repr=False)
class File:
    address: str  # after any redirection; may carry credentials
    size: int
    version: str  # a time of change or an ETag; empty if the server gives neither
    head: bytes
    read: Fetch  # for the bulk: a remote file's blocks are kept, and fetched ahead
    peek: Fetch  # for a few bytes here and there: fetches nothing more


def is_local(address: str) -> bool:
    return not is_web(address) and not address.startswith("s3://")


@contextmanager
def open_file(address: str) -> Iterator[File]:
    """Trouble with the disk or the network, on opening or in the body, is raised as a TransientError."""
    opener = _on_disk if is_local(address) else _on_web if is_web(address) else _on_s3
    try:
        with opener(address) as file:
            yield file
    except StorageFault:
        raise
    except (FileNotFoundError, NotADirectoryError) as error:  # as when a volume drops out
        raise TransientError("there is no such file") from error
    except OSError as error:
        raise TransientError(f"it could not be read: {error.strerror or error}") from error


@contextmanager
def _on_disk(address: str) -> Iterator[File]:
    try:
        status = Path(address).stat()
    except UnicodeEncodeError as error:
        raise TransientError(encoding_fault()) from error
    if not stat.S_ISREG(status.st_mode):
        raise BadInput("it is not a regular file")
    with Path(address).open("rb") as stream:

        def read(offset: int, length: int) -> bytes:
            stream.seek(min(offset, status.st_size))
            data = stream.read(length)
            if len(data) < min(length, status.st_size - offset):
                raise TransientError(CHANGED)
            return data

        yield File(address, status.st_size, str(status.st_mtime_ns), read(0, HEAD_SIZE), read, read)


@contextmanager
def _on_s3(address: str) -> Iterator[File]:
    from hemicycle.core.storage import Location  # pyarrow is slow to import

    location = Location(address)
    with location.ask(lambda files: files.open_input_file(location.path)) as stream:

        def fetch(offset: int, length: int) -> bytes:
            return bytes(location.ask(lambda _: stream.read_at(length, offset)))

        size = stream.size()
        head = fetch(0, min(HEAD_SIZE, size))
        yield _remote(address, address, size, stream.metadata().get("ETag", b"").decode(), head, fetch)


@contextmanager
def _on_web(address: str) -> Iterator[File]:
    from hemicycle.media.web import WebFile  # requests is slow to import

    web = WebFile(address, HEAD_SIZE)
    yield _remote(address, web.final_address, web.size, web.version, web.head, web.fetch)


def _remote(address: str, final_address: str, size: int, version: str, head: bytes, fetch: Fetch) -> File:
    def peek(offset: int, length: int) -> bytes:
        length = min(length, size - offset)
        if length <= 0 or offset + length <= len(head):
            return head[offset : offset + max(length, 0)]
        data = fetch(offset, length)
        if len(data) != length:
            raise TransientError(CHANGED)
        return data

    identity = hashlib.sha256(f"{address} {size} {version}".encode() + head).hexdigest()
    return File(final_address, size, version, head, CachedReads(identity, size, peek), peek)
