"""Decoding sound."""

import math
from collections.abc import Iterable, Iterator

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.packet import Packet

from hemicycle.core.intervals import Interval
from hemicycle.core.rows import Array
from hemicycle.errors import BadInput
from hemicycle.media.clock import packets
from hemicycle.media.downmix import downmix
from hemicycle.media.recording import SAMPLE_RATE, Recording, Sound
from hemicycle.media.source import opened
from hemicycle.media.timestamps import tick, time_of

PRE_ROLL_SECONDS = 0.5  # for a decoder to settle after a seek; MP3 at a low bit rate needs the most
SETTLED_AT_TOP = 0.2  # seconds into the recording
FILTER_SECONDS = 0.01  # the reach of the resampler
LARGEST_JITTER = 0.04  # seconds by which a timestamp may stray from the count of samples, and be ignored
ROUNDING_SECONDS = 0.0015  # Matroska and FLV keep time in milliseconds
BLOCK_SECONDS = 2  # mixed and resampled at once: few calls, on arrays that stay in the processor's cache
LOUDEST = 4.0  # full scale is 1; damage can decode to any number at all


def read_sound(recording: Recording, start: float, end: float) -> Array:
    """Mono float32 samples for exactly [start, end), with zeros where the recording has no sound.

    The samples at a given time do not depend on `start` and `end`, as far as the codec allows.
    """
    [samples] = read_stretches(recording, [(start, end)])
    return samples


def read_stretches(recording: Recording, spans: Iterable[Interval]) -> Iterator[Array]:
    """`read_sound` for each span, with the file opened once."""
    sound = recording.sound
    if sound is None:
        raise BadInput("it holds no sound")
    with opened(recording.source, sound) as container:
        for start, end in spans:
            samples = np.zeros(round((end - start) * SAMPLE_RATE), np.float32)
            if end > 0 and start < recording.duration:
                since, until = math.floor(start - FILTER_SECONDS), math.ceil(end + FILTER_SECONDS)
                with np.errstate(all="ignore"):
                    source = packets(container, recording, sound.stream, since - PRE_ROLL_SECONDS)
                    _decode(source, since, until, sound, samples, round(start * SAMPLE_RATE))
            yield samples


def _decode(source: Iterable[Packet], since: float, until: float, sound: Sound, samples: Array, offset: int) -> None:
    """Frames follow each other sample by sample. A timestamp places only the first, and the first after a gap."""
    run: _SampleRun | None = None
    for packet in source:
        try:
            frames = packet.decode()
        except av.FFmpegError:
            continue
        if run is None and not _may_start(packet, frames, max(since, SETTLED_AT_TOP)):
            continue
        stamped = packet.pos is not None  # or its time is FFmpeg's guess
        for frame in frames:
            time = time_of(frame, packet) if stamped or run is None else None
            stamped = False
            if run is None or (time is not None and abs(time - run.end) > LARGEST_JITTER) or not run.add(frame):
                if run:
                    time = run.end if time is None else time
                    run.finish()
                first = None if time is None else _first_sample(frame, time, sound.frame_edge)
                run = None if first is None else _SampleRun(frame, first, samples, offset, sound.channel)
        if run and run.end >= until:
            break
    if run:
        run.finish()


def _may_start(packet: Packet, frames: list[AudioFrame], since: float) -> bool:
    """Before `since`, wait for a packet that decodes to its stated length, as only then is its time exact.

    Decoders trim their first frames, muxers stretch the first packet, and Vorbis is off at each change of window.
    """
    time, duration = (packet.pts or 0) * tick(packet), (packet.duration or 0) * tick(packet)
    if not duration or time + 2 * duration > since:
        return True
    decoded = sum(frame.samples / frame.sample_rate for frame in frames)
    return time > since - PRE_ROLL_SECONDS / 2 and abs(duration - decoded) < ROUNDING_SECONDS


def _first_sample(frame: AudioFrame, time: float, frame_edge: float) -> int:
    """Where a timestamp has been rounded, a whole number of frames from a known edge gives the exact sample."""
    rate = frame.sample_rate
    stated, edge = round(time * rate), round(frame_edge * rate)
    exact = edge + round((stated - edge) / frame.samples) * frame.samples
    is_rounded = frame.time_base is not None and (frame.time_base * rate).numerator != 1
    return exact if is_rounded and abs(exact - stated) <= ROUNDING_SECONDS * rate else stated


class _SampleRun:
    """Unbroken sound of one format, written into `samples`, which begin `offset` samples into the recording.

    It is padded to whole seconds of the recording, so the downmix and the resampler's phase are the same in any chunk.
    """

    def __init__(self, frame: AudioFrame, first_sample: int, samples: Array, offset: int, channel: int | None) -> None:
        self._rate, self._samples, self._offset = frame.sample_rate, samples, offset
        # A broadcast may drop to fewer channels for a while, and is then mixed.
        self._heard = (
            slice(channel, channel + 1) if channel is not None and channel < frame.layout.nb_channels else slice(None)
        )
        self._start = self.end = first_sample / self._rate
        second, self._padding = divmod(first_sample, self._rate)
        self._written = second * SAMPLE_RATE - offset
        self._block_end = second + BLOCK_SECONDS
        self._queue = av.AudioFifo()
        self._resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
        self.add(frame)

    def add(self, frame: AudioFrame) -> bool:
        """False if the frame has another format."""
        frame.pts = None
        try:
            self._queue.write(frame)
        except ValueError:
            return False
        self.end += frame.samples / self._rate
        while self.end > self._block_end + FILTER_SECONDS:
            self._convert(self._queue.read(BLOCK_SECONDS * self._rate - self._padding))
            self._block_end += BLOCK_SECONDS
        return True

    def finish(self) -> None:
        self._convert(self._queue.read())
        self._write(self._resampler.resample(None))

    def _convert(self, block: AudioFrame | None) -> None:
        if block is None:
            return
        channels = channels_of(block)[self._heard]
        padding, self._padding = (self._padding, -(self._padding + block.samples) % self._rate), 0
        if any(padding):
            channels = np.pad(channels, ((0, 0), padding))
        mono = downmix(channels.reshape(len(channels), -1, self._rate)).reshape(1, -1)
        frame = AudioFrame.from_ndarray(mono, format="flt", layout="mono")
        frame.sample_rate = self._rate
        self._write(self._resampler.resample(frame))

    def _write(self, frames: list[AudioFrame]) -> None:
        for frame in frames:
            at, self._written = self._written, self._written + frame.samples
            first = max(at, 0, round(self._start * SAMPLE_RATE) - self._offset)
            last = min(self._written, len(self._samples), round(self.end * SAMPLE_RATE) - self._offset)
            if first < last:
                values = frame.to_ndarray()[0, first - at : last - at]
                self._samples[first:last] = np.where(np.abs(values) <= LOUDEST, values, 0)


def channels_of(block: AudioFrame) -> Array:
    """(channels, samples) in float32, with full scale at 1."""
    values = block.to_ndarray()
    channels = values if block.format.is_planar else values.reshape(block.samples, -1).T
    if values.dtype.kind == "f":
        return np.ascontiguousarray(channels, np.float32)
    scaled = np.multiply(channels, 2.0 ** (1 - block.format.bits), dtype=np.float32, order="C")
    return scaled - 1 if values.dtype.kind == "u" else scaled
