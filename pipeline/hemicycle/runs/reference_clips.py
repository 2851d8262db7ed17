"""Finding a folder's reference clips, and extracting their voiceprints for `name --clips`."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from hemicycle.archive.store import FeatureStore
from hemicycle.archive.writer import Writer
from hemicycle.core.progress import Progress, log
from hemicycle.core.rows import Array
from hemicycle.core.storage import Location
from hemicycle.core.wording import counted
from hemicycle.engines.base import Engine
from hemicycle.errors import BadInput, HemicycleError, UsageError
from hemicycle.identity.decisions.facts import tidy_name
from hemicycle.identity.linking.groups import LEAST_SECONDS
from hemicycle.identity.sources.clips import ClipResult, apply_clips
from hemicycle.interfaces.extractor import ChunkInput, extract_all
from hemicycle.interfaces.method import Method
from hemicycle.media.probe import probe
from hemicycle.media.recording import Chunk
from hemicycle.models.files import ModelFiles
from hemicycle.runs.driver.recipe import model_files
from hemicycle.runs.inputs.discover import discover
from hemicycle.runs.stages.job import streams_used

_LONGEST_SECONDS = 300.0  # of a clip that are heard


def name_from_clips(archive: Writer, place: str, models: Path | None, engine: Engine, progress: Progress) -> ClipResult:
    """Name the people whom the clips in a folder match, and keep their voiceprints for later sessions."""
    folder = Location.of(place)
    clips = _clips_in(folder)

    def hear(method: Method) -> dict[str, tuple[Array, float]]:
        files = model_files((one for one in method.extractors() if one.streams[0] == "sound"), models)
        return _hear(clips, partial(_voiceprint, FeatureStore(archive.root), method, files), engine, progress)

    return apply_clips(archive, folder, clips, hear)


def _clips_in(folder: Location) -> dict[str, str]:
    """Whose each clip is: its subfolder's name, or its own if it lies in the folder itself."""
    if folder.info().is_file:
        raise UsageError(f"{folder} is a file; give a folder with one subfolder of clips for each person")
    paths = {item.source: PurePosixPath(item.source.removeprefix(f"{folder}/")) for item in discover([folder.uri])}
    return {source: tidy_name(path.parts[0] if len(path.parts) > 1 else path.stem) for source, path in paths.items()}


def _hear(
    clips: Mapping[str, str], task: Callable[[str], tuple[Array, float]], engine: Engine, progress: Progress
) -> dict[str, tuple[Array, float]]:
    progress.begin(f"Hearing {counted(len(clips), 'clip')}", len(clips))
    heard = {}
    for source, outcome in engine.map(task, clips):
        if isinstance(outcome.result, HemicycleError):
            log.error("Failed: %s: %s", source, outcome.result)
        else:
            heard[source] = outcome.result
        progress.advance()
    return dict(sorted(heard.items()))


def _voiceprint(store: FeatureStore, method: Method, models: ModelFiles, source: str) -> tuple[Array, float]:
    """Of whoever speaks most, since a clip may open with the chair; and for how many seconds."""
    recording = streams_used(probe(source), method.settings)
    if not recording.sound:
        raise BadInput("it has no sound")
    chunk = Chunk(recording, 0, min(recording.duration, _LONGEST_SECONDS))
    features = extract_all(method.extractors(), ChunkInput(chunk, models))
    found = method.label(features, store.read_projections(store.latest_fit().version))
    seconds = np.bincount(found.turns.speaker, found.turns.seconds, minlength=1)
    if seconds.max() < LEAST_SECONDS:
        raise BadInput(f"it holds under {LEAST_SECONDS:g} s of speech")
    return found.voiceprints[int(seconds.argmax())], float(seconds.max())
