"""Any recording as short MP4 segments that a browser can join and play, each made when it is asked for.

A segment is a whole fragmented MP4 file whose times start at zero. Its sound is the samples that were analysed, in
FLAC, which has no encoder delay and so leaves no gap between segments.
"""

import io
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import cast

import av
import numpy as np
from av.audio.stream import AudioStream
from av.video.stream import VideoStream

from hemicycle.core.rows import Array
from hemicycle.media.audio import read_sound
from hemicycle.media.encoding import sound_frame
from hemicycle.media.recording import SAMPLE_RATE, Picture, Recording
from hemicycle.media.video import opened_video

SEGMENT_SECONDS = 4
_FRAME_RATE = Fraction(25, 2)
_LARGEST = (640, 360)
_FRAGMENTED = {"movflags": "empty_moov+default_base_moof+frag_keyframe"}
_H264 = {"preset": "ultrafast", "tune": "zerolatency", "profile": "baseline", "crf": "26", "threads": "1"}


def media_type(recording: Recording) -> str:
    """Of its segments, as `MediaSource.addSourceBuffer` takes it."""
    codecs = ["avc1.42E01E"] * bool(recording.picture) + ["flac"] * bool(recording.sound)
    return f'{"video" if recording.picture else "audio"}/mp4; codecs="{", ".join(codecs)}"'


def segment_count(recording: Recording) -> int:
    return math.ceil(recording.duration / SEGMENT_SECONDS)


def segment(recording: Recording, number: int) -> bytes:
    """Counted from 0. Where the recording lacks sound or pictures, it has silence or the last picture."""
    start = number * SEGMENT_SECONDS
    frame_count = math.ceil(min(recording.duration - start, SEGMENT_SECONDS) * _FRAME_RATE)
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="mp4", container_options=_FRAGMENTED) as container:
        if recording.picture:
            video = cast(VideoStream, container.add_stream("libx264", _FRAME_RATE, _H264))
            video.width, video.height = size = _fitted(recording.picture)
        if recording.sound:
            audio = cast(AudioStream, container.add_stream("flac", SAMPLE_RATE, layout="mono"))
            sound = sound_frame(read_sound(recording, start, start + float(frame_count / _FRAME_RATE)))
            sound.pts = 0
            # The last packet is empty: it only updates a header that has been written already.
            container.mux([packet for packet in audio.encode(sound) + audio.encode(None) if packet.size])
        if recording.picture:
            for index, pixels in enumerate(_pictures(recording, start, frame_count, size)):
                frame = av.VideoFrame.from_ndarray(pixels, format="bgr24")
                frame.pts = index
                container.mux(video.encode(frame))
            container.mux(video.encode(None))
    return buffer.getvalue()


def _fitted(picture: Picture) -> tuple[int, int]:
    """A width and a height, both even as H.264 needs."""
    scale = min(_LARGEST[0] / picture.width, _LARGEST[1] / picture.height, 1)
    return 2 * max(round(picture.width * scale / 2), 1), 2 * max(round(picture.height * scale / 2), 1)


def _pictures(recording: Recording, start: float, count: int, size: tuple[int, int]) -> Iterator[Array]:
    """What is on screen at each tick of the frame rate, as (height, width, 3) in BGR."""
    gap = float(1 / _FRAME_RATE)
    pixels = np.zeros((size[1], size[0], 3), np.uint8)
    with opened_video(recording, start) as reader:
        coming = reader.step(gap)
        for time in start + gap * (np.arange(count) + 0.25):  # a little late, as frames' times are rounded
            shown = None
            while coming and coming.time <= time:
                shown, coming = coming, reader.step(gap)
            if shown:
                scaled = shown.colour(size[1])[:, : size[0]]
                pixels[:, : scaled.shape[1]] = scaled
            yield pixels
