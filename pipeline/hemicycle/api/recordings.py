"""One recording in any of the forms that Python programs hold it in."""

import io
import os
import shutil
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike

from hemicycle.core.addresses import is_web, readable
from hemicycle.core.storage import Location, Place
from hemicycle.errors import UsageError
from hemicycle.runs.inputs.manifest import MANIFEST_SUFFIXES

Recordable = Place | IO[bytes] | ArrayLike | tuple[ArrayLike, float] | tuple[float, ArrayLike] | Mapping[str, Any]

_MOST_CHANNELS = 8
_RATES = (4000, 768_000)


def as_file(recording: Recordable, sample_rate: float | None, folder: Path) -> Place:
    """Where workers can read the recording. What is in memory is written into `folder`."""
    if isinstance(recording, Mapping) and "audio" in recording:  # pyannote's file, or a row of a data set
        return as_file(recording["audio"], sample_rate, folder)
    if isinstance(recording, bytes | bytearray):
        recording = io.BytesIO(recording)
    if isinstance(recording, str | os.PathLike) or hasattr(recording, "read"):
        if sample_rate is not None:
            raise UsageError("sample_rate goes with an array; a file states its own")
        return _checked(recording) if isinstance(recording, str | os.PathLike) else _copied(recording, folder)
    samples: Any = recording
    if isinstance(recording, Mapping):  # as pyannote and Hugging Face's datasets hold sound
        samples = recording.get("waveform", recording.get("array"))
        sample_rate = recording.get("sample_rate", recording.get("sampling_rate", sample_rate))
    elif isinstance(recording, tuple) and len(recording) == 2 and 0 in map(np.ndim, samples):
        # soundfile, librosa and torchaudio return the rate last, and SciPy and Gradio first.
        sample_rate, samples = sorted(samples, key=np.ndim)
    return _written(np.asarray(samples), sample_rate, folder)


def _checked(place: Place) -> Place:
    if not is_web(text := os.fspath(place)) and readable(text) == text:
        location = Location.of(text)
        if text.lower().endswith(MANIFEST_SUFFIXES) or (location.exists() and not location.info().is_file):
            raise UsageError(f"{place} is a folder or a manifest; `hemicycle.run` takes those")
    return place


def _copied(file: Any, folder: Path) -> Path:
    if isinstance(file, io.TextIOBase):
        raise UsageError('The file is open for text; open it with mode "rb"')
    name = getattr(file, "name", None)
    name = PurePath(readable(name)).name if isinstance(name, str) else ""
    folder.mkdir()
    path = folder / (name if name.strip(".") and not name.lower().endswith(MANIFEST_SUFFIXES) else "recording")
    with path.open("wb") as copy:
        shutil.copyfileobj(file, copy)
    return path


def _written(samples: np.ndarray, sample_rate: float | None, folder: Path) -> Path:
    from scipy.io import wavfile

    if samples.dtype.kind not in "fiu" or samples.ndim not in (1, 2):
        raise UsageError("Give a path, a file opened for bytes, or an array of samples with one or two dimensions")
    if sample_rate is None or not _RATES[0] <= sample_rate <= _RATES[1] or sample_rate % 1:
        raise UsageError("An array needs its sample rate in whole hertz, as in diarize(samples, 16_000)")
    if samples.ndim == 2:
        if min(samples.shape) > _MOST_CHANNELS:
            raise UsageError(f"The array's shape is {samples.shape}, and sound has at most {_MOST_CHANNELS} channels")
        samples = samples.T if samples.shape[0] < samples.shape[1] else samples
    if not samples.size or not np.isfinite(samples).all():
        raise UsageError("The array is empty, or holds NaN or infinity")
    if samples.dtype not in (np.uint8, np.int16, np.int32):  # those have a full scale of their own in WAV
        silence = samples.mean() if samples.dtype.kind == "u" else 0
        samples = (samples - silence).astype(np.float32)
        samples /= max(samples.max(), -samples.min(), 1)
    folder.mkdir()
    wavfile.write(folder / "recording.wav", int(sample_rate), samples)
    return folder / "recording.wav"
