"""The extractor of shots, faces and lips."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from hemicycle.core.rows import Rows
from hemicycle.interfaces.extractor import ChunkInput, Extractor
from hemicycle.video.tables import PICTURE_VERSION, SpeechCues


class CueSource(Protocol):
    def __call__(self, source: ChunkInput, /) -> SpeechCues | None: ...


@dataclass(frozen=True)
class PictureExtractor(Extractor):
    """The sound only guides where lips are watched, so another voice model leaves these features as they are."""

    cues: CueSource

    name = "picture"
    version = PICTURE_VERSION
    streams = ("picture", "sound")

    def extract(self, source: ChunkInput) -> Sequence[Rows]:
        from hemicycle.video.scan import watch  # a run on sound alone never loads OpenCV

        picture = source.chunk.recording.picture
        return watch(source.chunk, picture, self.cues(source)) if picture else []
