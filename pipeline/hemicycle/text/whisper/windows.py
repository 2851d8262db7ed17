"""Packing a chunk's speech into Whisper's windows of 30 s, cut where it is quiet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from hemicycle.core.excerpt import Excerpt
from hemicycle.core.intervals import Intervals, common, seconds, united
from hemicycle.core.rows import Array
from hemicycle.media.recording import SAMPLE_RATE

WINDOW_SECONDS = 30
EDGE_SECONDS = 4  # how far the edge between two chunks may move to a pause

_WINDOW_DECIBELS = 24  # a window is saved if that makes the cuts less than this much louder in all
_PAUSE_STEPS = 11  # of 20 ms, over which the levels are averaged
_SHORTEST_SECONDS = 0.3
_LOST_SECOND_DECIBELS = 0.7  # how much quieter a pause must be, for each second that it is from the chunk's edge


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


def packed(speech: Intervals, sound: Excerpt) -> list[Window]:
    """Windows that hold all the speech once.

    A window costs the same however full it is, so the cuts are chosen together, as the cheapest path through the
    pauses: each costs `_WINDOW_DECIBELS`, and as much more as it is louder than the quietest.
    """
    whole = Window(speech)
    if whole.seconds <= WINDOW_SECONDS:
        return [whole] if whole.seconds >= _SHORTEST_SECONDS else []
    times, levels = _pauses(whole.samples(sound), whole.seconds)
    times, costs = np.r_[0, times, whole.seconds], np.r_[0, levels - levels.min() + _WINDOW_DECIBELS, 0]
    before = np.zeros(len(times), int)
    for at, first in enumerate(np.searchsorted(times, times[1:] - WINDOW_SECONDS).tolist(), 1):
        before[at] = first + np.argmin(costs[first:at])
        costs[at] += costs[before[at]]
    cuts = [len(times) - 1]
    while cuts[-1]:
        cuts.append(int(before[cuts[-1]]))
    return [whole.part(start, end) for start, end in pairwise(times[cuts[::-1]])]


def _pauses(samples: Array, length: float) -> tuple[Array, Array]:
    """The quietest moment of each second but the outer two, and its decibels. Longer pauses count as quieter."""
    padding = np.zeros(max(round(length * SAMPLE_RATE) - len(samples), 0), samples.dtype)  # where the sound ends early
    times, levels = Excerpt(np.r_[samples, padding], 0).levels()
    levels = np.convolve(levels, np.ones(_PAUSE_STEPS) / _PAUSE_STEPS, "same")
    bounds = np.searchsorted(times, np.arange(1, length - 1))
    best = [first + np.argmin(levels[first:after]) for first, after in pairwise(bounds)]
    return times[best], levels[best]


def widened(starts: Sequence[float] | Array, ends: Sequence[float] | Array, margin: float) -> Intervals:
    return united((float(start) - margin, float(end) + margin) for start, end in zip(starts, ends, strict=True))
