"""How much two frames differ, measured on tiny copies of them."""

import cv2
import numpy as np

from hemicycle.core.rows import Array
from hemicycle.media.frame import Frame

Window = tuple[slice, slice]
"""Rows and columns of a downscaled frame."""

# Within a shot, people's gestures reach a distance of about 5 between frames and 10 over seconds. Cuts start at about
# 14 when the backdrop stays, and are over 25 otherwise.
CUT = 9.0
SAME_SHOT = 11.0

_SIZE = (64, 36)
_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)
_CHANNEL_WEIGHTS = np.array([[1, 2, 2]], np.float32)  # colour spans about half the range of brightness
_FULL_CHANGE = 40  # a small bright change, such as a caption, counts no more than its area

_LEAST_SIDE = 0.25  # of a window, as a share of the picture's; captions are lower
_WINDOW_CUT = 23.0  # the distance within a rectangle from which it is taken for a window; a waving hand gives 15
_TAIL = 0.1  # the share of the change on each side that is ignored in finding its rectangle

_LEAST_FLASH = 10  # levels by which a flash brightens the picture
_BURNT_OUT, _LEAST_UNBURNT = 232, 0.25  # a level at which detail is lost, and the share that must stay under it
_FLASH_GAINS = (0.7, 3.0)


class DownscaledFrame:
    def __init__(self, time: float, pixels: Array) -> None:
        """`pixels` is (36, 64, 3) in YUV."""
        self.time, self.pixels = time, pixels
        self._most = cv2.dilate(pixels, _NEIGHBOURHOOD)
        self._least = cv2.erode(pixels, _NEIGHBOURHOOD)

    @staticmethod
    def of(frame: Frame) -> "DownscaledFrame":
        return DownscaledFrame(frame.time, frame.yuv(_SIZE))

    def change(self, other: "DownscaledFrame") -> Array:
        """(36, 64), 0 to 40: each pixel's change in levels that a shift of one pixel does not explain."""
        change = cv2.transform(cv2.max(self._beyond(other), other._beyond(self)), _CHANNEL_WEIGHTS)
        return np.minimum(change, _FULL_CHANGE)

    def lit_like(self, brighter: "DownscaledFrame") -> "DownscaledFrame | None":
        """This frame with the gain and offset that best explain the other, if a flash could make that difference."""
        own, lit = self.pixels[..., 0].astype(np.float32), brighter.pixels[..., 0].astype(np.float32)
        unburnt = lit < _BURNT_OUT
        if np.median(lit - own) < _LEAST_FLASH or unburnt.mean() < _LEAST_UNBURNT:
            return None
        before, after = own[unburnt], lit[unburnt]
        gain = np.clip(after.std() / (before.std() + 1e-3), *_FLASH_GAINS)
        pixels = self.pixels.copy()
        pixels[..., 0] = (gain * (own - before.mean()) + after.mean()).clip(0, lit.max())
        return DownscaledFrame(self.time, pixels)

    def _beyond(self, other: "DownscaledFrame") -> cv2.typing.MatLike:
        return cv2.max(cv2.subtract(self.pixels, other._most), cv2.subtract(other._least, self.pixels))


def difference(one: DownscaledFrame, other: DownscaledFrame, known: Window | None) -> tuple[float, Window | None]:
    """The distance, 0 to 40, and the window within which it was measured, or None for the whole picture.

    It is the mean change that neither motion of one pixel nor a flash explains. Where the chamber is shown in a window
    beside something still, only the window counts: the `known` one, or a rectangle that the change fills.
    """
    found = _measured(one.change(other), known)
    if found[0] > CUT:
        darker, brighter = sorted((one, other), key=lambda frame: cv2.mean(frame.pixels)[0])
        if (relit := darker.lit_like(brighter)) and (left := _measured(relit.change(brighter), known))[0] < CUT / 2:
            return left
    return found


def _measured(change: Array, known: Window | None) -> tuple[float, Window | None]:
    whole = cv2.mean(change)[0]
    inside = cv2.mean(change[known])[0] if known else 0.0
    if whole > SAME_SHOT and 2 * whole > inside:
        return whole, None
    if inside <= SAME_SHOT and np.count_nonzero(change > _WINDOW_CUT) > change.size * _LEAST_SIDE**2 / 2:
        window = _extent(change.sum(1)), _extent(change.sum(0))
        part = change[window]
        if min(np.divide(part.shape, change.shape)) >= _LEAST_SIDE and part.mean() > _WINDOW_CUT:
            return float(part.mean()), window
    return (inside, known) if inside > whole else (whole, None)


def _extent(profile: Array) -> slice:
    """Where an even spread with the same outer quantiles would begin and end."""
    total = np.r_[0, profile.cumsum(dtype=float)]
    low, high = np.interp([_TAIL * total[-1], (1 - _TAIL) * total[-1]], total, np.arange(len(total)))
    margin = (high - low) * _TAIL / (1 - 2 * _TAIL)
    return slice(max(round(low - margin), 0), round(high + margin) + (high - low < 1))
