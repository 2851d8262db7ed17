"""Encoding mono sound, for clips."""

import io
from collections.abc import Iterable
from typing import Literal, cast

import av
import numpy as np
from av.audio.stream import AudioStream

from hemicycle.core.rows import Array
from hemicycle.media.recording import SAMPLE_RATE

_CODINGS = {
    "flac": ("flac", {"compression_level": "3"}),  # twice as fast as the usual level, and hardly larger
    # Only a constant rate seeks exactly. Level 7 is five times as fast as LAME's usual one.
    "mp3": ("libmp3lame", {"b": "32000", "compression_level": "7"}),
}
_FULL_SCALE = 1 << 15


def encoded(blocks: Iterable[Array], kind: Literal["flac", "mp3"]) -> bytes:
    """A whole file of the blocks one after another. Samples are at 16 kHz, with full scale at 1."""
    codec, options = _CODINGS[kind]
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=kind, container_options={"metadata_header_padding": "0"}) as container:
        stream = cast(AudioStream, container.add_stream(codec, SAMPLE_RATE, options, layout="mono"))
        container.start_encoding()  # so that there is a header even without samples
        for samples in filter(len, blocks):
            container.mux(stream.encode(sound_frame(samples)))
        container.mux(stream.encode(None))
    return buffer.getvalue()


def sound_frame(samples: Array) -> av.AudioFrame:
    """Mono float samples, as an encoder takes them."""
    levels = np.rint(samples * _FULL_SCALE).clip(-_FULL_SCALE, _FULL_SCALE - 1).astype(np.int16)
    frame = av.AudioFrame.from_ndarray(levels[None], format="s16", layout="mono")
    frame.sample_rate = SAMPLE_RATE
    return frame
