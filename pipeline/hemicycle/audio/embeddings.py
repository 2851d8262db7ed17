"""One vector for a segment of speech: a voice model's embedding, or the built-in statistics of its cepstra."""

from collections.abc import Iterable

import numpy as np

from hemicycle.audio.spectrum import loudness, mfcc
from hemicycle.core.rows import Array
from hemicycle.models.files import Model
from hemicycle.models.inference import infer

MODEL_STEPS = 200  # a voice model hears 2 s of every segment
_BATCH = 8

_CEPSTRA, _COARSE_CEPSTRA = 40, 30
_CEPSTRAL_WIDTHS = (2 * (_CEPSTRA + _COARSE_CEPSTRA), 78)  # of these statistics, and of the flsd method's
_VOWEL_BANDS = slice(3, 25)  # about 100 to 900 Hz
# How much the statistics vary between segments of one voice. Dividing by these gives them all about the same say.
_MEAN_WOBBLE, _SPREAD_WOBBLE = 2.6 * np.arange(1, _CEPSTRA + 1) ** -0.6, 0.11
_LEAST_SPREAD = 0.05


def describe(spectra: Iterable[Array], model: Model | None) -> Array:
    """(segments, d) from each segment's filterbank. Embeddings have unit length."""
    if model is None:
        return np.array([_cepstral_statistics(spectrum) for spectrum in spectra], np.float32)
    return unit(np.array([output.ravel() for output in infer(model, map(_model_input, spectra), _BATCH)]))


def is_cepstral(descriptors: Array) -> bool:
    """Told by their width. Voice models have 192, 256, 512 or the like."""
    return descriptors.shape[-1] in _CEPSTRAL_WIDTHS


def unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)


def _model_input(spectrum: Array) -> Array:
    """A long segment loses its quietest steps, and a short one is repeated."""
    loudest = np.sort(np.argsort(-loudness(spectrum), kind="stable")[:MODEL_STEPS])
    steps = spectrum[np.resize(loudest, MODEL_STEPS)]
    return steps - steps.mean(0)


def _cepstral_statistics(spectrum: Array) -> Array:
    """Vowels, hisses and quiet steps are averaged apart, so that what is said matters less than who says it."""
    cepstra, level = mfcc(spectrum, _CEPSTRA), loudness(spectrum)
    vowels = cepstra[_lowest(-spectrum[:, _VOWEL_BANDS].mean(1), 0.5)].mean(0) / _MEAN_WOBBLE
    hisses = (
        cepstra[_lowest(cepstra[:, 0], 0.25)].mean(0) / _MEAN_WOBBLE
    )  # the first coefficient is the spectrum's tilt
    quiet = cepstra[_lowest(level, 0.3)].mean(0) / _MEAN_WOBBLE
    spread = np.log(cepstra[_lowest(-level, 0.8)].std(0) + _LEAST_SPREAD) / _SPREAD_WOBBLE
    return np.concatenate([vowels, spread, hisses[:_COARSE_CEPSTRA], quiet[:_COARSE_CEPSTRA]])


def _lowest(values: Array, share: float) -> Array:
    return np.argsort(values, kind="stable")[: int(share * len(values)) + 1]
