"""How a mouth moves, and how well that keeps time with the sound."""

import math

import cv2
import numpy as np

from hemicycle.core.rows import Array
from hemicycle.video.boxes import sampled
from hemicycle.video.faces import Face
from hemicycle.video.tables import LAGS, Loudness

SIDE = 64  # of a face's patch, in pixels
FACE_SIDE = 48  # of the face within it
_MOUTH = np.array([31.5, 41.5])  # where the middle of the mouth is put
_EYES_TO_MOUTH = 0.4  # in sides of the face
_LEAST_SIDE = 0.8  # in heights of its box, since a bowed head brings eyes and mouth together

# Flow is solved on cells of 4 pixels. These are rows and columns of cells.
_CELLS = 16
_MIDDLE = slice(6, 10)
_ABOVE_MOUTH, _BELOW_MOUTH = slice(7, 10), slice(11, 13)
_ABOVE_EYES, _BELOW_EYES = slice(3, 6), slice(7, 9)
_DAMPING = 0.05  # as a share of the face's own contrast, so that dark and light faces are measured alike


class Patcher:
    """Cuts out a face so that it is upright, of one size, and with its mouth at one place."""

    def __init__(self, face: Face) -> None:
        mouth = face.landmarks[3:].mean(0)
        down = mouth - face.landmarks[:2].mean(0)
        length = max(float(np.hypot(*down)), 1e-6)
        scale = max(length / _EYES_TO_MOUTH, _LEAST_SIDE * face.box[3]) / FACE_SIDE
        self.axes = np.array([[down[1], down[0]], [-down[0], down[1]]]) * scale / length  # from patch to picture
        self.halvings = max(round(math.log2(scale)), 0)  # of the picture, so that a patch need not average pixels
        self._shrink = 0.5**self.halvings
        self._to_picture = np.c_[self.axes, mouth - self.axes @ _MOUTH] * self._shrink - (0, 0, 0.5)

    def __call__(self, halved: Array, offset: Array | float = 0.0) -> Array:
        """(SIDE, SIDE), from a picture that was halved `halvings` times, for the face moved by so many pixels."""
        to_picture = self._to_picture.copy()
        to_picture[:, 2] += offset * self._shrink
        return sampled(halved, to_picture, (SIDE, SIDE), 1)


def halved(grey: Array, times: int) -> Array:
    for _ in range(times):
        grey = cv2.resize(
            grey[: len(grey) & ~1, : grey.shape[1] & ~1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA
        )
    return grey


def measure(times: Array, patches: Array, loudness: Loudness | None) -> tuple[float, float, Array]:
    """`motion`, `stir` and `sync` of the Lips table, from patches that move with the head."""
    downward = _vertical_flow(patches)[:, :, _MIDDLE].mean(2) / FACE_SIDE
    opening = downward[:, _BELOW_MOUTH].mean(1) - downward[:, _ABOVE_MOUTH].mean(1)
    stirring = downward[:, _BELOW_EYES].mean(1) - downward[:, _ABOVE_EYES].mean(1)
    seconds = times[-1] - times[0]
    sync = np.zeros(len(LAGS))
    if loudness is not None:
        rise = np.diff(np.interp(times + LAGS[:, None], *loudness))
        # Saturating the opening keeps one jerk of the head from deciding the correlation.
        sync = (
            _standardised(rise) @ _standardised(np.tanh(opening / (2 * np.abs(opening).mean() + 1e-9))) / len(opening)
        )
    return float(np.abs(opening).sum() / seconds), float(np.abs(stirring).sum() / seconds), sync.astype(np.float16)


def _vertical_flow(patches: Array) -> Array:
    """(steps, cells, cells) in pixels: one Lucas-Kanade step per cell, for all frames at once as one tall picture."""
    steps = len(patches) - 1
    tall = cv2.GaussianBlur(patches.reshape(-1, SIDE).astype(np.float32), (3, 3), 0)
    both, change = tall[SIDE:] + tall[:-SIDE], tall[SIDE:] - tall[:-SIDE]
    across, down = cv2.Sobel(both, -1, 1, 0, scale=1 / 16), cv2.Sobel(both, -1, 0, 1, scale=1 / 16)
    xx, xy, yy, xt, yt = (
        cv2.resize(a * b, (_CELLS, _CELLS * steps), interpolation=cv2.INTER_AREA).reshape(steps, _CELLS, _CELLS)
        for a, b in ((across, across), (across, down), (down, down), (across, change), (down, change))
    )
    damping = _DAMPING * (xx + yy)[:, _ABOVE_EYES.stop : _BELOW_MOUTH.stop, _MIDDLE].mean() + 0.01
    xx, yy = xx + damping, yy + damping
    return (xy * xt - xx * yt) / (xx * yy - xy * xy)


def _standardised(values: Array) -> Array:
    centred = values - values.mean(-1, keepdims=True)
    return centred / (centred.std(-1, keepdims=True) + 1e-3)
