"""Who spoke when, for whole archives of parliamentary recordings."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from hemicycle import errors

# These libraries read their switches on import, so they are set before anything else loads.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")  # or `uv run` uploads the working folder, recordings too

__all__ = [
    "Diarization",
    "OpenArchive",
    "Summary",
    "Turn",
    "Word",
    "__version__",
    "diarize",
    "errors",
    "open_archive",
    "run",
]

if TYPE_CHECKING:
    from hemicycle.api.archive import OpenArchive, open_archive
    from hemicycle.api.diarizing import diarize
    from hemicycle.api.result import Diarization, Turn, Word
    from hemicycle.api.running import Summary, run

    __version__: str
else:
    _HOMES = {
        "OpenArchive": "archive",
        "open_archive": "archive",
        "diarize": "diarizing",
        "Diarization": "result",
        "Turn": "result",
        "Word": "result",
        "Summary": "running",
        "run": "running",
    }

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that `hemicycle --help` and the workers start quickly.
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name not in _HOMES:
            raise AttributeError(f"module 'hemicycle' has no attribute {name!r}")
        return getattr(import_module(f"hemicycle.api.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
