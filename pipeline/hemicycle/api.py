"""The three Python entry points."""

import atexit
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any, NamedTuple

from hemicycle.archive.reader import Archive
from hemicycle.core.progress import Progress
from hemicycle.core.storage import Place
from hemicycle.engines import Engine, open_engine
from hemicycle.errors import BadInput, TransientError, UsageError
from hemicycle.runs.driver import run as driver
from hemicycle.runs.driver.request import Request, Summary

_one_at_a_time = Lock()


class Turn(NamedTuple):
    start: float
    end: float
    speaker: int
    confidence: float
    on_screen: bool | None


@dataclass(frozen=True)
class Diarization:
    turns: list[Turn]
    speakers: dict[int, float]  # each one's seconds
    duration: float
    voice_model: str


def diarize(
    path: Place,
    *,
    config: Place | None = None,
    models: Place | None = None,
    workers: int | None = None,
    **settings: Any,
) -> Diarization:
    """Who spoke when in one file or URL. Takes the settings of `run`, and keeps nothing on disk."""
    if Path(path).is_dir():
        raise UsageError(f"{path} is a folder; `hemicycle.run` takes folders")
    with TemporaryDirectory(prefix="hemicycle-") as folder, _one_at_a_time:
        request = Request.of([path], folder, settings, config, models, is_temporary=True)
        summary = driver.run(request, _kept_engine(workers), Progress())
        for failure in summary.failures:
            raise (TransientError if failure.passing else BadInput)(str(failure))
        archive = Archive(folder)
        [session] = archive.table("sessions").to_pylist()
        return Diarization(
            [Turn(**row) for row in archive.table("turns").select(Turn._fields).to_pylist()],
            {row["speaker"]: row["seconds"] for row in archive.table("speakers").to_pylist()},
            session["duration"],
            session["voice_model"],
        )


@cache
def _kept_engine(workers: int | None) -> Engine:
    """Its workers keep their models between calls."""
    engine = open_engine(workers=workers)
    atexit.register(engine.close)
    return engine


def run(
    inputs: Place | Iterable[Place] = (),
    *,
    out: Place,
    config: Place | None = None,
    models: Place | None = None,
    engine: str = "local",
    address: str | None = None,
    workers: int | None = None,
    transcripts: Place | None = None,
    relabel: bool = False,
    reextract: bool = False,
    retry_failed: bool = False,
    sessions: Sequence[str] = (),
    since: date | str | None = None,
    until: date | str | None = None,
    **settings: Any,
) -> Summary:
    """`hemicycle run`, with its options as keywords. Inputs that fail are listed in the summary, and raise nothing."""
    request = Request.of(
        [inputs] if isinstance(inputs, str | os.PathLike) else inputs,
        out,
        settings,
        config,
        models,
        transcripts=transcripts,
        relabel=relabel,
        reextract=reextract,
        retry_failed=retry_failed,
        sessions=(sessions,) if isinstance(sessions, str) else tuple(sessions),
        since=date.fromisoformat(since) if isinstance(since, str) else since,
        until=date.fromisoformat(until) if isinstance(until, str) else until,
    )
    with open_engine(engine, address, workers) as opened:
        return driver.run(request, opened, Progress())


def open_archive(uri: Place) -> Archive:
    """An archive's finished sessions as Arrow tables: `archive.turns`, or `archive.table("turns", sessions)`."""
    return Archive(uri)
