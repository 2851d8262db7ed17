"""What a person looks like: the shape of the face, and the colours of skin and clothes.

The backdrop is left out, hair with it. It stays the same within a track, so FLsD would take it for identity.
"""

import cv2
import numpy as np

from hemicycle.core.flsd import Projection, Scatter, solve
from hemicycle.core.rows import Array
from hemicycle.media.frame import Frame
from hemicycle.video.boxes import crop, in_pixels, jpeg, widened

USUAL_DISTANCE = 0.8  # between two people's looks, once placed

_DIMENSIONS, _SHRINKAGE = 48, 0.5
_FACE_SIDE = 32
_SKIN, _CLOTHES = (0.16, 0.06, 0.68, 0.88), (-0.06, 1.06, 1.12, 0.7)  # boxes, in units of the face's
_GRADIENTS = cv2.HOGDescriptor((_FACE_SIDE, _FACE_SIDE), (16, 16), (16, 16), (8, 8), 9)
_BIN_CENTRES = np.linspace((25, 98, 113), (225, 158, 173), 4, axis=1)  # Y, U and V; stronger colours join the ends
_BIN_SPREADS = np.diff(_BIN_CENTRES[:, :2]) / 1.8
_PORTRAIT_SIDE = 128


def describe(frame: Frame, grey: Array, box: Array) -> Array:
    gradients = _GRADIENTS.compute(crop(grey, in_pixels(box, grey), (_FACE_SIDE, _FACE_SIDE)))
    yuv = frame.yuv(frame.size(round(_FACE_SIDE / 2 / box[3])))
    face = in_pixels(box, yuv)
    skin, clothes = crop(yuv, widened(face, *_SKIN), (11, 14)), crop(yuv, widened(face, *_CLOTHES), (18, 11))
    return np.r_[np.ravel(gradients) / 2, _colours(skin), _colours(clothes)].astype(np.float16)


def fit(total: Scatter) -> Projection:
    return solve(total, _DIMENSIONS, _SHRINKAGE)


def place(looks: Array, projection: Projection | None) -> Array:
    """Looks in the space where they are compared. It keeps their scale, so distances mean the same in any archive."""
    if projection is None:
        return looks.astype(np.float32)
    return (projection(looks) / np.sqrt((projection.axes**2).sum(0).mean())).astype(np.float32)


def distances(looks: Array, others: Array) -> Array:
    return np.sqrt(((looks**2).sum(1)[:, None] + (others**2).sum(1) - 2 * looks @ others.T).clip(0))


def _colours(pixels: Array) -> Array:
    """A soft histogram of unit length. As square roots of shares, two are compared by plain distance."""
    nearness = np.exp(-0.5 * ((pixels.reshape(-1, 3, 1) - _BIN_CENTRES) / _BIN_SPREADS) ** 2) + 1e-9
    y, u, v = (nearness / nearness.sum(2, keepdims=True)).transpose(1, 0, 2)
    return np.sqrt((y[:, :, None] * u[:, None]).reshape(len(y), -1).T @ v / len(y)).ravel()


def portrait(frame: Frame, box: Array) -> bytes:
    """A square JPEG of the head."""
    picture = frame.colour(frame.height)
    size = np.array(picture.shape[1::-1])
    head = widened(in_pixels(box, picture), -0.3, -0.32, 1.6, 1.6)
    head[2:] = min(head[2], *size)
    head[:2] = head[:2].clip(0, size - head[2:])
    return jpeg(crop(picture, head, (_PORTRAIT_SIDE, _PORTRAIT_SIDE)))
