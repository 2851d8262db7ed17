"""A session's labelling as rows of the archive's tables."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from hemicycle.archive.entry import Entry
from hemicycle.archive.header import Recipe
from hemicycle.archive.schemas import SCHEMAS
from hemicycle.archive.timelines import speakers_table, timeline_of, totals
from hemicycle.archive.writer import SessionRows, table_of
from hemicycle.core.intervals import as_rows, by_speaker
from hemicycle.core.labelling import NOBODY, Labelling, Tracks, Turns
from hemicycle.core.rows import Array, coinciding
from hemicycle.runs.stages.job import Job

_ON_SCREEN_SHARE = 0.25  # of a turn during which its speaker's face is seen


def tabulate(job: Job, found: Labelling, recipe: Recipe, version: int, metrics: Mapping[str, float]) -> SessionRows:
    """The session's rows in each of the label tables. `version` is the projection's, and `metrics` are the run's."""
    session, turns, recording = job.entry.session, found.turns, job.recording
    speakers = np.unique(turns.speaker)
    columns: dict[str, Mapping[str, object]] = {
        "turns": turns.columns() | ({"on_screen": _on_screen(turns, found.tracks)} if recording.picture else {}),
        "metrics": {"metric": [*found.metrics, *metrics], "value": [*found.metrics.values(), *metrics.values()]},
        "private/prints": {
            "speaker": speakers,
            "voiceprint": [found.voiceprints.get(speaker) for speaker in speakers],
            "space": [job.method.space("voice")] * len(speakers),
        },
        "private/faceprints": {
            "speaker": list(found.faceprints),
            "faceprint": list(found.faceprints.values()),
            "space": [job.method.space("face")] * len(found.faceprints),
        },
        "private/thumbnails": {"speaker": list(found.thumbnails), "jpeg": list(found.thumbnails.values())},
    }
    if found.shots:
        columns["shots"] = {"start": found.shots.start, "end": found.shots.end}
    if tracks := found.tracks:
        columns["tracks"] = tracks.columns() | {"box": tracks.box.tolist(), "speaker": _known(tracks.speaker)}
    if points := found.points:
        x, y = points.position.T
        columns["private/points"] = points.columns() | {"speaker": _known(points.speaker), "x": x, "y": y}
    summary = {
        "method": recipe.method,
        "modality": "video" if not recording.sound else "audio" if not recording.picture else "both",
        "voice_model": recipe.voice_model,
        "face_model": recipe.face_model if recording.picture else None,
        "projection": version if job.settings.projection else None,
        "audio_track": recording.sound and recording.sound.track,
        "audio_channel": recording.sound and recording.sound.channel,
        "audio_language": recording.sound and recording.sound.language,
        "key": job.entry.labels_key,
    }
    tables = {name: session_table(name, session, values) for name, values in columns.items()}
    timeline = timeline_of(tables["turns"])
    facts = described(job.entry) | summary | totals(timeline)
    return tables | {"speakers": speakers_table(session, timeline), "sessions": table_of("sessions", [facts])}


def described(entry: Entry) -> dict[str, object]:
    """The columns of `sessions` that can change without labelling again."""
    return {
        "session": entry.session,
        "source": entry.recording.source,
        "started_at": entry.start,
        "date": entry.day,
        "duration": entry.recording.duration,
        "incomplete": entry.recording.incomplete,
        "extra": sorted(entry.details.extra.items()),
    }


def session_table(name: str, session: str, columns: Mapping[str, object]) -> pa.Table:
    """Columns that are not given are null."""
    given = {field.name: pa.array(columns[field.name], field.type) for field in SCHEMAS[name] if field.name in columns}
    count = len(next(iter(given.values())))
    given["session"] = pa.repeat(session, count)
    return pa.table([given.get(field.name, pa.nulls(count, field.type)) for field in SCHEMAS[name]], SCHEMAS[name])


def _known(speakers: Array) -> list[int | None]:
    return [None if speaker == NOBODY else speaker for speaker in speakers.tolist()]


def _on_screen(turns: Turns, tracks: Tracks | None) -> Array:
    """Whether the face of each turn's speaker is seen for enough of it."""
    seen = np.zeros(len(turns))
    faces = by_speaker(zip(tracks.start, tracks.end, tracks.speaker, strict=True)) if tracks else {}
    for speaker, spans in faces.items():
        own = np.flatnonzero(turns.speaker == speaker)
        turn, _, shared = coinciding(turns[own], as_rows(spans))
        seen[own] = np.bincount(turn, shared, len(own))
    return seen >= _ON_SCREEN_SHARE * turns.seconds
