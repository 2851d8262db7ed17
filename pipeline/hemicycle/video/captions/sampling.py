"""Looking at the picture about every two seconds, at keyframes where they come often enough."""

from collections.abc import Callable, Iterator
from functools import partial

from hemicycle.media.frame import Frame
from hemicycle.media.recording import Chunk
from hemicycle.media.video import VideoReader, opened_video

PERIOD = 2.0  # seconds. Nobody can read a caption that is shown for much less
_SLACK = 0.6  # by which a look may be early or late, to fall on a keyframe
_APART = 0.075  # seconds between a look's two frames, in which a ticker moves by a stroke or more


def looks(chunk: Chunk) -> Iterator[tuple[Frame, Callable[[], Frame | None]]]:
    """Frames inside the chunk, each with a function that decodes one a moment later. It may be called once."""
    with opened_video(chunk.recording, chunk.start, rough=True) as reader:
        frame = _stepped(reader, chunk.start)
        while frame and frame.time < chunk.end:
            yield frame, partial(_stepped, reader, frame.time + _APART)
            due = frame.time + PERIOD
            keys = [coded for coded in reader.ahead(due) if coded.key and frame.time < coded.time <= due + _SLACK]
            nearest = min(keys, key=lambda coded: abs(coded.time - due), default=None)
            if nearest and reader.jump(nearest) and nearest.time >= due - _SLACK:
                frame = reader.peek(nearest) or _stepped(reader, nearest.time)
            else:
                frame = _stepped(reader, due)


def _stepped(reader: VideoReader, time: float) -> Frame | None:
    """The next frame from this time on, decoding only those that others depend on."""
    while (frame := reader.step(_SLACK)) and frame.time < time:
        pass
    return frame
