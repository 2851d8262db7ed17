"""Cuts and dissolves, from tiny copies of whichever frames are decoded."""

from collections import deque
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from hemicycle.core.intervals import Intervals
from hemicycle.media.frame import Frame

# Distances are `DownscaledFrame.distance`. Within a shot, people's gestures reach about 5 between frames and 10 over
# seconds. Cuts start at about 14 when the backdrop stays, and are over 25 otherwise.
SAME_SHOT = 11.0
_CUT = 9.0
_DISSOLVED = 14.0
_ABRUPT = 2.5  # how many times the motion on both sides a cut must exceed

_SIZE = (64, 36)
_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)
_CHANNEL_WEIGHTS = np.array([[1, 2, 2]], np.float32)  # colour spans about half the range of brightness
_FULL_CHANGE = 40  # a small bright change, such as a caption, counts no more than its area

_FLURRY_SECONDS = 0.25  # cuts closer than this are one transition, or a flash
_DISSOLVE_SECONDS = 3.0
_BLEND_ERROR = 0.3  # midway through a dissolve a frame is near the mean of both ends; motion misses it by over 0.5
_RELIT = 0.8  # ends that correlate more than this are one scene in other light


class DownscaledFrame:
    def __init__(self, frame: Frame) -> None:
        self.time = frame.time
        self.pixels = frame.yuv(_SIZE)
        self._most = cv2.dilate(self.pixels, _NEIGHBOURHOOD)
        self._least = cv2.erode(self.pixels, _NEIGHBOURHOOD)

    def distance(self, other: "DownscaledFrame") -> float:
        """0 to 40: the mean change in levels that a shift of one pixel does not explain."""
        change = cv2.transform(cv2.max(self._beyond(other), other._beyond(self)), _CHANNEL_WEIGHTS)
        return cv2.mean(np.minimum(change, _FULL_CHANGE))[0]

    def _beyond(self, other: "DownscaledFrame") -> cv2.typing.MatLike:
        return cv2.max(cv2.subtract(self.pixels, other._most), cv2.subtract(other._least, self.pixels))


@dataclass
class _Flurry:
    """Abrupt changes in quick succession, not yet judged."""

    before: DownscaledFrame
    after: DownscaledFrame
    start: float
    end: float
    peak: float
    later_steps: list[float]


class ShotFinder:
    """Takes frames in order, at any spacing."""

    def __init__(self, frame_seconds: float) -> None:
        self._frame_seconds = frame_seconds
        self._changes: Intervals = []
        self._recent: deque[DownscaledFrame] = deque()
        self._steps: deque[float] = deque([0.0], maxlen=5)
        self._flurry: _Flurry | None = None
        self.dissolving = False

    def add(self, picture: DownscaledFrame) -> bool:
        """Whether a new shot may have begun with this frame, or just before it."""
        if self._flurry and picture.time > self._flurry.end + _FLURRY_SECONDS:
            self._judge_flurry()
        abrupt = bool(self._recent) and self._is_abrupt(self._recent[-1], picture)
        self._recent.append(picture)
        while len(self._recent) > 2 and self._recent[1].time < picture.time - _DISSOLVE_SECONDS:
            self._recent.popleft()
        self.dissolving = False
        return abrupt or (not self._flurry and self._has_dissolved())

    def finish(self) -> Intervals:
        """The start and end of each change of shot."""
        self._judge_flurry()
        return self._changes

    def _is_abrupt(self, last: DownscaledFrame, picture: DownscaledFrame) -> bool:
        step, gap = last.distance(picture), picture.time - last.time
        after_jump = gap > 2 * _FLURRY_SECONDS
        if step <= (SAME_SHOT if after_jump else max(_CUT, _ABRUPT * median(self._steps))):
            if not after_jump:
                self._steps.append(step)
                if self._flurry:
                    self._flurry.later_steps.append(step)
            return False
        # The cut lies among the frames that were thinned out, if there are any. A jump passes none.
        at = picture.time - (0 if after_jump else max(gap - self._frame_seconds, 0) / 2)
        if self._flurry:
            self._steps.append(step)  # a change that goes on is motion
            self._flurry.after, self._flurry.end, self._flurry.peak = picture, at, max(self._flurry.peak, step)
        else:
            self._flurry = _Flurry(last, picture, at, at, step, [])
        return True

    def _judge_flurry(self) -> None:
        flurry, self._flurry = self._flurry, None
        if not flurry or flurry.peak <= _ABRUPT * median(flurry.later_steps or [0]):
            return
        if flurry.before.distance(flurry.after) > _CUT:
            self._record(flurry.start, flurry.end)

    def _has_dissolved(self) -> bool:
        if len(self._recent) < 3 or self._recent[0].distance(self._recent[-1]) < _DISSOLVED:
            return False
        times = np.array([picture.time for picture in self._recent])
        pixels = np.array([picture.pixels[::2, ::2] for picture in self._recent], np.float32)
        # The ends are narrowed once, so that motion before the dissolve does not count against it.
        first = int(np.flatnonzero(_blend(pixels)[0] < 0.05)[-1])
        times, pixels = times[first:], pixels[first:]
        share, error = _blend(pixels)
        midway = (share > 0.2) & (share < 0.8)
        if not midway.any() or error[midway].mean() > _BLEND_ERROR:
            return False
        self.dissolving = share[times <= max(times[-1] - _FLURRY_SECONDS, times[0])][-1] < 0.96
        if self.dissolving or _correlation(pixels[0, ..., 0], pixels[-1, ..., 0]) > _RELIT:
            return False
        start, end = np.interp([0.1, 0.9], np.maximum.accumulate(share), times)
        self._record(float(start), float(end))
        return True

    def _record(self, start: float, end: float) -> None:
        while self._recent[0].time < end and len(self._recent) > 1:
            self._recent.popleft()
        if self._changes and start < self._changes[-1][1] + _FLURRY_SECONDS:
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
