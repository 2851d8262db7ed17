"""Choosing among a track's channels, which may hold the floor on one side and an interpreter on the other."""

from contextlib import suppress

import av
import numpy as np
from av.container import InputContainer
from msgspec.structs import replace

from hemicycle.core.rows import Array
from hemicycle.errors import BadInput
from hemicycle.media.audio import channels_of
from hemicycle.media.clock import packets
from hemicycle.media.recording import Recording
from hemicycle.media.source import opened

_PLACES, _SECONDS = 6, 6  # the excerpts that are compared; short recordings have fewer
_BLOCKS_PER_SECOND = 20
_SILENCE = -80.0  # dB below full scale
_ACTIVE_RANGE = 20.0  # dB below the loudest channel's loud blocks
_LEAST_SWING = 10.0  # dB between the loud and the quiet blocks of speech; hum, noise and timecode have less
_MOST_CORRELATION = 0.5  # between the levels of two programmes; two microphones in one room have more


def with_channel(recording: Recording, wanted: int | str | None) -> Recording:
    """The recording, with the channel to be heard. `wanted` is a position from 0, "mix", or None to decide here."""
    sound = recording.sound
    if sound is None or wanted == "mix":
        return recording
    with opened(recording.source, sound) as container:
        layout = container.streams[sound.stream].codec_context.layout  # type: ignore[attr-defined]
        names = [channel.name for channel in layout.channels]
        if isinstance(wanted, int):
            if wanted >= max(len(names), 1):
                raise BadInput(f"it has no audio channel {wanted}: counted from 0, its last is {len(names) - 1}")
            return replace(recording, sound=replace(sound, channel=wanted))
        if len(names) < 2 or "LFE" in names:  # a surround mix is one programme, with its speech in the centre
            return recording
        count = int(np.clip(recording.duration // (3 * _SECONDS), 1, _PLACES))
        starts = (np.arange(count) + 0.5) / count * max(recording.duration - _SECONDS, 0)
        excerpts = [_levels(container, recording, sound.stream, start) for start in starts]
    if any(_is_another_programme(excerpts, channel) for channel in range(1, len(names))):
        return replace(recording, sound=replace(sound, channel=0))
    return recording


def _is_another_programme(excerpts: list[Array], channel: int) -> bool:
    """Whether a channel mostly speaks at the same time as the first and says something else.

    A call with one person on each channel is one programme, since its channels take turns.
    """
    against = alone = 0
    for levels in excerpts:
        if len(levels) <= channel or levels.shape[1] < _BLOCKS_PER_SECOND:
            continue
        pair = levels[[0, channel]]
        quiet, loud = np.quantile(pair, [0.1, 0.9], axis=1)
        first, second = (pair > loud.max() - _ACTIVE_RANGE).reshape(2, -1, _BLOCKS_PER_SECOND // 2).any(2)
        alone += (second & ~first).sum()
        both = np.repeat(first & second, _BLOCKS_PER_SECOND // 2)
        if (loud - quiet).min() > _LEAST_SWING and both.mean() > 0.5 and pair[:, both].std(1).all():
            against += (first & second).sum() * (np.corrcoef(pair[:, both])[0, 1] < _MOST_CORRELATION)
    return against > max(2 * alone, len(excerpts) * _SECONDS // 3)


def _levels(container: InputContainer, recording: Recording, stream: int, start: float) -> Array:
    """(channels, blocks) in dB, for whole seconds from about `start`. It ends early at damage or a change of format."""
    queue = av.AudioFifo()
    with suppress(av.FFmpegError, ValueError):
        for packet in packets(container, recording, stream, start):
            for frame in packet.decode():
                frame.pts = None
                queue.write(frame)
            if queue.samples and queue.samples >= _SECONDS * queue.sample_rate:
                break
    if not queue.samples or (sound := queue.read()) is None:
        return np.empty((0, 0))
    size = sound.sample_rate // _BLOCKS_PER_SECOND
    count = sound.samples // size // _BLOCKS_PER_SECOND * _BLOCKS_PER_SECOND
    channels = np.nan_to_num(channels_of(sound)[:, : count * size]).clip(-1, 1)
    power = (channels.reshape(len(channels), count, size) ** 2).mean(2)
    return 10 * np.log10(power + 10 ** (_SILENCE / 10))
