"""The optional extractor of words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from hemicycle.core.excerpt import Excerpt
from hemicycle.core.floor import floor_of
from hemicycle.core.intervals import common, less
from hemicycle.core.needs import Needs
from hemicycle.core.rows import Features, Rows
from hemicycle.core.settings import Settings
from hemicycle.errors import UsageError
from hemicycle.interfaces.extractor import ChunkInput, OptionalExtractor
from hemicycle.models.files import ModelSource
from hemicycle.text.transcripts.files import TranscriptFolder
from hemicycle.text.whisper.models import WhisperSource, full_name, languages_of
from hemicycle.text.whisper.windows import EDGE_SECONDS, quiet_edge, widened
from hemicycle.text.words import Words

_MARGIN_SECONDS = 0.4  # of sound around each turn, so that no word is clipped
# Core-seconds per second of speech: measured for small, and scaled by the sizes of the others.
_PACES = {"tiny": 0.06, "base": 0.12, "small": 0.4, "medium": 1.3, "large": 2.6}
_LIGHT_MEMORY, _HEAVY_MEMORY = 5 << 29, 6 << 30
_START_UP_SECONDS = 300
_SLOWEST_PACE = 30  # seconds of work per second of sound: the largest model on one slow core, with time to spare


@dataclass(frozen=True)
class WordExtractor(OptionalExtractor):
    model: WhisperSource
    language: str | None
    device: str

    name = "words"
    version = 2
    streams = ("sound",)
    keeps_features = False
    importer = TranscriptFolder

    @classmethod
    def spelt_in_full(cls, setting: str, value: str) -> str | None:
        if setting == "language":
            return None if value == "auto" else value.lower().partition("-")[0]
        return full_name(value) if setting == "whisper_model" else value

    @classmethod
    def wanted_by(cls, settings: Settings) -> Self | None:
        wanted = cls(WhisperSource(settings.whisper_model), settings.language, settings.device)
        return wanted if settings.transcribe else None

    def settings_key(self) -> tuple[object, ...]:
        return (self.language,)

    def models(self) -> Sequence[ModelSource]:
        return [self.model]

    def prepare(self, folder: Path | None) -> None:
        known = languages_of(self.model.fetch(folder))
        if self.language and self.language not in known:
            raise UsageError(f"{self.model.name} has no --language {self.language}; give one of {' '.join(known)}")

    def pace(self) -> float:
        """A model whose name tells no size is taken to be large."""
        name = self.model.name.rpartition("/")[2].lower()
        return next((pace for size, pace in _PACES.items() if size in name), _PACES["large"])

    def needs(self, seconds: float) -> Needs:
        memory = _LIGHT_MEMORY if self.pace() <= _PACES["small"] else _HEAVY_MEMORY
        return Needs(memory, _START_UP_SECONDS + _SLOWEST_PACE * seconds, gpus=int(self.device == "cuda"))

    def extract(self, source: ChunkInput) -> Sequence[Rows]:
        from hemicycle.media.audio import read_sound  # only workers need the decoders and Whisper
        from hemicycle.text.whisper.memory import reusing_memory
        from hemicycle.text.whisper.recogniser import recogniser
        from hemicycle.text.whisper.transcription import transcribe

        recording, start, end = source.chunk.recording, source.chunk.start, source.chunk.end
        first = max(start - EDGE_SECONDS, 0)
        sound = Excerpt(read_sound(recording, first, end + EDGE_SECONDS), first)
        own = (
            (quiet_edge(sound, start) if start else 0.0),
            (quiet_edge(sound, end) if end < recording.duration else end),
        )
        floor = floor_of(source.turns)
        speech = less(common(widened(floor.start, floor.end, _MARGIN_SECONDS), [own]), source.erased)
        if not speech:
            return [Words.of([])]
        with reusing_memory():
            model = recogniser(source.models[self.model.sha256], self.device)
            return [Words.of(transcribe(model, sound, speech, floor, self.language, source.cores))]

    def tabulate(self, features: Features) -> Mapping[str, Mapping[str, object]]:
        return {"words": features[Words].table_columns()}
