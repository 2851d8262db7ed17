"""Finding the pinned models: in a folder of the user's, in the Hugging Face cache, or on the hub."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from hemicycle.errors import ModelRefused, ModelUnavailable, UsageError
from hemicycle.models.files import ModelFile, from_file

OFFLINE_OPTIONS = "run `hemicycle models fetch --to DIR` on a connected machine and pass `--models DIR`"
VOICE_OPTIONS = "pass `--voice-model PATH` to an ONNX voice model, or `--voice-model mfcc` for the built-in features"
_REFUSALS = {401, 403, 404}


@dataclass(frozen=True)
class Pin:
    name: str
    repository: str
    file: str
    revision: str
    sha256: str
    least_openvino: tuple[int, int] | None = None  # Intel Macs have none newer than 2025.4

    @property
    def saved_as(self) -> str:
        return f"{self.name}.onnx"

    def check_runtime(self) -> None:
        if self.least_openvino and tuple(map(int, version("openvino").split(".")[:2])) < self.least_openvino:
            raise ModelRefused(f"OpenVINO {version('openvino')} is too old to read the {self.name} model")

    def fetch(self, folder: Path | None = None) -> ModelFile:
        """The pinned model. With a folder, the hub is never asked."""
        self.check_runtime()
        path = folder / self.saved_as if folder else _download(self)
        if not path.is_file():
            raise ModelUnavailable(f"{path} is missing", _options(self))
        model = from_file(path, self.name)
        if model.sha256 != self.sha256:
            raise UsageError(
                f"{path} is not the pinned {self.name} model, as its checksum differs; delete it and fetch again"
            )
        return model


SPEECH = Pin(
    "segmentation-3.0",
    "onnx-community/pyannote-segmentation-3.0",
    "onnx/model.onnx",
    "733a93b6473d019a773298e08cefa686894b1854",
    "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
)
VOICE = Pin(
    "campplus",
    "csukuangfj/speaker-embedding-models",
    "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
    "0743f301363dec56491a490f6d6cbc9d67f9a3bf",
    "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
)
FACE_DETECTOR = Pin(
    "yunet",
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar.onnx",
    "main",  # the file's name and checksum pin it
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
FACE = Pin(
    "sface",
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "main",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    least_openvino=(2026, 5),
)


def _download(pin: Pin) -> Path:
    """The hub is asked only for what its cache lacks. No failure is remembered, so a later call may succeed."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(pin.repository, pin.file, revision=pin.revision), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(pin.repository, pin.file, revision=pin.revision, token=False))
    except Exception as error:  # the client's and its HTTP library's errors share no base class
        # The client reports a 403 as "not in the cache", with the answer as its cause.
        for fault in (error, error.__cause__):
            if (status := getattr(getattr(fault, "response", None), "status_code", None)) in _REFUSALS:
                raise ModelRefused(f"Hugging Face refused {pin.repository} (HTTP {status})") from error
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise ModelUnavailable(
            f"The {pin.name} model could not be downloaded ({cause})", f"Try again. {_options(pin)}"
        ) from error


def _options(pin: Pin) -> str:
    return f"To work offline, {OFFLINE_OPTIONS}" + (f", or {VOICE_OPTIONS}" if pin is VOICE else "")
