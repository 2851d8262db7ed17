"""Who spoke when, for whole archives of parliamentary recordings."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# These libraries read their switches on import, so they are set before anything else loads.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")  # or `uv run` uploads the working folder, recordings too

__all__ = ["diarize", "open_archive", "run"]

if TYPE_CHECKING:
    from hemicycle.api import diarize, open_archive, run
else:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that `hemicycle --help` and the workers start quickly.
        if name not in __all__:
            raise AttributeError(f"module 'hemicycle' has no attribute {name!r}")
        return getattr(import_module("hemicycle.api"), name)
