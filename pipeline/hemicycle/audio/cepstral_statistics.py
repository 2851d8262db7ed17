"""The built-in speaker embedding: statistics of a segment's cepstra."""

import numpy as np

from hemicycle.audio.spectrum import loudness, mfcc
from hemicycle.core.rows import Array

_CEPSTRA, _COARSE_CEPSTRA = 40, 30
_VOWEL_BANDS = slice(3, 25)  # about 100 to 900 Hz
# How much the statistics vary between segments of one voice. Dividing by these gives them all about the same say.
_MEAN_DEVIATION, _SPREAD_DEVIATION = 2.6 * np.arange(1, _CEPSTRA + 1) ** -0.6, 0.11
_LEAST_SPREAD = 0.05


def cepstral_statistics(spectrum: Array) -> Array:
    """Vowels, hisses and quiet steps are averaged apart, so that what is said matters less than who says it."""
    cepstra, level = mfcc(spectrum, _CEPSTRA), loudness(spectrum)
    vowels = cepstra[_lowest(-spectrum[:, _VOWEL_BANDS].mean(1), 0.5)].mean(0) / _MEAN_DEVIATION
    tilt = cepstra[:, 0]
    hisses = cepstra[_lowest(tilt, 0.25)].mean(0) / _MEAN_DEVIATION
    quiet = cepstra[_lowest(level, 0.3)].mean(0) / _MEAN_DEVIATION
    spread = np.log(cepstra[_lowest(-level, 0.8)].std(0) + _LEAST_SPREAD) / _SPREAD_DEVIATION
    return np.concatenate([vowels, spread, hisses[:_COARSE_CEPSTRA], quiet[:_COARSE_CEPSTRA]])


def _lowest(values: Array, share: float) -> Array:
    return np.argsort(values, kind="stable")[: int(share * len(values)) + 1]
