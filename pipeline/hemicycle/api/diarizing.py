"""`hemicycle.diarize`"""

import atexit
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import SupportsIndex, Unpack

from hemicycle.api.arguments import ProgressCallback, progress_to, whole
from hemicycle.api.recordings import Recordable, as_file
from hemicycle.api.result import Diarization, Turn, Word
from hemicycle.api.settings import SettingKeywords
from hemicycle.archive.reader import Archive
from hemicycle.core.progress import Progress
from hemicycle.core.storage import Location, Place
from hemicycle.engines import Engine, open_engine
from hemicycle.errors import BadInput, TransientError
from hemicycle.exports.export import export
from hemicycle.runs.driver import run as driver
from hemicycle.runs.driver.request import Request

_one_at_a_time = Lock()


def diarize(
    path: Recordable,
    sample_rate: float | None = None,
    *,
    config: Place | None = None,
    models: Place | None = None,
    workers: SupportsIndex | None = None,
    transcripts: Place | None = None,
    progress: ProgressCallback | None = None,
    **settings: Unpack[SettingKeywords],
) -> Diarization:
    """Who spoke when in one recording. Takes the settings of `run`, and keeps nothing on disk.

    The recording is a path or URL, a file opened for bytes, or an array of samples with its `sample_rate` in hertz.
    An array has the shape (samples,), (channels, samples) or (samples, channels).
    """
    with TemporaryDirectory(prefix="hemicycle-") as temporary:
        folder = Path(temporary).resolve()
        source = as_file(path, sample_rate, folder / "input")
        request = Request.of(
            [source], folder / "archive", dict(settings), config, models, transcripts=transcripts, is_temporary=True
        )
        with _one_at_a_time:
            summary = driver.run(request, _kept_engine(whole(workers)), progress_to(progress))
        for failure in summary.failures:
            message = str(failure).removeprefix(f"{folder.as_posix()}/input/")
            raise (TransientError if failure.passing else BadInput)(message)
        return _result(Archive(folder / "archive"), folder / "rttm")


def _result(archive: Archive, scratch: Path) -> Diarization:
    [session] = archive.table("sessions").to_pylist()
    export(archive, [session["session"]], "rttm", Location.of(scratch), False, Progress())
    [rttm] = scratch.iterdir()
    prints = archive.table("private/prints")
    return Diarization(
        turns=[Turn(**row) for row in archive.table("turns").select(Turn._fields).to_pylist()],
        speakers={row["speaker"]: row["seconds"] for row in archive.table("speakers").to_pylist()},
        duration=session["duration"],
        voice_model=session["voice_model"],
        words=[Word(**row) for row in archive.table("words").select(Word._fields).to_pylist()],
        name=session["session"],
        embeddings={
            speaker: vector.values.to_numpy().copy()
            for speaker, vector in zip(prints["speaker"].to_pylist(), prints["voiceprint"], strict=True)
            if vector.is_valid
        },
        rttm=rttm.read_text(encoding="utf-8"),
    )


@cache
def _kept_engine(workers: int | None) -> Engine:
    """Its workers keep their models between calls."""
    engine = open_engine(workers=workers)
    atexit.register(engine.close)
    return engine
