"""The default method: voices, and faces where they help.

The picture's modules are imported where they are used, so that a run on sound alone never loads OpenCV.
"""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from hemicycle.audio.extractor import SpeechExtractor
from hemicycle.audio.segments import DoubtfulSegments, Segments
from hemicycle.audio.voice_models import MFCC, VoiceModel, choose_voice_model, voice_model
from hemicycle.core.flsd import Projection, Scatter
from hemicycle.core.labelling import Labelling, Turns
from hemicycle.core.rows import Features
from hemicycle.core.settings import Settings
from hemicycle.diarization import voice as voices
from hemicycle.diarization.picture.cues import cues
from hemicycle.interfaces.extractor import Extractor
from hemicycle.interfaces.method import Method
from hemicycle.models.calibration import VoiceCalibration
from hemicycle.models.files import ModelChoice, ModelRequest
from hemicycle.video.extractor import PictureExtractor
from hemicycle.video.face_models import FaceModel, choose_face_model, face_model
from hemicycle.video.tables import Bounds


class FusedMethod(Method):
    model_settings = ("voice_model", "face_model")

    @classmethod
    def choose_models(cls, request: ModelRequest, stored: Mapping[str, ModelChoice]) -> dict[str, ModelChoice]:
        return {"voice": choose_voice_model(request, stored.get("voice"))} | choose_face_model(request, stored)

    @property
    def voice(self) -> VoiceModel:
        return voice_model(self.models.get("voice", MFCC))

    @property
    def faces(self) -> FaceModel:
        return face_model(self.models)

    @property
    def voice_calibration(self) -> VoiceCalibration:
        return self.voice.calibration

    def space(self, modality: str) -> str:
        return str(self.voice.version) if modality == "voice" else self.faces.space

    def extractors(self) -> Sequence[Extractor]:
        return [SpeechExtractor(self.voice), PictureExtractor(cues, self.faces)]

    def thread_settings(self) -> Settings:
        return replace(self.settings, speakers=None, min_speakers=None, max_speakers=None)

    def thread(self, features: Features) -> dict[str, Scatter]:
        speech = self._speech(features)
        if Bounds in features:
            from hemicycle.diarization.picture import session

            return session.thread(features, speech, self.voice_calibration, self.faces.calibration)
        return {"voice": voices.scatter(speech, self.voice_calibration)} if speech else {}

    def fit(self, scatters: Mapping[str, Scatter]) -> dict[str, Projection]:
        projections = {"voice": voices.fit(scatters["voice"], self.voice_calibration)} if "voice" in scatters else {}
        if "face" in scatters:
            projections["face"] = self.faces.calibration.fit(scatters["face"])
        return projections

    def label(self, features: Features, projections: Mapping[str, Projection]) -> Labelling:
        speech, count = self._speech(features), self.settings.speakers
        if Bounds in features:
            from hemicycle.diarization.picture import session

            return session.label(features, speech, projections, self.voice_calibration, self.faces.calibration, count)
        if not speech:
            return Labelling(Turns.empty())
        heard = voices.Voices.of(speech, self.voice_calibration, projections.get("voice"))
        return voices.labelling(heard, heard.cluster(count), count)

    def _speech(self, features: Features) -> Segments | None:
        """None without sound."""
        if Segments not in features:
            return None
        if DoubtfulSegments not in features:
            return features[Segments]
        return voices.with_confirmed(features[Segments], features[DoubtfulSegments], self.voice_calibration)
