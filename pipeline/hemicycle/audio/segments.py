"""Cutting sound into short segments of one voice, and embedding each."""

from dataclasses import dataclass

import numpy as np

from hemicycle.audio.conditioning import conditioned
from hemicycle.audio.cutting import cut
from hemicycle.audio.segmentation import LOCAL_SPEAKERS, WINDOW_SAMPLES, WINDOW_STEPS, classify_frames, local_speakers
from hemicycle.audio.spectrum import FRAME_SECONDS, STEP_SECONDS, loudness
from hemicycle.audio.voice_models import VoiceModel
from hemicycle.core.rows import Array, Rows
from hemicycle.media.recording import GRID_SECONDS, SAMPLE_RATE
from hemicycle.models import hub
from hemicycle.models.files import ModelFiles

SEGMENTS_VERSION = 8  # raised whenever stored segments would differ

_CLEAR_STEPS = 30  # with fewer steps free of overlap, a segment is embedded from all of its steps
_STEP_SAMPLES = WINDOW_SAMPLES // WINDOW_STEPS
_MARGIN_SAMPLES = (round(FRAME_SECONDS * SAMPLE_RATE) - _STEP_SAMPLES) // 2  # centres each frame on its step


@dataclass(frozen=True, eq=False)
class Segments(Rows):
    """Up to a few seconds of one voice each, in order of their starts. Segments overlap where people do."""

    stored_as = "segments"

    local: Array  # equal for segments that the segmentation model gave to one speaker within one window
    heard: Array  # seconds in which nobody else speaks
    voice: Array  # (n, d) speaker embeddings


def find_segments(samples: Array, start: float, voice: VoiceModel, models: ModelFiles) -> Segments:
    """The segments of sound that begins at `start`. Each window is taken alone, so chunks leave no trace."""
    firsts = [first for first in range(0, len(samples), WINDOW_SAMPLES) if samples[first:][:WINDOW_SAMPLES].any()]
    windows = [_window(samples, first) for first in firsts]
    classes = classify_frames(windows, models[hub.SPEECH.sha256])
    rows, spectra = [], []
    for first, window, log_probabilities in zip(firsts, windows, classes, strict=True):
        number = round(start / GRID_SECONDS) + first // WINDOW_SAMPLES
        spectrum = voice.features(np.pad(window, _MARGIN_SAMPLES, "reflect"))
        audible = local_speakers(log_probabilities, spectrum)[: (len(samples) - first) // _STEP_SAMPLES]
        alone = audible & (audible.sum(1, keepdims=True) == 1)
        for begin, end, who in cut(audible, loudness(spectrum[: len(audible)])):
            steps, clear = spectrum[begin:end], alone[begin:end, who]
            spectra.append(steps[clear] if clear.sum() >= min(_CLEAR_STEPS, len(steps) / 2) else steps)
            offset = number * WINDOW_STEPS
            rows.append((offset + begin, offset + end, number * LOCAL_SPEAKERS + who, clear.sum()))
    begins, ends, local, heard = np.array(rows, int).reshape(-1, 4).T
    voices = voice.embed(spectra, models) if rows else np.empty((0, 0), np.float32)
    return Segments(begins * STEP_SECONDS, ends * STEP_SECONDS, local, heard * STEP_SECONDS, voices)


def try_models(voice: VoiceModel, models: ModelFiles) -> None:
    """Load both models, and raise if either is unusable."""
    hiss = np.random.default_rng(0).standard_normal(WINDOW_SAMPLES, np.float32)
    classify_frames([hiss], models[hub.SPEECH.sha256])
    voice.embed([voice.features(hiss)], models)


def _window(samples: Array, first: int) -> Array:
    window = samples[first : first + WINDOW_SAMPLES]
    return conditioned(np.pad(window, (0, WINDOW_SAMPLES - len(window))))
