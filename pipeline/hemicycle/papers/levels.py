"""A speech detector that needs no model: speech is sound that keeps rising well above its own dips."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import grey_opening

from hemicycle.core.rows import Array, Rows
from hemicycle.media.recording import SAMPLE_RATE

FRAME_SECONDS = 0.02
BLOCK_FRAMES = 5
BLOCK_SECONDS = BLOCK_FRAMES * FRAME_SECONDS

_SILENCE_DECIBELS = -100
_DIP_BLOCKS = 20  # speech dips between syllables within this time; applause, music and hum do not
_RISE_DECIBELS = 7
_RANGE_DECIBELS = 30  # how far below the session's loud passages speech can be
_LOUD_PERCENTILE = 95
_SHORTEST_SECONDS = 0.25  # anything shorter on its own is a knock


@dataclass(frozen=True, eq=False)
class Levels(Rows):
    """Blocks of sound, in decibels below full scale."""

    stored_as = "levels"

    mean: Array
    dip: Array  # the quietest frame


def measure_levels(samples: Array, start: float) -> Levels:
    frame = round(FRAME_SECONDS * SAMPLE_RATE)
    count = len(samples) // (frame * BLOCK_FRAMES)
    power = samples[: count * BLOCK_FRAMES * frame].reshape(count, BLOCK_FRAMES, frame).var(2)
    edges = (round(start / BLOCK_SECONDS) + np.arange(count + 1)) / round(1 / BLOCK_SECONDS)
    return Levels(edges[:-1], edges[1:], _decibels(power.mean(1)), _decibels(power.min(1)))


def speech_fragments(levels: Levels, pause_seconds: float) -> Rows:
    """The stretches of speech between pauses of at least `pause_seconds`."""
    rising = levels[levels.mean > grey_opening(levels.dip, _DIP_BLOCKS) + _RISE_DECIBELS]
    if not len(rising):
        return Rows(np.empty(0), np.empty(0))
    loud = rising[rising.mean > np.percentile(rising.mean, _LOUD_PERCENTILE) - _RANGE_DECIBELS]
    pauses = np.round(loud.start[1:] - loud.end[:-1], 3) >= pause_seconds
    fragments = Rows(loud.start[np.r_[True, pauses]], loud.end[np.r_[pauses, True]])
    return fragments[fragments.seconds > _SHORTEST_SECONDS]


def _decibels(power: Array) -> Array:
    return (10 * np.log10(power + 10 ** (_SILENCE_DECIBELS / 10))).astype(np.float32)
