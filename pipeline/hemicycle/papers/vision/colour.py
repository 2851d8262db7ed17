"""Skin and lips by their colour (Sarafianos et al., sections 4.3 and 4.5). Images are BGR."""

import cv2
import numpy as np

from hemicycle.core.rows import Array

_SKIN_HUE = 0.12  # how far from red, as a share of the colour circle

_FACE_PIXELS = 100
_MOUTH = np.s_[64:96, 25:75]  # within a face of that size
_CAVITY_BRIGHTNESS = 0.4  # of the region's median: anything darker is the inside of the mouth
_LIP_PERCENTILE = 90
_FEWEST_LIP_PIXELS = 10


def is_skin(face: Array) -> bool:
    """Whether most pixels have a hue near zero or one. Grey has hue zero, so black-and-white film passes."""
    hue = cv2.cvtColor(face, cv2.COLOR_BGR2HSV_FULL)[..., 0] / 256
    return bool(np.mean(np.minimum(hue, 1 - hue) < _SKIN_HUE) > 0.5)


def lip_axes(face: Array) -> Array:
    """Steps 1 to 5: the semi-axes of the ellipse of the lips, longer first, or NaN where none are found."""
    mouth = cv2.resize(face, (_FACE_PIXELS, _FACE_PIXELS), interpolation=cv2.INTER_AREA)[_MOUTH]
    confidence = _lip_confidence(mouth.astype(np.float32))
    lips = cv2.medianBlur((confidence > np.percentile(confidence, _LIP_PERCENTILE)).astype(np.uint8), 3)
    pixels = np.argwhere(lips)
    if len(pixels) < _FEWEST_LIP_PIXELS:
        return np.full(2, np.nan)
    # A filled ellipse has a deviation of half its semi-axis, and a pixel's own width adds a variance of 1/12.
    return 2 * np.sqrt(np.linalg.eigvalsh(np.cov(pixels.T))[::-1] + 1 / 12)


def lip_movement(axes: Array) -> Array:
    """Step 6: the measure M between successive rows of semi-axes, (n, 2) -> (n - 1,)."""
    return (np.abs(np.diff(axes, axis=0)) / axes[1:]).mean(1)


def _lip_confidence(mouth: Array) -> Array:
    """In normalised RGB, lips hold more red and less green than skin does."""
    brightness = mouth.sum(-1) + 1
    redness = (mouth[..., 2] - mouth[..., 1]) / brightness
    return np.where(brightness < _CAVITY_BRIGHTNESS * np.median(brightness), redness.min(), redness)
