"""What the sound tells the pass over the picture."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hemicycle.audio.segmentation import LOCAL_SPEAKERS
from hemicycle.audio.segments import Segments
from hemicycle.audio.spectrum import filterbank, loudness
from hemicycle.core.rows import Array, Rows, coinciding
from hemicycle.interfaces.extractor import ChunkInput
from hemicycle.media.recording import SAMPLE_RATE
from hemicycle.video.tables import Loudness, SpeechCues

_FRAME_SECONDS, _STEP_SECONDS = 0.032, 0.02
_BANDS, _OPEN_MOUTH_BANDS = 24, slice(7, 15)  # about 700 to 2,600 Hz, which closed lips damp most
_PEAK_STEPS = 50  # levels are taken against the loudest within this many steps
_DEPTH = 3.0  # and bottom out this far below it, in nepers of energy, so that the room's noise is flat
_FULL_SCALE = 1 << 15  # lifts a quiet recording clear of the filterbank's floor
_HANDOVER_PAUSE = 1.0
_BLOCK_SECONDS, _LEAST_SPEECH = 2.0, 0.25
_STEADY = 0.25  # the deviation of the level of hiss, hum or applause, in nepers


def cues(source: ChunkInput) -> SpeechCues | None:
    """The chunk's loudness, speech and possible changes of speaker; None without sound."""
    if not source.chunk.recording.sound:
        return None
    segments = source.features(Segments)[Segments]
    pauses = segments.start[1:] - np.maximum.accumulate(segments.end)[:-1]
    handovers = segments.start[1:][(pauses > _HANDOVER_PAUSE) | _changes(segments)]
    level = _loudness(source.samples, source.chunk.start)
    murmur = _murmur(level, segments)
    return SpeechCues(level, segments, murmur, np.r_[handovers, murmur.start])


def _murmur(level: Loudness, segments: Segments) -> Rows:
    """The blocks of sound that are mostly outside speech, and whose level is not steady."""
    size = round(_BLOCK_SECONDS / _STEP_SECONDS)
    levels = level.level[: len(level.level) // size * size].reshape(-1, size)
    starts = level.times[::size][: len(levels)]
    blocks = Rows(starts, starts + _BLOCK_SECONDS)
    block, _, seconds = coinciding(blocks, segments)
    unheard = np.bincount(block, seconds, len(blocks)) < _LEAST_SPEECH * _BLOCK_SECONDS
    return blocks[unheard & (levels.std(1) > _STEADY)]


def _changes(segments: Segments) -> Array:
    """Where the segmentation model hears another speaker within one of its windows."""
    window = segments.local // LOCAL_SPEAKERS
    return (np.diff(window) == 0) & (np.diff(segments.local) != 0)


def _loudness(samples: Array, start: float) -> Loudness:
    padded = np.pad(samples, round(_FRAME_SECONDS * SAMPLE_RATE / 2))  # centres each frame on its time
    energies = filterbank(padded * _FULL_SCALE, _BANDS, _FRAME_SECONDS, _STEP_SECONDS)[:, _OPEN_MOUTH_BANDS]
    level = loudness(energies)
    peak = sliding_window_view(np.pad(level, _PEAK_STEPS, "edge"), 2 * _PEAK_STEPS + 1).max(1)
    level = np.convolve(np.pad(np.logaddexp(level - peak, -_DEPTH), 1, "edge"), [0.2, 0.6, 0.2], "valid")
    return Loudness(start + np.arange(len(level)) * _STEP_SECONDS, level)
