"""Packing a chunk's speech into Whisper's windows of 30 s, cut where it is quiet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hemicycle.core.excerpt import Excerpt
from hemicycle.core.intervals import Intervals, common, less, seconds, united
from hemicycle.core.rows import Array

WINDOW_SECONDS = 30
EDGE_SECONDS = 4  # how far the edge between two chunks may move to a pause

_CUT_WITHIN_SECONDS = 6  # before the end of a full window
_SHORTEST_SECONDS = 0.3
_LOST_SECOND_DECIBELS = 0.7  # how much quieter a pause must be, for each second of the window that it leaves empty


@dataclass(frozen=True)
class Window:
    """Stretches of a recording that are decoded one after the other, without what lies between them."""

    spans: Intervals

    @property
    def seconds(self) -> float:
        return seconds(self.spans)

    @cached_property
    def _offsets(self) -> Array:
        return np.cumsum([0, *(end - start for start, end in self.spans)])

    def samples(self, sound: Excerpt) -> Array:
        return np.concatenate([sound.between(start, end) for start, end in self.spans])

    def inside(self, time: float) -> float:
        """Seconds from the window's start, of a time in the recording."""
        return float(np.interp(time, np.ravel(self.spans), np.repeat(self._offsets, 2)[1:-1]))

    def in_recording(self, start: float, end: float) -> tuple[float, float]:
        """The inverse, for a word. It stays in one stretch: the last that holds a fair part of it."""
        anchor = max((start + end) / 2, end - _SHORTEST_SECONDS / 2)
        place = int(np.searchsorted(self._offsets[1:-1], anchor, "right"))
        first, last = (np.array([start, end]) - self._offsets[place] + self.spans[place][0]).clip(*self.spans[place])
        return float(first), float(last)

    def part(self, start: float, end: float) -> "Window":
        """Between two times from its start."""
        return Window(common(self.spans, [(self.in_recording(start, start)[0], self.in_recording(end, end)[0])]))


def quiet_edge(sound: Excerpt, edge: float) -> float:
    """The quietest moment near the edge between two chunks.

    It depends on the sound alone, so that the two tasks agree even if the turns were corrected between them.
    """
    times, levels = Excerpt(sound.between(edge - EDGE_SECONDS, edge + EDGE_SECONDS), edge - EDGE_SECONDS).levels()
    return float(times[np.argmin(levels + _LOST_SECOND_DECIBELS * abs(times - edge))])


def packed(speech: Intervals, sound: Excerpt) -> Iterator[Window]:
    """Windows that hold all the speech once. They are kept nearly full, as a window costs the same however full."""
    rest = Window(speech)
    while rest.seconds > WINDOW_SECONDS:
        earliest = WINDOW_SECONDS - _CUT_WITHIN_SECONDS
        times, levels = Excerpt(rest.part(earliest, WINDOW_SECONDS).samples(sound), earliest).levels()
        window = rest.part(0, times[np.argmin(levels - _LOST_SECOND_DECIBELS * times)])
        yield window
        rest = Window(less(rest.spans, window.spans))
    if rest.seconds >= _SHORTEST_SECONDS:
        yield rest


def widened(starts: Sequence[float] | Array, ends: Sequence[float] | Array, margin: float) -> Intervals:
    return united((float(start) - margin, float(end) + margin) for start, end in zip(starts, ends, strict=True))
