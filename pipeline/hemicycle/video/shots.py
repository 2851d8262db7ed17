"""Cuts and dissolves, from tiny copies of whichever frames are decoded."""

from collections import deque
from dataclasses import dataclass
from statistics import median

import numpy as np

from hemicycle.core.intervals import Intervals
from hemicycle.video.difference import CUT, SAME_SHOT, DownscaledFrame, Window, difference

_DISSOLVED = 14.0  # the least distance between the ends of a dissolve
_ABRUPT = 2.5  # how many times the motion on both sides a cut must exceed
_GATHERING = 1.6  # and the step before it, since a pan may gather speed
_BURST_SECONDS = 0.25  # cuts closer than this are one transition, or a flash
_DISSOLVE_SECONDS = 3.0
_BLEND_ERROR = 0.3  # midway through a dissolve a frame is near the mean of both ends; motion misses it by over 0.5
_RELIT = 0.8  # ends that correlate more than this are one scene in other light


@dataclass
class _Burst:
    """Abrupt changes in quick succession, not yet judged."""

    before: DownscaledFrame
    after: DownscaledFrame
    start: float
    end: float
    peak: float
    window: Window | None  # in which the first of them lay
    later_steps: list[float]


class ShotFinder:
    """Finds the changes of shot among frames that are added in order, at any spacing."""

    def __init__(self, frame_seconds: float) -> None:
        self._frame_seconds = frame_seconds
        self._changes: Intervals = []
        self._recent: deque[DownscaledFrame] = deque()
        self._steps: deque[float] = deque([0.0], maxlen=5)
        self._calm = 0.0  # the last step that was not abrupt
        self._burst: _Burst | None = None
        self._window: Window | None = None  # that of the last cut
        self.dissolving = False

    def distance(self, one: DownscaledFrame, other: DownscaledFrame) -> float:
        return difference(one, other, self._window)[0]

    def add(self, picture: DownscaledFrame) -> bool:
        """Whether a new shot may have begun with this frame, or just before it."""
        if self._burst and picture.time > self._burst.end + _BURST_SECONDS:
            self._judge_burst()
        abrupt = bool(self._recent) and self._is_abrupt(self._recent[-1], picture)
        self._recent.append(picture)
        while len(self._recent) > 2 and self._recent[1].time < picture.time - _DISSOLVE_SECONDS:
            self._recent.popleft()
        self.dissolving = False
        return abrupt or (not self._burst and self._has_dissolved())

    def finish(self) -> Intervals:
        """The start and end of each change of shot."""
        self._judge_burst()
        return self._changes

    def _is_abrupt(self, last: DownscaledFrame, picture: DownscaledFrame) -> bool:
        (step, window), gap = difference(last, picture, self._window), picture.time - last.time
        after_jump = gap > 2 * _BURST_SECONDS
        if step <= (SAME_SHOT if after_jump else max(CUT, _ABRUPT * median(self._steps), _GATHERING * self._calm)):
            if not after_jump:
                self._steps.append(step)
                self._calm = step
                if self._burst:
                    self._burst.later_steps.append(step)
            return False
        # The cut lies among the frames that were thinned out, if there are any. A jump passes none.
        at = picture.time - (0 if after_jump else max(gap - self._frame_seconds, 0) / 2)
        if self._burst:
            self._steps.append(step)  # a change that goes on is motion
            self._burst.after, self._burst.end, self._burst.peak = picture, at, max(self._burst.peak, step)
        else:
            self._burst = _Burst(last, picture, at, at, step, window, [])
        return True

    def _judge_burst(self) -> None:
        burst, self._burst = self._burst, None
        if not burst or burst.peak <= _ABRUPT * median(burst.later_steps or [0]):
            return
        if self.distance(burst.before, burst.after) > CUT:
            self._window = burst.window
            self._record(burst.start, burst.end)

    def _has_dissolved(self) -> bool:
        if len(self._recent) < 3 or self.distance(self._recent[0], self._recent[-1]) < _DISSOLVED:
            return False
        times = np.array([picture.time for picture in self._recent])
        pixels = np.array([picture.pixels[self._window or ()][::2, ::2] for picture in self._recent], np.float32)
        # The ends are narrowed once, so that motion before the dissolve does not count against it.
        first = int(np.flatnonzero(_blend(pixels)[0] < 0.05)[-1])
        times, pixels = times[first:], pixels[first:]
        share, error = _blend(pixels)
        midway = (share > 0.2) & (share < 0.8)
        if not midway.any() or error[midway].mean() > _BLEND_ERROR:
            return False
        self.dissolving = share[times <= max(times[-1] - _BURST_SECONDS, times[0])][-1] < 0.96
        if self.dissolving or _correlation(pixels[0, ..., 0], pixels[-1, ..., 0]) > _RELIT:
            return False
        start, end = np.interp([0.1, 0.9], np.maximum.accumulate(share), times)
        self._record(float(start), float(end))
        return True

    def _record(self, start: float, end: float) -> None:
        while self._recent[0].time < end and len(self._recent) > 1:
            self._recent.popleft()
        if self._changes and start < self._changes[-1][1] + _BURST_SECONDS:
            start = self._changes.pop()[0]
        self._changes.append((start, end))


def _blend(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each frame as a mix of the first and the last: the last one's share, and the error over the ends' distance."""
    moved = (pixels - pixels[0]).reshape(len(pixels), -1)
    span = max(float(moved[-1] @ moved[-1]), 1.0)
    share = moved @ moved[-1] / span
    return share, np.sqrt(((moved * moved).sum(1) / span - share**2).clip(0))


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    """Near 0 if either is flat, as at the black end of a fade."""
    return float(((one - one.mean()) * (other - other.mean())).mean() / np.sqrt((one.var() + 9) * (other.var() + 9)))
