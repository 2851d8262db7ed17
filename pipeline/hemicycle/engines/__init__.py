"""Engines only schedule plain functions, so every engine gives the same tables."""

from importlib import import_module
from importlib.util import find_spec

from hemicycle.core.extras import missing_extra
from hemicycle.engines.base import Engine
from hemicycle.errors import UsageError

_LIBRARIES = {"local": "loky", "ray": "ray", "dask": "distributed"}


def open_engine(name: str = "local", address: str | None = None, workers: int | None = None) -> Engine:
    """An engine that starts its workers, or connects, when it is first given a task."""
    if name not in _LIBRARIES:
        raise UsageError(f"There is no engine {name!r}; choose one of {', '.join(_LIBRARIES)}")
    if name == "local" and address:
        raise UsageError("--address needs --engine ray or --engine dask")
    if workers is not None and workers < 1:
        raise UsageError("--workers must be at least 1")
    require(name)
    if not (address or workers):
        from loky import cpu_count  # unlike os, it knows a container's limit

        workers = cpu_count()
    engine: Engine = getattr(import_module(f"{__name__}.{name}"), f"{name.title()}Engine")(address, workers)
    return engine


def require(name: str) -> None:
    """Raise a UsageError if the engine's library is not installed."""
    if not find_spec(_LIBRARIES[name]):
        raise missing_extra(name.title(), name)
