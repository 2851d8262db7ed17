"""Short-term features of sound: Kaldi's log mel filterbank, and cepstra of it."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hemicycle.core.rows import Array
from hemicycle.media.recording import SAMPLE_RATE

FRAME_SECONDS = 0.025
STEP_SECONDS = 0.01
BANDS = 80

_PRE_EMPHASIS = 0.97
_LOWEST_HERTZ = 20
_FLOOR = np.finfo(np.float32).eps
_BLOCK_FRAMES = 256  # small enough to stay in the processor's cache

Taper = Callable[[int], Array]
"""The window function of a frame, from its length."""


def povey(length: int) -> Array:
    """Kaldi's default window."""
    return np.hanning(length) ** 0.85


def filterbank(
    samples: Array, bands: int = BANDS, frame: float = FRAME_SECONDS, step: float = STEP_SECONDS, taper: Taper = povey
) -> Array:
    """Log mel energies, (frames, bands). Frame i covers `frame` seconds from i * `step`; only whole frames count."""
    length, hop = round(frame * SAMPLE_RATE), round(step * SAMPLE_RATE)
    if len(samples) < length:
        return np.empty((0, bands), np.float32)
    frames = sliding_window_view(np.asarray(samples, np.float32), length)[::hop]
    size = 1 << (length - 1).bit_length()
    weights = taper(length).astype(np.float32)
    energies = np.empty((len(frames), bands), np.float32)
    for first in range(0, len(frames), _BLOCK_FRAMES):
        block = frames[first : first + _BLOCK_FRAMES]
        block = block - block.mean(1, keepdims=True)
        block[:, 1:] -= _PRE_EMPHASIS * block[:, :-1]
        block[:, 0] *= 1 - _PRE_EMPHASIS
        spectrum = np.fft.rfft(block * weights, size)
        energies[first : first + _BLOCK_FRAMES] = (spectrum.real**2 + spectrum.imag**2) @ _mel_filters(bands, size)
    return np.log(np.maximum(energies, _FLOOR))


def mfcc(log_energies: Array, count: int) -> Array:
    """Cepstral coefficients 1 to `count` of a filterbank. Coefficient 0, the energy, is left out."""
    bands = log_energies.shape[-1]
    angles = np.outer(np.arange(bands) + 0.5, np.arange(1, count + 1)) * np.pi / bands
    return log_energies @ (np.sqrt(2 / bands) * np.cos(angles)).astype(np.float32)


def loudness(log_energies: Array) -> Array:
    """The log of each frame's energy in all bands."""
    return np.log(np.exp(log_energies).sum(-1))


@cache
def _mel_filters(bands: int, size: int) -> Array:
    """Triangles of equal width on the mel scale, (size / 2 + 1, bands)."""
    edges, width = np.linspace(_mel(_LOWEST_HERTZ), _mel(SAMPLE_RATE / 2), bands + 2, retstep=True)
    bins = _mel(np.fft.rfftfreq(size, 1 / SAMPLE_RATE))
    return (1 - np.abs(bins[:, None] - edges[1:-1]) / width).clip(0).astype(np.float32)


def _mel(hertz: Array | float) -> Array:
    return 1127 * np.log1p(np.asarray(hertz) / 700)
