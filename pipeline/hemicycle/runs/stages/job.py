"""What a task needs to know of its session."""

from dataclasses import dataclass

from msgspec.structs import replace

from hemicycle.archive.catalog import Entry, digest
from hemicycle.archive.header import Recipe
from hemicycle.archive.store import FeatureStore
from hemicycle.core.method import Method, method_for
from hemicycle.core.recording import Recording
from hemicycle.core.settings import Settings, settings_from


@dataclass(frozen=True)
class Job:
    entry: Entry
    source: str  # in full, so never to be shown or stored
    settings: Settings
    work: FeatureStore

    @property
    def method(self) -> Method:
        return method_for(self.settings)

    @property
    def recording(self) -> Recording:
        return replace(streams_used(self.entry.recording, self.settings), source=self.source)


def settings_of(entry: Entry, recipe: Recipe) -> Settings:
    return settings_from(entry.choices | {"method": recipe.method}, f"the settings of {entry.session}")


def streams_used(recording: Recording, settings: Settings) -> Recording:
    return replace(
        recording,
        sound=None if settings.modality == "video" else recording.sound,
        picture=None if settings.modality == "audio" else recording.picture,
    )


def keyed(entry: Entry, recipe: Recipe, chunk_seconds: float) -> Entry:
    """The entry with the keys of the work that its content and settings call for."""
    settings = settings_of(entry, recipe)
    used = streams_used(entry.recording, settings)
    streams = [stream and stream.stream for stream in (used.sound, used.picture)]
    extraction = method_for(settings).extraction_key(settings)
    features_key = digest(entry.fingerprint, streams, recipe.method, recipe.voice_sha256, extraction)
    if features_key != entry.features_key:  # otherwise it keeps the chunks that it has begun
        entry = replace(entry, features_key=features_key, chunk_seconds=chunk_seconds)
    return replace(entry, settings_key=digest(entry.choices))
