"""The extractor of speech segments and their speaker embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass

from hemicycle.audio.segments import SEGMENTS_VERSION, find_segments, try_models
from hemicycle.audio.voice_models import VoiceModel
from hemicycle.core.rows import Rows
from hemicycle.interfaces.extractor import ChunkInput, Extractor
from hemicycle.models import hub
from hemicycle.models.files import ModelFiles, ModelSource


@dataclass(frozen=True)
class SpeechExtractor(Extractor):
    voice: VoiceModel

    name = "speech"
    version = SEGMENTS_VERSION
    streams = ("sound",)

    def settings_key(self) -> tuple[object, ...]:
        return self.voice.choice.kind, self.voice.version

    def models(self) -> Sequence[ModelSource]:
        return [hub.SPEECH, *self.voice.files()]

    def check(self, models: ModelFiles) -> None:
        try_models(self.voice, models)

    def extract(self, source: ChunkInput) -> Sequence[Rows]:
        return [find_segments(source.samples, source.chunk.start, self.voice, source.models)]
