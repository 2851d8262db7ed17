"""Making sure that a cluster's workers see the files that the driver sees, and run the same code."""

import math
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib.metadata import version

from hemicycle.core.addresses import is_web
from hemicycle.core.storage import Location, Place
from hemicycle.engines.base import Engine
from hemicycle.errors import StorageFault, UsageError

_MOST_SAMPLES = 16  # a missing mount or credential hides many folders at once
_REMEDY = "Every node needs it at the same path, on a shared volume; or use s3://, with credentials on every node"


def require_on_driver(engine: Engine, places: Iterable[Place]) -> None:
    """For a submitted run, whose user may have named files that only their own machine has."""
    for place in places:
        if engine.address and "://" not in str(place) and not Location.of(place).exists():
            raise UsageError(f"{place} does not exist on {socket.gethostname()}, which leads this run. {_REMEDY}")


@contextmanager
def required_on_workers(engine: Engine, sources: Iterable[str], lease: Location | None = None) -> Iterator[None]:
    """Each worker checks before its first task, so one that joins late is checked too.

    The lease stands for the archive: it is new, so a folder of the same name on a worker's own disk cannot hold it.
    """
    if engine.address:
        files = [(f"the archive {lease.uri.partition('/state/leases/')[0]}", lease)] if lease else []
        files += [(f"the input {file}", file) for file in _samples(sources)]
        engine.precondition = partial(_check_worker, version("hemicycle"), tuple(files))
    try:
        yield
    finally:
        engine.precondition = None


def _samples(sources: Iterable[str]) -> list[Location]:
    """Files that the driver sees, each from another folder."""
    stored = [source for source in sources if not is_web(source)]
    folders = list({source.rpartition("/")[0]: Location(source) for source in stored}.values())
    return [file for file in folders[:: math.ceil(len(folders) / _MOST_SAMPLES) or 1] if not _obstacle(file)]


@cache
def _check_worker(expected_version: str, files: tuple[tuple[str, Location], ...]) -> None:
    worker = f"A worker on {socket.gethostname()}"
    if (found := version("hemicycle")) != expected_version:
        raise UsageError(f"{worker} has Hemicycle {found}, and this run needs {expected_version} on every node")
    for description, file in files:
        if obstacle := _obstacle(file):
            raise UsageError(f"{worker} cannot see {description}: {obstacle}. {_REMEDY}")


def _obstacle(file: Location) -> str | None:
    try:
        return None if file.exists() else "it is not there"
    except StorageFault:
        raise
    except OSError as error:
        return str(error).rstrip(".")
