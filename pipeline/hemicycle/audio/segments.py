"""Cutting sound into short segments of one voice, and describing each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np

from hemicycle.audio.segmentation import LOCAL_SPEAKERS, WINDOW_SAMPLES, WINDOW_STEPS, classify_frames, local_speakers
from hemicycle.audio.spectrum import FRAME_SECONDS, STEP_SECONDS, filterbank, loudness
from hemicycle.audio.voice_models import VoiceModel
from hemicycle.core.rows import Array, Rows
from hemicycle.media.recording import GRID_SECONDS, SAMPLE_RATE
from hemicycle.models import hub
from hemicycle.models.files import ModelFiles

SEGMENTS_VERSION = 6  # raised whenever stored segments would differ

_PAUSE_STEPS = 20  # the model misses many changes of speaker, so every longer pause ends a segment
# It also overlooks pauses, which lie 22 dB below the louder steps. A longer hush that it calls speech is quiet speech.
_HUSH_STEPS, _HUSH_DEPTH, _LOUDER = range(28, 100), 5.0, 0.9
_FADE_STEPS = 3  # left to the words on either side
_LEAST_STEPS = 15  # less is a click or a breath, unless the window's edge cut it short
_SEGMENT_STEPS = 260  # speech is divided into equal segments of at most this,
_SLACK_STEPS = 30  # and each cut then moves by up to this, to where the sound dips
_DIP_STEPS = 11
_CLEAR_STEPS = 30  # with fewer steps free of overlap, a segment is described by all of its steps
_STEP_SAMPLES = WINDOW_SAMPLES // WINDOW_STEPS
_MARGIN_SAMPLES = (round(FRAME_SECONDS * SAMPLE_RATE) - _STEP_SAMPLES) // 2  # centres each frame on its step


@dataclass(frozen=True, eq=False)
class Segments(Rows):
    """Up to a few seconds of one voice each, in order of their starts. Segments overlap where people do."""

    stored_as = "segments"

    local: Array  # equal for segments that the segmentation model gave to one speaker within one window
    heard: Array  # seconds in which nobody else speaks
    voice: Array  # (n, d)


def find_segments(samples: Array, start: float, voice: VoiceModel, models: ModelFiles) -> Segments:
    """The segments of sound that begins at `start`. Each window is taken alone, so chunks leave no trace."""
    firsts = [first for first in range(0, len(samples), WINDOW_SAMPLES) if samples[first:][:WINDOW_SAMPLES].any()]
    classes = classify_frames((_window(samples, first) for first in firsts), models[hub.SPEECH.sha256])
    rows, spectra = [], []
    for first, log_probabilities in zip(firsts, classes, strict=True):
        number = round(start / GRID_SECONDS) + first // WINDOW_SAMPLES
        spectrum = filterbank(np.pad(_window(samples, first), _MARGIN_SAMPLES, "reflect"))
        audible = local_speakers(log_probabilities, spectrum)[: (len(samples) - first) // _STEP_SAMPLES]
        alone = audible & (audible.sum(1, keepdims=True) == 1)
        for begin, end, who in sorted(_cut(audible, loudness(spectrum[: len(audible)]))):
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
    voice.embed([filterbank(hiss)], models)


def _window(samples: Array, first: int) -> Array:
    """At full scale, so that a recording's level does not matter."""
    window = samples[first : first + WINDOW_SAMPLES]
    return np.pad(window / np.abs(window).max(), (0, WINDOW_SAMPLES - len(window)))


def _cut(audible: Array, level: Array) -> Iterator[tuple[int, int, int]]:
    """The first step, the step after the last, and the local speaker of each segment."""
    for who in np.flatnonzero(audible.any(0)).tolist():
        speaking = audible[:, who].copy()
        for hush in _runs(level < np.quantile(level[speaking], _LOUDER) - _HUSH_DEPTH):
            if len(hush) in _HUSH_STEPS and speaking[max(hush[0] - 1, 0) : hush[-1] + 2].all():
                speaking[hush[_FADE_STEPS:-_FADE_STEPS]] = False
        for run in _runs(speaking, _PAUSE_STEPS):
            begin, end = run[0], run[-1] + 1
            if len(run) >= _LEAST_STEPS or begin == 0 or end == WINDOW_STEPS:
                even = np.linspace(begin, end, ceil(len(run) / _SEGMENT_STEPS) + 1).astype(int)[1:-1]
                cuts = [_dip_near(step, level) for step in even]
                yield from ((a, b, who) for a, b in pairwise([begin, *cuts, end]))


def _runs(chosen: Array, reach: int = 1) -> list[Array]:
    """The chosen steps, divided wherever one is more than `reach` after the last."""
    steps = np.flatnonzero(chosen)
    return np.split(steps, np.flatnonzero(np.diff(steps) > reach) + 1) if len(steps) else []


def _dip_near(step: int, level: Array) -> int:
    reach = _SLACK_STEPS + _DIP_STEPS // 2
    smoothed = np.convolve(level[step - reach : step + reach + 1], np.ones(_DIP_STEPS), "valid")
    return step - _SLACK_STEPS + int(smoothed.argmin())
