"""The twelve local descriptors that Marín-Reyes et al. compare. docs/papers.md gives our reading of each.

Every operator takes grey images, (n, height, width), and gives each pixel a bin of a histogram.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hemicycle.core.rows import Array

# (down, right), clockwise from the top left. Neighbour i sets bit i of a code.
_RING = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
_UP, _RIGHT, _DOWN, _LEFT = 1, 3, 5, 7

_HOG_BINS = 9
_TERNARY_MARGIN = 5  # grey levels
_WLD_EXCITATIONS, _WLD_ORIENTATIONS = 8, 8
_LPQ_FREQUENCIES = ((0, 1), (1, 0), (1, 1), (-1, 1))  # (down, right), in cycles per 3x3 window
_ROUNDING = 1e-3  # a Fourier coefficient this small is zero


class Votes(NamedTuple):
    code: Array  # (n, height, width)
    bins: int
    weight: Array | None = None  # None: one vote a pixel


def describe(images: Array, descriptor: str, grid: int) -> Array:
    """The histograms of `grid` x `grid` cells, side by side: (n, cells * bins). The grid must divide the images."""
    grey = images.astype(np.int16)
    if descriptor == "LOSIB":  # not a histogram, but the mean absolute difference toward each neighbour
        cells = _cells(np.abs(_ring(grey) - grey), grid).mean(-1).transpose(1, 2, 0) / 255
    else:
        cells = np.concatenate([_histograms(operator(grey), grid) for operator in _OPERATORS[descriptor]], -1)
    return cells.reshape(len(images), -1)


def _cells(images: Array, grid: int) -> Array:
    """(..., height, width) -> (..., cells, pixels)"""
    *leading, height, width = images.shape
    split = images.reshape(*leading, grid, height // grid, grid, width // grid)
    return split.swapaxes(-3, -2).reshape(*leading, grid * grid, -1)


def _histograms(votes: Votes, grid: int) -> Array:
    """(n, cells, bins), each summing to one unless nothing voted."""
    codes = _cells(votes.code, grid)
    count, cells, _ = codes.shape
    slots = codes + votes.bins * np.arange(count * cells).reshape(count, cells, 1)
    weights = None if votes.weight is None else _cells(votes.weight, grid).ravel()
    sums = np.bincount(slots.ravel(), weights, count * cells * votes.bins).reshape(count, cells, votes.bins)
    return sums / sums.sum(-1, keepdims=True).clip(1)


def _ring(grey: Array) -> Array:
    """Each pixel's eight neighbours, (8, n, height, width). The border is repeated outward."""
    _, height, width = grey.shape
    padded = np.pad(grey, ((0, 0), (1, 1), (1, 1)), "edge")
    return np.stack([padded[:, 1 + down : 1 + down + height, 1 + right : 1 + right + width] for down, right in _RING])


def _byte(bits: Array) -> Votes:
    return Votes(np.einsum("b,b...", 1 << np.arange(8, dtype=np.uint8), bits.view(np.uint8)), 256)


def _gradient(ring: Array) -> tuple[Array, Array]:
    return (ring[_DOWN] - ring[_UP]).astype(float), (ring[_RIGHT] - ring[_LEFT]).astype(float)


def hog(grey: Array) -> Votes:
    down, right = _gradient(_ring(grey))
    sector = np.floor(np.arctan2(down, right) / np.pi * _HOG_BINS).astype(int) % _HOG_BINS
    return Votes(sector, _HOG_BINS, np.sqrt(down**2 + right**2))


def lbp(grey: Array) -> Votes:
    return _byte(_ring(grey) >= grey)


def uniform_lbp(grey: Array) -> Votes:
    """The 58 codes with at most two changes around the ring keep a bin each; the rest share the last."""
    codes = np.arange(256, dtype=np.uint8)
    uniform = np.bitwise_count(codes ^ (codes >> 1 | codes << 7)) <= 2
    shared_bin = int(uniform.sum())
    return Votes(np.where(uniform, np.cumsum(uniform) - 1, shared_bin)[lbp(grey).code], shared_bin + 1)


def nilbp(grey: Array) -> Votes:
    return _at_least_their_mean(_ring(grey))


def lgp(grey: Array) -> Votes:
    return _at_least_their_mean(np.abs(_ring(grey) - grey))


def _at_least_their_mean(ring: Array) -> Votes:
    return _byte(len(ring) * ring >= ring.sum(0, np.int16))


def lpq(grey: Array) -> Votes:
    """The signs of the real, then the imaginary, parts of four Fourier coefficients of the 3x3 window."""
    waves = np.exp(-2j * np.pi / 3 * np.array(_LPQ_FREQUENCIES) @ np.array(_RING).T)
    # Each wave sums to zero over the window, so the centre's term can be moved into the differences.
    parts = np.tensordot(np.r_[waves.real, waves.imag].astype(np.float32), _ring(grey) - grey, 1)
    return _byte(parts > _ROUNDING)


def lsp(grey: Array) -> Votes:
    """Which neighbours differ from the centre most upward and most downward: 56 pairs, and one bin for neither."""
    ring = _ring(grey)
    highest, lowest = ring.argmax(0), ring.argmin(0)
    return Votes(np.where(highest == lowest, 56, 7 * highest + lowest - (lowest > highest)), 57)


def ltp_high(grey: Array) -> Votes:
    return _byte(_ring(grey) >= grey + _TERNARY_MARGIN)


def ltp_low(grey: Array) -> Votes:
    return _byte(_ring(grey) <= grey - _TERNARY_MARGIN)


def wld(grey: Array) -> Votes:
    """The joint histogram of differential excitation and gradient orientation."""
    ring = _ring(grey)
    excitation = np.arctan((ring - grey).sum(0) / grey.clip(1))
    level = ((excitation / np.pi + 0.5) * _WLD_EXCITATIONS).astype(int)
    sector = np.rint(np.arctan2(*_gradient(ring)) / (2 * np.pi) * _WLD_ORIENTATIONS).astype(int) % _WLD_ORIENTATIONS
    return Votes(level * _WLD_ORIENTATIONS + sector, _WLD_EXCITATIONS * _WLD_ORIENTATIONS)


_OPERATORS: dict[str, list[Callable[[Array], Votes]]] = {
    "HOG": [hog],
    "LBP": [lbp],
    "LBPu2": [uniform_lbp],
    "NILBP": [nilbp],
    "LGP": [lgp],
    "LPQ": [lpq],
    "LSP0": [lsp],
    "LTP": [ltp_high, ltp_low],
    "LTPh": [ltp_high],
    "LTPl": [ltp_low],
    "WLD": [wld],
}
