"""Undoing what a chamber's sound system does to a window of sound: echoes, and unequal microphone levels."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hemicycle.core.rows import Array
from hemicycle.media.recording import SAMPLE_RATE

_ECHO_LAGS = slice(SAMPLE_RATE // 25, SAMPLE_RATE)  # 40 ms to 1 s; shorter lags hold the pitch of the voice
_LEAST_ECHO = 0.04  # amplitude relative to the direct sound; ten times what 10 s of speech give by chance
_BLOCK = SAMPLE_RATE // 20  # samples over which the level is measured
_REACH = 6  # blocks on each side, so that the gain follows phrases and not syllables
_MOST_GAIN = 24.0  # dB
_ABOVE_NOISE = 12.0  # dB over the window's quietest blocks, below which nothing is amplified


def conditioned(window: Array) -> Array:
    """A window without its echoes, at an even level, with a peak of 1. Its length is a multiple of 50 ms."""
    even = _levelled(_without_echoes(window / np.abs(window).max()))
    return even / np.abs(even).max()


def _without_echoes(window: Array) -> Array:
    """Homomorphic deconvolution (Oppenheim and Schafer): an echo of amplitude a is a cepstral peak of a at its lag."""
    size = len(window) * 9 // 8  # room for the inverse filter's tail
    spectrum = np.fft.rfft(window, size)
    power = spectrum.real**2 + spectrum.imag**2
    cepstrum = np.fft.irfft(np.log(power + np.finfo(np.float32).eps), size)
    echoes = np.zeros_like(cepstrum)
    echoes[_ECHO_LAGS] = cepstrum[_ECHO_LAGS] * (np.abs(cepstrum[_ECHO_LAGS]) > _LEAST_ECHO)
    if not echoes.any():
        return window
    return np.fft.irfft(spectrum * np.exp(-np.fft.rfft(echoes)), size)[: len(window)]


def _levelled(window: Array) -> Array:
    """Slow gain control, which lifts each phrase toward the loudest as far as it stands clear of the noise."""
    blocks = window.reshape(-1, _BLOCK)
    level = 10 * np.log10(np.vecdot(blocks, blocks) + np.finfo(np.float32).eps)
    peak = _around(level).max(1)
    gain = np.minimum(peak.max() - peak, 2 * (peak - np.quantile(level, 0.05) - _ABOVE_NOISE)).clip(0, _MOST_GAIN)
    factor = 10 ** (_around(gain, _REACH // 2).mean(1) / 20)
    return window * np.interp(np.arange(len(window)), (np.arange(len(blocks)) + 0.5) * _BLOCK, factor).astype("f4")


def _around(values: Array, reach: int = _REACH) -> Array:
    return sliding_window_view(np.pad(values, reach, "edge"), 2 * reach + 1)
