"""The extractor of shots, faces and lips."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from hemicycle.core.rows import Rows
from hemicycle.interfaces.extractor import ChunkInput, Extractor
from hemicycle.models.files import ModelFiles, ModelSource
from hemicycle.video.face_models import FaceModel
from hemicycle.video.tables import PICTURE_VERSION, SpeechCues


class CueSource(Protocol):
    def __call__(self, source: ChunkInput, /) -> SpeechCues | None: ...


@dataclass(frozen=True)
class PictureExtractor(Extractor):
    """The sound only guides where lips are watched, so another voice model leaves these features as they are."""

    cues: CueSource
    faces: FaceModel

    name = "picture"
    version = PICTURE_VERSION
    streams = ("picture", "sound")

    def settings_key(self) -> tuple[object, ...]:
        return (self.faces.space,)

    def models(self) -> Sequence[ModelSource]:
        return self.faces.files()

    def check(self, models: ModelFiles) -> None:
        self.faces.check(models)

    def extract(self, source: ChunkInput) -> Sequence[Rows]:
        from hemicycle.video.scan import scan  # a run on sound alone never loads OpenCV

        picture = source.chunk.recording.picture
        return scan(source.chunk, picture, self.cues(source), self.faces, source.models) if picture else []
