"""Naming people from recordings of their voices: a folder with one subfolder for each person."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from hemicycle.archive.store import FeatureStore
from hemicycle.archive.writer import Writer
from hemicycle.core.method import method_for
from hemicycle.core.progress import Progress, counted, log
from hemicycle.core.recording import Chunk
from hemicycle.core.rows import Array
from hemicycle.core.settings import Settings, settings_from
from hemicycle.core.storage import Location
from hemicycle.engines.base import Engine
from hemicycle.errors import BadInput, HemicycleError, UsageError
from hemicycle.identity.decisions.records import Records
from hemicycle.identity.decisions.roster import Identity, tidy_name
from hemicycle.identity.edit import editing
from hemicycle.identity.linking.groups import LEAST_SECONDS, Group, recognise
from hemicycle.identity.linking.voiceprints import ArchiveVoices
from hemicycle.media.probe import probe
from hemicycle.models.files import Models
from hemicycle.runs.driver.recipe import models_for
from hemicycle.runs.inputs.discover import discover
from hemicycle.runs.stages.job import streams_used

_LONGEST_SECONDS = 300.0  # of a clip that are heard


@dataclass(frozen=True)
class ClipResult:
    found: dict[str, int]  # by name, the person
    absent: list[str]  # whose voice matches nobody so far
    failed: int  # clips


def apply_clips(
    archive: Writer, place: str, models_folder: Path | None, engine: Engine, progress: Progress
) -> ClipResult:
    folder = Location.of(place)
    clips = _clips_in(folder)
    with editing(archive) as editor:
        voices = ArchiveVoices(archive)
        if not (archive.recipe and voices.placed and (calibration := voices.calibrated())):
            raise UsageError(f"{archive.root} has no voiceprints to compare; they come from sound, by --method fused")
        settings = settings_from({"method": archive.recipe.method, "modality": "audio"})
        task = partial(_voiceprint, FeatureStore(archive.root), settings, models_for(archive.recipe, models_folder))
        heard = _hear(clips, task, engine, progress)
        references: dict[str, Group] = defaultdict(Group)
        voiceprints = defaultdict(list)
        for source, (voiceprint, seconds) in heard.items():
            references[clips[source]].hear(calibration.place(voiceprint[None])[0], seconds)
            voiceprints[clips[source]].append(voiceprint)
        identities = {name: Identity(name, "clips", f"{folder.name}/{name}") for name in references}
        people = [group for person, group in voices.people(editor.roster).items() if editor.speakers_of[person]]
        for name, group in recognise(references, people, calibration):
            if not editor.name_heard(int(group.person or 0), identities[name]):
                log.warning("The clips of %s sound like person %s, who is known as someone else", name, group.person)
        person_of = {name: editor.person_named(identity) for name, identity in identities.items()}
    records = Records(archive)
    records.write_references(
        records.references() | {person_of[name]: np.mean(own, 0) for name, own in voiceprints.items()}
    )
    found = {name: person for name, person in person_of.items() if editor.speakers_of[person]}
    return ClipResult(found, [name for name in person_of if name not in found], len(clips) - len(heard))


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


def _voiceprint(work: FeatureStore, settings: Settings, models: Models, source: str) -> tuple[Array, float]:
    """Of whoever speaks most, since a clip may open with the chair; and for how many seconds."""
    recording, method = streams_used(probe(source), settings), method_for(settings)
    if not recording.sound:
        raise BadInput("it has no sound")
    features = method.extract(Chunk(recording, 0, min(recording.duration, _LONGEST_SECONDS)), settings, models)
    found = method.label(features, work.read_projections(work.latest_fit().version), settings)
    seconds = np.bincount(found.turns.speaker, found.turns.seconds, minlength=1)
    if seconds.max() < LEAST_SECONDS:
        raise BadInput(f"it holds under {LEAST_SECONDS:g} s of speech")
    return found.voiceprints[int(seconds.argmax())], float(seconds.max())
