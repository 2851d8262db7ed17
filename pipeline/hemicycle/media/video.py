"""Decoding pictures: every frame at a steady rate, or only the stretches that a caller asks for."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, cast

import av
import cv2
from av.packet import Packet
from av.video.codeccontext import VideoCodecContext
from av.video.reformatter import VideoReformatter
from av.video.stream import VideoStream

from hemicycle.errors import BadInput
from hemicycle.media.clock import packets
from hemicycle.media.frame import Frame
from hemicycle.media.recording import Picture, Recording
from hemicycle.media.source import opened

cv2.setNumThreads(1)  # the engines run one worker to a core

_HORIZON_SECONDS = 15.0  # how far ahead packets are held in memory: past the longest usual keyframe interval
_HORIZON_BYTES = 128 << 20
_GAPS_AVERAGED = 20
_MOST_HELD_BACK = 16  # frames that a decoder may keep before it shows them
_INSTANT = 1e-3  # containers round their times to about this


class Coded(NamedTuple):
    """What is known of a frame before it is decoded."""

    time: float
    size: int
    key: bool
    early: bool  # a keyframe that comes sooner after the last than others have
    packet: Packet


def frames(recording: Recording, start: float, end: float, rate: float | None = None) -> Iterator[Frame]:
    """The frames shown in [start, end): all, or the first of each 1 / `rate` seconds of the recording."""
    with opened_video(recording, start - 1 / rate if rate else start) as reader:
        last_slot = None
        while (frame := reader.step()) and frame.time < end - _INSTANT:
            slot = math.floor((frame.time + _INSTANT) * rate) if rate else frame.time
            if slot != last_slot and frame.time >= start - _INSTANT:
                yield frame
            last_slot = slot


@contextmanager
def opened_video(recording: Recording, start: float, rough: bool = False) -> Iterator["VideoReader"]:
    """A reader from the last keyframe at or before `start`. `rough` leaves block edges unsmoothed, to save time."""
    picture = recording.picture
    if picture is None:
        raise BadInput("it holds no picture")
    with opened(recording.source) as container:
        stream = cast(VideoStream, container.streams[picture.stream])
        yield VideoReader(packets(container, recording, picture.stream, max(start, 0)), stream, picture, rough)


class VideoReader:
    """Moves forward through a video, frame by frame or in jumps between keyframes, and reads each packet once."""

    def __init__(self, source: Iterator[Packet], stream: VideoStream, picture: Picture, rough: bool) -> None:
        self._source = source
        self._picture = picture
        self._tick = float(stream.time_base or 0)
        self._player = stream.codec_context
        self._scout = _twin(self._player)  # looks ahead without disturbing the player's reference frames
        for decoder in (self._player, self._scout):
            decoder.thread_count = 1
            decoder.options = {"skip_loop_filter": "all"} if rough else {}
        self._scaler = VideoReformatter()
        self._waiting: deque[Coded] = deque()  # read, and not yet given to the player
        self._fed: deque[Coded] = deque(maxlen=_MOST_HELD_BACK)  # lately given to it
        self._decoded: deque[av.VideoFrame] = deque()
        self._scouted: dict[float, Frame | None] = {}
        self._time = -math.inf
        self._last_key, self._longest_interval = math.inf, 0.0
        self._thinned_gap = 0.0  # the usual time between the frames that others depend on
        self._turns = 0
        self._drained = False

    def step(self, gap: float = 0.0) -> Frame | None:
        """The next frame, or None at the end.

        Frames that no other depends on stay undecoded, provided that the rest are no more than about `gap` apart.
        """
        thinning = gap > self._thinned_gap
        self._player.skip_frame = "NONREF" if thinning else "DEFAULT"
        while self._decoded or self._feed(gap):
            if not self._decoded:
                continue
            decoded = self._decoded.popleft()
            time = self._time + 1 / self._picture.frame_rate if decoded.pts is None else decoded.pts * self._tick
            if time > self._time:
                if thinning:
                    self._thinned_gap += (min(time - self._time, 2 * gap) - self._thinned_gap) / _GAPS_AVERAGED
                self._time, self._turns = time, round(decoded.rotation / 90)
                return self._framed(decoded, time)
        return None

    def ahead(self, until: float) -> list[Coded]:
        """The frames still to be decoded, in decoding order, up to the first keyframe from `until` on."""
        found: list[Coded] = []
        held = 0
        while held < _HORIZON_BYTES and (len(found) < len(self._waiting) or self._read()):
            coded = self._waiting[len(found)]
            found.append(coded)
            held += coded.size
            if (coded.key and coded.time >= until) or coded.time > self._time + _HORIZON_SECONDS:
                break
        return found

    def held_back(self) -> list[Coded]:
        """The frames that the decoder has been given and has yet to show, in decoding order."""
        return [coded for coded in self._fed if coded.time > self._time]

    def peek(self, keyframe: Coded) -> Frame | None:
        """A keyframe that lies ahead, or None if it cannot be decoded by itself."""
        if keyframe.time not in self._scouted:
            decoded = _decode(self._scout, keyframe.packet) + _decode(self._scout, None)
            self._scout.flush_buffers()
            self._scouted = {time: frame for time, frame in self._scouted.items() if time > self._time}
            whole = decoded and not decoded[0].is_corrupt
            self._scouted[keyframe.time] = self._framed(decoded[0], keyframe.time) if whole else None
        return self._scouted[keyframe.time]

    def jump(self, keyframe: Coded) -> bool:
        """Drop everything before a keyframe, unless it is being decoded already. Stepping goes on after it."""
        if keyframe.time <= self._time or not any(coded is keyframe for coded in self._waiting):
            return False
        while self._waiting[0] is not keyframe:
            self._waiting.popleft()
        self._player.flush_buffers()
        self._fed.clear()
        self._decoded.clear()
        self._time = keyframe.time
        return True

    def _feed(self, gap: float) -> bool:
        if not (self._waiting or self._read()):
            if self._drained:
                return False
            self._drained = True
            self._decoded.extend(_decode(self._player, None))
            return True
        self._fed.append(coded := self._waiting.popleft())
        needless = (
            coded.key
            and coded.time < self._time + gap - 1 / self._picture.frame_rate
            and (self._waiting or self._read())
        )
        if not (needless and self._waiting[0].key):
            self._decoded.extend(_decode(self._player, coded.packet))
        return True

    def _read(self) -> bool:
        for packet in self._source:
            if packet.size:
                time = cast(int, packet.pts) * self._tick
                early = False
                if packet.is_keyframe:
                    interval, self._last_key = time - self._last_key, time
                    early = 0 < interval < self._longest_interval - 1.5 / self._picture.frame_rate
                    self._longest_interval = max(self._longest_interval, interval)
                self._waiting.append(Coded(time, packet.size, packet.is_keyframe, early, packet))
                return True
        return False

    def _framed(self, decoded: av.VideoFrame, time: float) -> Frame:
        return Frame(decoded, time, self._picture.width / self._picture.height, self._turns, self._scaler)


def _twin(decoder: VideoCodecContext) -> VideoCodecContext:
    twin = cast(VideoCodecContext, av.CodecContext.create(decoder.codec))
    for name in ("extradata", "width", "height", "pix_fmt", "bits_per_coded_sample"):
        if value := getattr(decoder, name):
            setattr(twin, name, value)
    with suppress(UnicodeError):  # some containers' tags are numbers, not letters
        twin.codec_tag = decoder.codec_tag
    return twin


def _decode(decoder: VideoCodecContext, packet: Packet | None) -> list[av.VideoFrame]:
    """A damaged packet gives no frame, and the frames after it keep their times."""
    try:
        return decoder.decode(packet)
    except av.FFmpegError:
        return []
