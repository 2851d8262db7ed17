"""Face models, and the choice among them. OpenCV is imported only when one is loaded."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from hemicycle.core.progress import log
from hemicycle.errors import ModelRefused, ModelUnavailable
from hemicycle.models import hub
from hemicycle.models.files import ModelChoice, ModelFiles, ModelRequest, ModelSource, UserFile, from_file
from hemicycle.video.face_calibration import APPEARANCE, SFACE, FaceCalibration

if TYPE_CHECKING:
    from hemicycle.video.faces import FaceAnalyser
    from hemicycle.video.networks import NeuralAnalyser

BUILTIN = ModelChoice("builtin", "builtin")
_STAND_IN = ModelChoice("stand-in", "builtin")  # the built-in model, until the networks can be had
_PINS = {"face_detector": hub.FACE_DETECTOR, "face": hub.FACE}  # by role


class FaceModel(ABC):
    calibration: ClassVar[FaceCalibration]
    detection_seconds: ClassVar[float]  # between detections of a face whose lips are watched
    embedding_seconds: ClassVar[float]  # the least time between two embeddings of one face
    is_thorough: ClassVar[bool]  # whether one search finds nearly every face

    @property
    @abstractmethod
    def space(self) -> str:
        """Changes whenever new embeddings can no longer be compared with stored ones."""

    def files(self) -> Sequence[ModelSource]:
        return ()

    @abstractmethod
    def load(self, files: ModelFiles) -> "FaceAnalyser": ...

    def check(self, files: ModelFiles) -> None:
        """Raise a UsageError if a file is unusable."""
        return


@dataclass(frozen=True)
class BuiltinFaceModel(FaceModel):
    """Needs no file, and tells people apart only within one day."""

    calibration = APPEARANCE
    detection_seconds, embedding_seconds = 0.7, 0.0
    is_thorough = False

    @property
    def space(self) -> str:
        return "1"

    def load(self, files: ModelFiles) -> "FaceAnalyser":
        from hemicycle.video.builtin import BuiltinAnalyser

        return BuiltinAnalyser()


@dataclass(frozen=True)
class NeuralFaceModel(FaceModel):
    """YuNet and SFace."""

    detector: ModelChoice
    embedder: ModelChoice

    calibration = SFACE
    detection_seconds, embedding_seconds = 2.5, 5.0
    is_thorough = True

    @property
    def space(self) -> str:
        return f"sface-{str(self.embedder.sha256)[:8]}"

    def files(self) -> Sequence[ModelSource]:
        return [
            UserFile(choice.path, choice.sha256, "--face-model DIR") if choice.path and choice.sha256 else pin
            for choice, pin in zip((self.detector, self.embedder), _PINS.values(), strict=True)
        ]

    def load(self, files: ModelFiles) -> "NeuralAnalyser":
        from hemicycle.video.networks import NeuralAnalyser

        return NeuralAnalyser(files[str(self.detector.sha256)], files[str(self.embedder.sha256)])

    def check(self, files: ModelFiles) -> None:
        self.load(files).check()


def face_model(models: Mapping[str, ModelChoice]) -> FaceModel:
    """The model that a recipe's choices, by role, stand for."""
    if "face_detector" in models:
        return NeuralFaceModel(models["face_detector"], models["face"])
    return BuiltinFaceModel()


def choose_face_model(request: ModelRequest, stored: Mapping[str, ModelChoice]) -> dict[str, ModelChoice]:
    """By role, what `face_model` names. Without it an archive keeps its model, unless that only stood in.

    `auto` takes the pinned networks if there is a picture to use them on, and the built-in model if they cannot be had.
    """
    given = request.settings.get("face_model")
    if given == BUILTIN.name:
        return {"face": BUILTIN}
    if given not in (None, "auto"):
        try:
            hub.FACE.check_runtime()
        except ModelRefused as fault:
            raise ModelUnavailable(fault.cause, "Upgrade it, or pass --face-model builtin") from fault
        return {role: _supplied(Path(str(given)).expanduser(), pin) for role, pin in _PINS.items()}
    kept = {role: stored[role] for role in _PINS if role in stored}
    if "face_detector" in kept or (not given and kept.get("face") == BUILTIN) or not request.has_pictures:
        return kept
    try:
        hub.FACE.check_runtime()
        for pin in () if request.dry_run else _PINS.values():
            pin.fetch(request.folder)
    except (ModelRefused, ModelUnavailable) as fault:
        log.warning(
            "The built-in face features are used, which do not recognise people. %s. A later run that has the models, "
            "as by --face-model DIR with yunet.onnx and sface.onnx, redoes only the picture",
            fault.cause,
        )
        return {"face": _STAND_IN}
    return {role: ModelChoice("onnx", pin.name, pin.sha256) for role, pin in _PINS.items()}


def _supplied(folder: Path, pin: hub.Pin) -> ModelChoice:
    """A file other than the pinned one is named by its checksum too, so that sessions show which made them."""
    file = from_file(folder / pin.saved_as)
    name = pin.name if file.sha256 == pin.sha256 else f"{pin.name}-{file.sha256[:8]}"
    return ModelChoice("onnx", name, file.sha256, file.location.uri)
