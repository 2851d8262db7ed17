"""Voice models, which turn a segment of speech into a speaker embedding."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from hemicycle.audio import campplus
from hemicycle.audio.cepstral_statistics import cepstral_statistics
from hemicycle.audio.spectrum import BANDS, STEP_SECONDS, filterbank, loudness
from hemicycle.core.grouping import unit
from hemicycle.core.rows import Array
from hemicycle.errors import ModelRefused
from hemicycle.models import hub
from hemicycle.models.calibration import CAMPPLUS, CEPSTRA, SUPPLIED, VoiceCalibration
from hemicycle.models.files import ModelChoice, ModelFile, ModelFiles, ModelRequest, ModelSource, UserFile, from_file
from hemicycle.models.inference import infer

MFCC = ModelChoice("mfcc", "mfcc")
MODEL_STEPS = 200  # a network hears at most 2 s of a segment
MODEL_SECONDS = MODEL_STEPS * STEP_SECONDS
_BATCH = 8


@dataclass(frozen=True)
class VoiceModel(ABC):
    choice: ModelChoice

    # Raise it when new embeddings can no longer be compared with stored ones.
    version: ClassVar[int] = 1
    calibration: ClassVar[VoiceCalibration]
    skips_steady_speech: ClassVar[bool] = False  # it pays only for a network, and needs a known scale of similarity

    def files(self) -> Sequence[ModelSource]:
        return ()

    def features(self, samples: Array) -> Array:
        """The (steps, 80) log mel energies that the model was trained on, from samples between -1 and 1."""
        return filterbank(samples)

    @abstractmethod
    def embed(self, spectra: Iterable[Array], files: ModelFiles) -> Array:
        """(segments, d) embeddings, from each segment's (steps, 80) log mel energies."""


class MfccModel(VoiceModel):
    """The built-in statistics of cepstra, which need no file."""

    calibration = CEPSTRA

    def embed(self, spectra: Iterable[Array], files: ModelFiles) -> Array:
        return np.array([cepstral_statistics(spectrum) for spectrum in spectra], np.float32)


class OnnxVoiceModel(VoiceModel):
    """Any network from 80 Kaldi filterbank bands to one embedding, which is scaled to unit length."""

    calibration = SUPPLIED
    lengths: ClassVar[tuple[int, ...]] = (MODEL_STEPS,)  # of its inputs, in steps; a segment gets the nearest

    def files(self) -> Sequence[ModelSource]:
        path, sha256 = self.choice.path, self.choice.sha256
        return [UserFile(path, sha256, "--voice-model PATH") if path and sha256 else hub.VOICE]

    def embed(self, spectra: Iterable[Array], files: ModelFiles) -> Array:
        inputs = [_network_input(spectrum, self.lengths) for spectrum in spectra]
        shape = (-1 if len(self.lengths) > 1 else MODEL_STEPS, BANDS)
        outputs = infer(files[str(self.choice.sha256)], inputs, shape, _BATCH, self.edit_graph)
        return unit(np.array([output.ravel() for output in outputs]))

    @staticmethod
    def edit_graph(graph: Any) -> None:
        """Change the OpenVINO graph before it is compiled."""


class CamPlusPlusNetwork(OnnxVoiceModel):
    """CAM++ with any weights. Its time is in proportion to its input, and a few lengths still fill batches."""

    lengths = (50, 80, 110, 140, 170, MODEL_STEPS)
    edit_graph = staticmethod(campplus.edit_graph)


class CamPlusPlus(CamPlusPlusNetwork):
    """The default checkpoint."""

    calibration = CAMPPLUS
    skips_steady_speech = True


class WeSpeakerModel(OnnxVoiceModel):
    """A network from the WeSpeaker toolkit, which trains on 16-bit sample values under a Hamming window."""

    def features(self, samples: Array) -> Array:
        return filterbank(samples * 32768, taper=np.hamming)


_KINDS: dict[str, type[VoiceModel]] = {
    "mfcc": MfccModel,
    "onnx": OnnxVoiceModel,
    "campplus": CamPlusPlus,
    "other-campplus": CamPlusPlusNetwork,
    "wespeaker": WeSpeakerModel,
}


def voice_model(choice: ModelChoice) -> VoiceModel:
    return _KINDS[choice.kind](choice)


def choose_voice_model(request: ModelRequest, stored: ModelChoice | None) -> ModelChoice:
    """The model that `voice_model` names. `auto` keeps the archive's unless it is being redone, and is never mfcc."""
    given = request.settings.get("voice_model")
    if given == MFCC.name:
        return MFCC
    if given not in (None, "auto"):
        file = from_file(Path(str(given)).expanduser())
        return ModelChoice(_kind_of(file), file.name, file.sha256, file.location.uri)
    if stored and not (request.reextract and given):
        return stored
    if not request.dry_run:
        try:
            hub.VOICE.fetch(request.folder)
        except ModelRefused as refusal:
            remedies = {
                "--voice-model PATH": "an ONNX file of CAM++ or another voice model",
                "--voice-model mfcc": "the built-in features, which make several times more errors",
            }
            raise ModelRefused(refusal.cause, remedies) from refusal
    return ModelChoice("campplus", hub.VOICE.name, hub.VOICE.sha256)


def _kind_of(file: ModelFile) -> str:
    """WeSpeaker's exporter names the input `feats` and the output `embs`, and so do the conversions of its models."""
    onnx = file.location.read()
    if b"\n\x05feats\x12" in onnx and b"\n\x04embs\x12" in onnx:  # as protobuf writes a name before a type
        return "wespeaker"
    if file.sha256 == hub.VOICE.sha256 or campplus.has_default_weights(onnx):
        return "campplus"
    return "other-campplus" if campplus.is_campplus(onnx) else "onnx"


def _network_input(spectrum: Array, lengths: Sequence[int]) -> Array:
    """At the nearest of the lengths: a longer segment loses its quietest steps, and a shorter one is repeated."""
    length = min(lengths, key=lambda length: abs(length - len(spectrum)))
    loudest = np.sort(np.argsort(-loudness(spectrum), kind="stable")[:length])
    steps = spectrum[np.resize(loudest, length)]
    return steps - steps.mean(0)
