"""The default method: voices, and faces where they help.

The picture's modules are imported where they are used, so that a run on sound alone never loads OpenCV.
"""

from collections.abc import Mapping

from hemicycle.audio.segments import SEGMENTS_VERSION, Segments, find_segments
from hemicycle.core.flsd import Projection, Scatter
from hemicycle.core.labelling import Labelling, Turns
from hemicycle.core.recording import Chunk
from hemicycle.core.rows import Features, Rows
from hemicycle.core.settings import Settings
from hemicycle.diarization.voice import speakers as voices
from hemicycle.media.audio import read_sound
from hemicycle.models.files import Models
from hemicycle.video.tables import PICTURE_VERSION, Bounds


def extraction_key(settings: Settings) -> tuple[object, ...]:
    return (SEGMENTS_VERSION, PICTURE_VERSION)


def extract(chunk: Chunk, settings: Settings, models: Models) -> Features:
    tables: list[Rows] = []
    sound = None
    if chunk.recording.sound and models.speech:
        samples = read_sound(chunk.recording, chunk.start, chunk.end)
        sound = samples, find_segments(samples, chunk.start, models.speech, models.voice)
        tables.append(sound[1])
    if chunk.recording.picture:
        from hemicycle.diarization.picture.cues import cues
        from hemicycle.video.scan import watch

        tables += watch(chunk, chunk.recording.picture, sound and cues(*sound, chunk.start))
    return Features(*tables)


def thread(features: Features, settings: Settings) -> dict[str, Scatter]:
    if Bounds in features:
        from hemicycle.diarization.picture import filmed

        return filmed.thread(features)
    return {"voice": voices.scatter(features[Segments])} if _has_speech(features) else {}


def fit(scatters: Mapping[str, Scatter], settings: Settings) -> dict[str, Projection]:
    projections = {"voice": voices.fit(scatters["voice"])} if "voice" in scatters else {}
    if "face" in scatters:
        from hemicycle.video import embeddings as looks

        projections["face"] = looks.fit(scatters["face"])
    return projections


def label(features: Features, projections: Mapping[str, Projection], settings: Settings) -> Labelling:
    if Bounds in features:
        from hemicycle.diarization.picture import filmed

        return filmed.label(features, projections, settings.speakers)
    if not _has_speech(features):
        return Labelling(Turns.empty())
    heard = voices.Voices.of(features[Segments], projections.get("voice"))
    return heard.labelling(heard.cluster(settings.speakers), settings.speakers)


def _has_speech(features: Features) -> bool:
    return Segments in features and len(features[Segments]) > 0
