"""What a task needs to know of its session."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from hemicycle.archive.entry import Entry, digest
from hemicycle.archive.header import Recipe
from hemicycle.archive.store import FeatureStore
from hemicycle.core.settings import Settings
from hemicycle.interfaces.extractor import Extractor
from hemicycle.interfaces.method import Method
from hemicycle.media.recording import Recording, Sound
from hemicycle.media.source import require_unchanged


@dataclass(frozen=True)
class Job:
    entry: Entry
    source: str  # in full, so never to be shown or stored
    method: Method
    store: FeatureStore

    @property
    def settings(self) -> Settings:
        return self.method.settings

    @property
    def recording(self) -> Recording:
        return replace(streams_used(self.entry.recording, self.settings), source=self.source)

    def require_unchanged(self) -> None:
        """For whoever decodes the recording: a file that is no longer the planned one may read as silence."""
        require_unchanged(self.recording, self.entry.file.stamp, self.entry.file.sampled)


def method_of(entry: Entry, recipe: Recipe) -> Method:
    """The recipe's method, with the settings that the session remembers."""
    return recipe.method_with(entry.choices, f"the settings of {entry.session}")


def streams_used(recording: Recording, settings: Settings) -> Recording:
    """The recording less the stream that `modality` leaves out."""
    return replace(
        recording,
        sound=None if settings.modality == "video" else recording.sound,
        picture=None if settings.modality == "audio" else recording.picture,
    )


def feature_keys(entry: Entry, recording: Recording, extractors: Sequence[Extractor]) -> dict[str, str]:
    """By name, the key of each extractor that applies to these streams of the entry's recording."""

    def key(extractor: Extractor) -> str:
        tracks = [getattr(recording, stream) for stream in extractor.streams]
        streams = [track and track.stream for track in tracks]
        channels = [track.channel for track in tracks if isinstance(track, Sound) and track.channel is not None]
        return digest(entry.file.fingerprint, streams + channels, extractor.signature())

    return {extractor.name: key(extractor) for extractor in extractors if extractor.applies_to(recording)}


def present_keys(entry: Entry, method: Method) -> Mapping[str, str]:
    """The keys that the method's extractors would give the entry's features today."""
    return feature_keys(entry, streams_used(entry.recording, method.settings), method.extractors())


def models_used(entry: Entry, method: Method, recipe: Recipe) -> list[str]:
    """The checksums of those of the recipe's models that the method would use on the entry's recording."""
    recording = streams_used(entry.recording, method.settings)
    extractors = (extractor for extractor in method.extractors() if extractor.applies_to(recording))
    return sorted(recipe.checksums.intersection(model.sha256 for one in extractors for model in one.models()))


def keyed(entry: Entry, method: Method, recipe: Recipe, chunk_seconds: float) -> Entry:
    """The entry with the keys of the work that its content and settings call for."""
    features = dict(present_keys(entry, method))
    if not (features.items() & entry.keys.features.items() or entry.keys.optional):  # else it keeps its chunks
        entry = entry.with_keys(chunk_seconds=chunk_seconds)
    return entry.with_keys(features=features, settings=entry.settings_digest, models=models_used(entry, method, recipe))
