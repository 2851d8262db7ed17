"""Deciding, from keyframes and the sizes of packets, which stretches of a video need not be decoded."""

import math
from itertools import pairwise

from hemicycle.media.frame import Frame
from hemicycle.media.video import Coded, VideoReader
from hemicycle.video.difference import SAME_SHOT, DownscaledFrame
from hemicycle.video.shots import ShotFinder

NEAR_SECONDS, FAR_SECONDS = 0.4, 7.0  # the least lengths of the two kinds of jump

# A frame that cannot be predicted from those before it is large: this many times the predicted frames about it,
# and this share of a keyframe.
_SPIKE_RATIO, _SPIKE_SHARE = 1.6, 0.2
_BRIEF_SECONDS = 0.7  # no cutaway fits in less, so the keyframe itself shows any change
_KEYFRAME_RATIO = 1.2  # keyframes of one shot differ in size by less
_PLAIN_CUT = 20.0  # the distance between pictures that no slow pan gives


class KeyframeSkipper:
    """Moves a reader from keyframe to keyframe, wherever no change of shot can lie between them."""

    def __init__(self, reader: VideoReader, shots: ShotFinder) -> None:
        self._reader, self._shots = reader, shots
        self._barred_until = -math.inf
        self._goal: tuple[list[Coded], Frame, DownscaledFrame] | None = None  # the way to a keyframe, and its picture

    def jump(self, seen: DownscaledFrame, far: bool) -> Frame | None:
        """Move to a keyframe ahead, if no change of shot can lie between. `far` allows passing keyframes unseen."""
        if seen.time < self._barred_until:
            return None
        if self._goal is None or self._goal[1].time <= seen.time:
            if far and self._aim(seen, FAR_SECONDS) and (frame := self._take(seen)):
                return frame
            if not self._aim(seen, NEAR_SECONDS):
                return None
        return self._take(seen)

    def _aim(self, seen: DownscaledFrame, seconds: float) -> bool:
        self._goal = None
        way = self._reader.ahead(seen.time + seconds)
        is_reachable = bool(way) and way[-1].key and way[-1].time > seen.time
        way = self._reader.held_back() + way
        if not is_reachable:
            obstacles = [seen.time + NEAR_SECONDS]
        elif way[-1].time - seen.time < _BRIEF_SECONDS:
            obstacles = []
        else:
            obstacles = _spikes(way) + (_odd_keyframes(way) if seconds == FAR_SECONDS else [])
        if obstacles:
            self._barred_until = obstacles[0] if seconds == NEAR_SECONDS else -math.inf
        elif frame := self._reader.peek(way[-1]):
            self._goal = way, frame, DownscaledFrame.of(frame)
        return self._goal is not None

    def _take(self, seen: DownscaledFrame) -> Frame | None:
        if self._goal is None:
            return None
        way, frame, picture = self._goal
        distance = self._shots.distance(seen, picture)
        passable = distance <= SAME_SHOT or (distance > _PLAIN_CUT and _cuts_on_keyframe(way))
        return frame if passable and self._reader.jump(way[-1]) else None


def _spikes(way: list[Coded]) -> list[float]:
    """The times of frames large enough to hold a cut. The one after a keyframe is often large for no such reason."""
    predicted = [coded for before, coded in pairwise(way[:1] + way) if not coded.key and not before.key]
    if not predicted:
        return []
    ordinary = sorted(coded.size for coded in predicted)[len(predicted) * 7 // 8 - 1]
    least = max(_SPIKE_RATIO * ordinary, _SPIKE_SHARE * way[-1].size)
    return [coded.time for coded in predicted if coded.size > least]


def _odd_keyframes(way: list[Coded]) -> list[float]:
    """The times of keyframes that may show another shot. If all frames are keyframes, their sizes prove nothing."""
    all_keys = all(coded.key for coded in way)
    return [
        coded.time
        for coded in way
        if coded.key
        and (all_keys or coded.early or abs(math.log(coded.size / way[-1].size)) > math.log(_KEYFRAME_RATIO))
    ]


def _cuts_on_keyframe(way: list[Coded]) -> bool:
    """Whether the encoder broke its rhythm for this keyframe, after frames too small to have changed the picture."""
    return way[-1].early and all(coded.size < _SPIKE_SHARE / 2 * way[-1].size for coded in way[:-1])
