"""A face as Gabor magnitudes or raw pixels, randomly projected (Sarafianos et al., sections 4.3 and 4.4)."""

from functools import cache

import numpy as np
from scipy import fft

from hemicycle.core.rows import Array

FACE_PIXELS = 100
PROJECTED_DIMENSIONS = 500
WAVELENGTHS = (8, 16)  # pixels: about an eye's height, and its width
ORIENTATIONS = (0, np.pi / 3, 2 * np.pi / 3)

_SPREAD = 0.56  # the envelope's deviation in wavelengths, for a bandwidth of one octave
_MARGIN = 14  # mirrored around the face, so that opposite edges do not meet in the Fourier transform


def gabor_magnitudes(face: Array) -> Array:
    """(scales * orientations, FACE_PIXELS, FACE_PIXELS)"""
    padded = np.pad((face - face.mean()).astype(np.float32), _MARGIN, "symmetric")
    return np.abs(fft.ifft2(fft.fft2(padded) * _filters())[:, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN])


def random_projection(values: Array) -> Array:
    """Add each value, with a random sign, to one random output. The input is first scaled to unit variance."""
    flat = values.ravel().astype(np.float32)
    outputs, signs = _sparse_matrix(len(flat))
    standard = (flat - flat.mean()) / (flat.std() or 1)
    return np.bincount(outputs, signs * standard, PROJECTED_DIMENSIONS) * np.sqrt(PROJECTED_DIMENSIONS / len(flat))


@cache
def _filters() -> Array:
    """In the frequency domain, a Gabor wavelet is a Gaussian around its own frequency."""
    frequencies = fft.fftfreq(FACE_PIXELS + 2 * _MARGIN)
    plane = frequencies + 1j * frequencies[:, None]
    offsets = [wavelength * plane - np.exp(1j * angle) for wavelength in WAVELENGTHS for angle in ORIENTATIONS]
    return np.exp(-2 * (np.pi * _SPREAD * np.abs(offsets)) ** 2).astype(np.float32)


@cache
def _sparse_matrix(inputs: int) -> tuple[Array, Array]:
    # Stored features must stay comparable, and only this generator's stream is the same in every NumPy release.
    random = np.random.RandomState(0)
    return random.randint(PROJECTED_DIMENSIONS, size=inputs), random.choice(np.array([-1, 1], np.float32), inputs)
