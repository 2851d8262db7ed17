"""The extractor of speech segments and their speaker embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hemicycle.audio.conditioning import conditioned
from hemicycle.audio.cutting import cut
from hemicycle.audio.segmentation import LOCAL_SPEAKERS, WINDOW_SAMPLES, WINDOW_STEPS, classify_frames, local_speakers
from hemicycle.audio.segments import SEGMENTS_VERSION, DoubtfulSegments, Segments
from hemicycle.audio.spectrum import FRAME_SECONDS, STEP_SECONDS, loudness
from hemicycle.audio.steady import embedded
from hemicycle.audio.voice_models import VoiceModel
from hemicycle.core.rows import Array, Rows
from hemicycle.interfaces.extractor import ChunkInput, Extractor
from hemicycle.media.recording import GRID_SECONDS, SAMPLE_RATE
from hemicycle.models import hub
from hemicycle.models.files import ModelFiles, ModelSource

_CLEAR_STEPS = 30  # with fewer steps free of overlap, a segment is embedded from all of its steps
_STEP_SAMPLES = WINDOW_SAMPLES // WINDOW_STEPS
_MARGIN_SAMPLES = (round(FRAME_SECONDS * SAMPLE_RATE) - _STEP_SAMPLES) // 2  # centres each frame on its step


@dataclass(frozen=True)
class SpeechExtractor(Extractor):
    voice: VoiceModel

    name = "speech"
    version = SEGMENTS_VERSION
    streams = ("sound",)

    def settings_key(self) -> tuple[object, ...]:
        return self.voice.choice.kind, self.voice.version

    def models(self) -> Sequence[ModelSource]:
        return [hub.SPEECH, *self.voice.files()]

    def check(self, models: ModelFiles) -> None:
        hiss = np.random.default_rng(0).standard_normal(WINDOW_SAMPLES, np.float32)
        classify_frames([hiss], models[hub.SPEECH.sha256])
        self.voice.embed([self.voice.features(hiss)], models)

    def extract(self, source: ChunkInput) -> Sequence[Rows]:
        return find_segments(source.samples, source.chunk.start, self.voice, source.models)


def find_segments(
    samples: Array, start: float, voice: VoiceModel, models: ModelFiles
) -> tuple[Segments, DoubtfulSegments]:
    """The segments of sound that begins at `start`. Each window is taken alone, so chunks leave no trace."""
    firsts = [first for first in range(0, len(samples), WINDOW_SAMPLES) if samples[first:][:WINDOW_SAMPLES].any()]
    windows = [_window(samples, first) for first in firsts]
    classes = classify_frames(windows, models[hub.SPEECH.sha256])
    rows, spectra, voiced = [], [], list[int]()
    for first, window, log_probabilities in zip(firsts, windows, classes, strict=True):
        number = round(start / GRID_SECONDS) + first // WINDOW_SAMPLES
        spectrum = voice.features(np.pad(window, _MARGIN_SAMPLES, "reflect"))
        audible, is_voice = local_speakers(log_probabilities, spectrum)
        audible = audible[: (len(samples) - first) // _STEP_SAMPLES]
        voiced.extend(number * LOCAL_SPEAKERS + np.flatnonzero(is_voice))
        alone = audible & (audible.sum(1, keepdims=True) == 1)
        for begin, end, who in cut(audible, loudness(spectrum[: len(audible)])):
            steps, clear = spectrum[begin:end], alone[begin:end, who]
            spectra.append(steps[clear] if clear.sum() >= min(_CLEAR_STEPS, len(steps) / 2) else steps)
            offset = number * WINDOW_STEPS
            rows.append((offset + begin, offset + end, number * LOCAL_SPEAKERS + who, clear.sum()))
    begins, ends, local, heard = np.array(rows, int).reshape(-1, 4).T
    no_voices = np.ones(len(rows)), np.empty((len(rows), 0), np.float32)
    segments = Segments(begins * STEP_SECONDS, ends * STEP_SECONDS, local, heard * STEP_SECONDS, *no_voices)
    segments = embedded(segments, spectra, voice, models) if rows else segments
    sure = np.isin(segments.local, voiced)
    return segments[sure], DoubtfulSegments(**segments[~sure].columns())


def _window(samples: Array, first: int) -> Array:
    window = samples[first : first + WINDOW_SAMPLES]
    return conditioned(np.pad(window, (0, WINDOW_SAMPLES - len(window))))
