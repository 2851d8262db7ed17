"""Decoded sound at its place in a recording, and where it is quiet."""

from dataclasses import dataclass

import numpy as np

from hemicycle.core.rows import Array

_RATE = 16_000
_STEP = _RATE // 50
_PAUSE_STEPS = 12  # a pause is judged over 0.24 s, which is longer than the closure of a consonant


@dataclass(frozen=True)
class Excerpt:
    """Mono samples at 16 kHz that begin at `start` seconds."""

    samples: Array
    start: float

    @property
    def seconds(self) -> float:
        return len(self.samples) / _RATE

    def between(self, start: float, end: float) -> Array:
        first, after = (max(round((time - self.start) * _RATE), 0) for time in (start, end))
        return self.samples[first:after]

    def levels(self) -> tuple[Array, Array]:
        """Times 20 ms apart, and the decibels of the 0.24 s around each."""
        steps = self.samples[: len(self.samples) // _STEP * _STEP].reshape(-1, _STEP)
        if len(steps) < _PAUSE_STEPS:
            return np.empty(0), np.empty(0)
        power = np.convolve(np.square(steps).mean(1), np.ones(_PAUSE_STEPS) / _PAUSE_STEPS, "valid")
        return self.start + (np.arange(len(power)) + _PAUSE_STEPS / 2) * _STEP / _RATE, 10 * np.log10(power + 1e-8)
