"""Making awkward files from the sample's sound and a picture that shows its own frame number, and reading them back."""

from contextlib import suppress
from functools import cache

import av
import ffmpeg
import imageio_ffmpeg
import numpy as np
from scipy.signal import correlate

from hemicycle.media.audio import read_sound
from hemicycle.media.clock import packets
from hemicycle.media.probe import probe
from hemicycle.media.recording import SAMPLE_RATE
from hemicycle.media.source import fingerprint, opened, stamp

SECONDS = 70  # several landmarks
FRAME_RATE = 25
BITS, BAR = 12, 8
WIDTH, HEIGHT = BITS * BAR, 32
COPY = {"c": "copy"}
SOUND_ONLY = {"vn": None}
X264 = {"vcodec": "libx264", "preset": "veryfast", "g": 50, "sc_threshold": 0, "pix_fmt": "yuv420p"}


def run(output, data=None):
    command = output.global_args("-v", "error", "-nostdin").overwrite_output()
    try:
        return command.run(cmd=imageio_ffmpeg.get_ffmpeg_exe(), input=data, quiet=True)[0]
    except ffmpeg.Error as error:
        raise RuntimeError(error.stderr.decode()) from None


def convert(source, target, before=None, **options):
    run(ffmpeg.input(str(source), **before or {}).output(str(target), threads=1, **options))
    return target


def piped(source, target, **options):
    """As a recorder writes it: with no way back to fill in the length and the index."""
    target.write_bytes(run(ffmpeg.input(str(source)).output("pipe:", **options)))
    return target


def make_clean(sample, target):
    bits = np.arange(SECONDS * FRAME_RATE)[:, None] >> np.arange(BITS) & 1
    frames = np.broadcast_to((bits * 255).repeat(BAR, axis=1)[:, None], (len(bits), HEIGHT, WIDTH))
    picture = ffmpeg.input("pipe:", f="rawvideo", pix_fmt="gray", s=f"{WIDTH}x{HEIGHT}", r=FRAME_RATE)
    sound = ffmpeg.input(str(sample)).audio
    # Noise substitution draws random numbers, so AAC that uses it never decodes twice alike.
    output = ffmpeg.output(picture, sound, str(target), t=SECONDS, ar=44100, aac_pns=0, aac_coder="fast", **X264)
    run(output, frames.astype(np.uint8).tobytes())
    return target


@cache
def true_sound(path):
    """By FFmpeg's own command, in one pass."""
    data = run(ffmpeg.input(str(path)).output("pipe:", f="f32le", ac=1, ar=SAMPLE_RATE))
    return np.frombuffer(data, np.float32)


def in_chunks(recording, seconds, end=SECONDS):
    starts = range(0, end, seconds)
    return np.concatenate([read_sound(recording, start, min(start + seconds, end)) for start in starts])


def lag(samples, truth, start, seconds=4, reach=1):
    """How much later `samples` has the stretch of `truth` from `start`, and how alike the two are."""
    piece = truth[round(start * SAMPLE_RATE) :][: seconds * SAMPLE_RATE]
    around = np.pad(samples, reach * SAMPLE_RATE)[round(start * SAMPLE_RATE) :][: len(piece) + 2 * reach * SAMPLE_RATE]
    best = np.abs(correlate(around, piece, "valid")).argmax()
    return best / SAMPLE_RATE - reach, abs(np.corrcoef(around[best : best + len(piece)], piece)[0, 1])


def assert_in_time(samples, truth, starts=(1, 19, 41, 64), within=0.1, alike=0.85):
    for start in starts:
        late, likeness = lag(samples, truth, start)
        assert abs(late) <= within, f"{late:.3f} s late at {start} s"
        assert likeness >= alike, f"a likeness of {likeness:.2f} at {start} s"


def shown(container, recording, start, end):
    """(time given, time that the picture shows) for the frames from the keyframe before `start` until `end`."""
    found = []
    for packet in packets(container, recording, recording.picture.stream, start):
        with suppress(av.FFmpegError):
            for frame in packet.decode():
                bars = frame.to_ndarray(format="gray", width=WIDTH, height=HEIGHT)[HEIGHT // 2, BAR // 2 :: BAR]
                found.append((frame.time, (bars > 127) @ (1 << np.arange(BITS)) / FRAME_RATE))
        if found and found[-1][0] >= end:
            break
    return np.array(found)


def assert_frames_in_time(recording, starts=(63.3, 0, 41.9, 20.1, 40), keyframe_interval=2):
    with opened(recording.source) as container:
        for start in starts:
            given, true = shown(container, recording, start, start + 3).T
            assert np.abs(given - true).max() <= 0.1, f"from {start} s"
            assert start - keyframe_interval - 0.1 <= given[0] <= max(start + 0.001, 0.1)
            assert true[-1] >= start + 2.9
            assert np.allclose(np.diff(true[true >= start]), 1 / FRAME_RATE)


def joined(source, target, first, second, at=30):
    """The two sides of a cut, each encoded by itself with its own options, and laid end to end as bytes."""
    sides = [({"t": at}, first), ({"ss": at}, second)]
    target.write_bytes(b"".join([convert(source, target, span, **options).read_bytes() for span, options in sides]))
    return target


def read_like_a_run(source, chunk_seconds=300):
    """All the reading that a run does, with nothing decoded."""
    stamp(source)
    fingerprint(source)
    recording = probe(source)
    for start in range(0, round(recording.duration), chunk_seconds):
        for track in (recording.sound, recording.picture):
            with opened(source, track if track is recording.sound else None) as container:
                for packet in packets(container, recording, track.stream, start - 2):
                    if packet.size and packet.pts * packet.time_base > start + chunk_seconds + 2:
                        break
