"""Cutting each local speaker's speech into segments that are short enough to hold one voice.

The segmentation model misses many changes of speaker. A change nearly always comes with a dip in level, so the cuts go
to the deepest dips. Lengths are in steps of 10 ms, and depths in units of log energy, of which one is 4.3 dB.
"""

from math import ceil

import numpy as np

from hemicycle.audio.segmentation import WINDOW_STEPS
from hemicycle.core.rows import Array

_PAUSE = 20  # a longer pause ends a segment
_CLICK = 15  # less speech is a click or a breath, unless the window's edge cut it short
_SHORTEST, _LONGEST = 40, 260  # of the segments that a cut leaves
_DIP = 7  # the level is averaged over this many steps
_SILENT_DEPTH = 8.0  # a dip as deep as this is always cut
_EXTRA_DEPTH = 2.0  # how much deeper a dip must be to be worth one more segment, and so one more embedding


def cut(audible: Array, level: Array) -> list[tuple[int, int, int]]:
    """The first step, the step after the last, and the local speaker of each segment of one window, in order.

    `audible` is (steps, local speakers), and `level` the log energy of each step.
    """
    if not audible.any():
        return []
    segments = []
    smoothed = np.convolve(np.pad(level, _DIP // 2, "edge"), np.ones(_DIP) / _DIP, "valid")
    for who in np.flatnonzero(audible.any(0)).tolist():
        steps = np.flatnonzero(audible[:, who])
        for run in np.split(steps, np.flatnonzero(np.diff(steps) > _PAUSE) + 1):
            begin, end = int(run[0]), int(run[-1]) + 1
            if len(run) >= _CLICK or begin == 0 or end == WINDOW_STEPS:
                depth = np.quantile(level[begin:end], 0.9) - smoothed
                segments += [(first, last, who) for first, last in _divided(begin, end, depth)]
    return sorted(segments)


def _divided(begin: int, end: int, depth: Array) -> list[tuple[int, int]]:
    places = np.arange(begin + _SHORTEST, end - _SHORTEST + 1)
    if not len(places) or (end - begin <= _LONGEST and depth[places].max() < _SILENT_DEPTH):
        return [(begin, end)]
    extra = np.ceil((places - begin) / _LONGEST) + np.ceil((end - places) / _LONGEST) > ceil((end - begin) / _LONGEST)
    place = int(places[(depth[places] - _EXTRA_DEPTH * extra).argmax()])
    return _divided(begin, place, depth) + _divided(place, end, depth)
