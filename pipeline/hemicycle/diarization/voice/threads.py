"""A session's threads, and their scatter, from which the archive's projection is fitted."""

import numpy as np

from hemicycle.audio.segments import Segments
from hemicycle.core.flsd import Scatter
from hemicycle.core.rows import Array, Rows, touches
from hemicycle.diarization.voice import space
from hemicycle.diarization.voice.speakers import Voices
from hemicycle.models.calibration import VoiceCalibration

_ABRUPT_SECONDS = 0.3


def scatter(
    segments: Segments, calibration: VoiceCalibration, cuts: Array | None = None, threads: Array | None = None
) -> Scatter:
    """A session's partial scatter. `cuts` are the picture's; `threads` are labels that faces have helped to find."""
    kept, threads = space.measurable(segments), _first_pass(segments, calibration) if threads is None else threads
    if cuts is not None:  # where the speaker changes without a pause, a segment with a cut in it may hold both voices
        abrupt = np.pad((np.diff(threads) != 0) & (segments.start[1:] - segments.end[:-1] < _ABRUPT_SECONDS), 1)
        clear = kept & ~(touches(segments, Rows(cuts, cuts)) & (abrupt[:-1] | abrupt[1:]))
        kept = clear if clear.any() else kept
    return Scatter.of(segments.voice[kept], threads[kept])


def _first_pass(segments: Segments, calibration: VoiceCalibration) -> Array:
    """Neighbouring segments show how a voice varies at one microphone only, so the threads are whole clusters."""
    return Voices.of(segments, calibration, None).cluster()
