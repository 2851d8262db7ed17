"""Loading a Whisper model into CTranslate2, on the processor or on a GPU."""

import ctypes
import os
import sys
from pathlib import Path

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # faster-whisper brings ONNX Runtime

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel

from hemicycle.errors import UsageError
from hemicycle.models.files import ModelFile

MOST_THREADS = 4  # calls that may run at once, each on one core. They share the weights

_ON_CPU = "To transcribe without a GPU, give --device cpu"


def load_whisper(model: ModelFile, device: str) -> WhisperModel:
    """Raises a UsageError that says what the device lacks."""
    if device == "cuda":
        if not ctranslate2.get_cuda_device_count():
            raise UsageError(f"--device cuda finds no NVIDIA GPU, or no driver for CUDA 12. {_ON_CPU}")
        _load_cublas_wheel()
    folder, precision = model.location, "int8" if device == "cpu" else "auto"
    files = None if folder.is_local else {name: (folder / name).read() for name in folder.names()}
    try:
        whisper = WhisperModel(
            folder.uri, device, compute_type=precision, cpu_threads=1, num_workers=MOST_THREADS, files=files
        )
        if device == "cuda":  # its libraries are loaded on first use
            whisper.encode(np.zeros((whisper.model.n_mels, whisper.feature_extractor.nb_max_frames), np.float32))
    except (RuntimeError, ValueError) as error:
        advice = ". Run `pip install nvidia-cublas-cu12`" * ("cublas" in str(error)) + f". {_ON_CPU}" * (
            device != "cpu"
        )
        raise UsageError(f"{model.name} cannot be loaded on {device}: {error}{advice}") from error
    return whisper


def _load_cublas_wheel() -> None:
    """CTranslate2 looks for cuBLAS only among the system's libraries and those that are loaded already."""
    for place in sys.path:
        if (library := Path(place, "nvidia/cublas/lib/libcublas.so.12")).exists():
            ctypes.CDLL(str(library))
            return
