"""One pass over a chunk's picture, which decodes no more than it must.

It jumps between keyframes wherever the skipper allows. It decodes the frames between them only to place a change of
shot, or to watch lips for a few seconds.
"""

import math
from typing import NamedTuple

import numpy as np

from hemicycle.core.rows import Rows, touches
from hemicycle.media.recording import Chunk, Picture
from hemicycle.media.video import opened_video
from hemicycle.models.files import ModelFiles
from hemicycle.video.difference import DownscaledFrame
from hemicycle.video.face_models import FaceModel
from hemicycle.video.keyframes import FAR_SECONDS, KeyframeSkipper
from hemicycle.video.shots import ShotFinder
from hemicycle.video.speaking import in_doubt, may_speak
from hemicycle.video.tables import Bounds, Cuts, SpeechCues
from hemicycle.video.tracker import CLIP_SECONDS, Tracker


class _Pace(NamedTuple):
    thrifty: bool
    sure: float  # the log odds of a speaking face at which lips need no more watching
    longest_watch: float  # seconds for which they are watched while they leave doubt
    least_rest: float  # seconds until they are watched again in the same shot, if another speaker may have begun
    rest: float  # and if not
    gap: float  # between the frames that are watched; 12 a second tell a speaker nearly as well as 25
    patience: float  # how quickly searches for further faces become rare


_AMPLE = _Pace(thrifty=False, sure=6.0, longest_watch=6.1, least_rest=0.0, rest=8.0, gap=0.0, patience=1.0)
_THRIFTY = _Pace(thrifty=True, sure=2.5, longest_watch=4.0, least_rest=8.0, rest=60.0, gap=0.1, patience=1.6)
_WATCH_SECONDS = CLIP_SECONDS + 0.1  # of speech, after which the lips are judged
_AMPLE_PIXELS = 400_000  # below standard definition, decoding costs less than what is done with the frames
_SOUNDLESS_REST = 3.0  # without sound, only lips show that a speaker has stopped
_FIRST_RETRY = 8.0  # seconds until lips that left doubt are watched again; it doubles each time
_AROUND_SPEECH = 0.4  # lips are watched from this long before speech until this long after
_SEEKING_GAP = 0.25  # between the frames among which a change of shot is sought
_MARGIN_SECONDS = 2.0  # read on both sides of a chunk, for changes of shot at its ends
_YOUNG_SECONDS = 3.0


def scan(chunk: Chunk, picture: Picture, heard: SpeechCues | None, model: FaceModel, files: ModelFiles) -> list[Rows]:
    """The chunk's tables, which are those of `video.tables`. `heard` is None without sound."""
    pace = _AMPLE if picture.width * picture.height <= _AMPLE_PIXELS else _THRIFTY
    shots = ShotFinder(1 / picture.frame_rate)
    tracker = Tracker(model, files, heard.loudness if heard else None, pace.patience)
    attention = _Attention(pace, heard)
    with opened_video(chunk.recording, chunk.start - _MARGIN_SECONDS, rough=pace.thrifty) as reader:
        skipper, frame = KeyframeSkipper(reader, shots), reader.step()
        first = shot_start = frame.time if frame else math.inf
        while frame:
            time, seen = frame.time, DownscaledFrame.of(frame)
            if shots.add(seen):
                shot_start = time
                tracker.begin_shot()
                attention.begin_shot()
            if time >= chunk.end + _MARGIN_SECONDS:
                break
            inside, young = chunk.start <= time < chunk.end, time - shot_start < _YOUNG_SECONDS
            # A shot's first search may miss a face that the next one finds. With frames to spare it is followed back.
            hopeful = young and not pace.thrifty
            wait = attention.next_wanted(time) - time
            if inside:
                tracker.add(frame, watching=wait <= 0 and (tracker.has_faces or hopeful))
            if inside and wait <= 0 and (tracker.has_faces or hopeful):  # this frame may have shown the first face
                attention.spend(time, tracker)
                frame = reader.step(pace.gap)
            else:
                far = pace.thrifty and inside and not young and (wait > FAR_SECONDS or not tracker.has_faces)
                frame = (not shots.dissolving and skipper.jump(seen, far)) or reader.step(_SEEKING_GAP)
    changes = [change for change in shots.finish() if chunk.start <= sum(change) / 2 < chunk.end]
    ends = [max(first, chunk.start), chunk.end] if first < chunk.end else []
    return [Bounds.of([(end, end) for end in ends]), Cuts.of(changes), *tracker.finish()]


class _Attention:
    """When to watch lips: as speech begins in a new shot, when another speaker may have begun, and now and then.

    A mouth that moves during murmur is watched throughout, since only its timing can show that this is speech.
    """

    def __init__(self, pace: _Pace, heard: SpeechCues | None) -> None:
        self._pace = pace
        self._heard = heard
        spans = (
            Rows.join([Rows(rows.start, rows.end) for rows in (heard.speech, heard.murmur)]) if heard else Rows.of([])
        )
        self._sounds = spans[np.argsort(spans.start, kind="stable")]
        self._sound_until = np.maximum.accumulate(self._sounds.end)
        self.begin_shot()

    def begin_shot(self) -> None:
        self._left, self._since = _WATCH_SECONDS, math.inf
        self._last = self._resting_until = -math.inf
        self._retry = _FIRST_RETRY

    def next_wanted(self, time: float) -> float:
        earliest = max(time, self._resting_until)
        if self._heard is None:
            return earliest
        upcoming = np.searchsorted(self._sound_until, earliest - _AROUND_SPEECH)
        if upcoming == len(self._sound_until):
            return math.inf
        return max(earliest, float(self._sounds.start[upcoming]) - _AROUND_SPEECH)

    def spend(self, time: float, tracker: Tracker) -> None:
        self._left -= time - self._last if time - self._last < _SEEKING_GAP else 0
        self._last, self._since = time, min(self._since, time)
        if self._left > 0:
            return
        self._left = _WATCH_SECONDS
        lips = tracker.lips_since(self._since)
        doubt = in_doubt(lips, self._pace.sure) if self._heard else not self._pace.thrifty
        if doubt and time < self._since + self._pace.longest_watch:
            return
        self._since = math.inf
        if self._heard is None:
            self._resting_until = time + _SOUNDLESS_REST
            return
        if touches(Rows.of([(time - _WATCH_SECONDS / 2, time)]), self._heard.murmur)[0]:
            rest = self._pace.least_rest if may_speak(lips.motion, lips.stir) else self._pace.rest
            self._resting_until = self._heard.speech.start[self._heard.speech.start > time].min(initial=time + rest)
            return
        later = self._heard.handovers[self._heard.handovers > time - _WATCH_SECONDS / 2]
        rest = min(self._retry, self._pace.rest) if doubt else self._pace.rest
        self._retry *= 2 if doubt else 1
        self._resting_until = max(later.min(initial=time + rest), time + self._pace.least_rest)
