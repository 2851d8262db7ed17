"""The built-in face model: Haar cascades, and an embedding of the face's gradients and of skin and clothes colours.

The backdrop is left out, hair with it. It stays the same within a track, so FLsD would take it for identity.
"""

import cv2
import numpy as np

from hemicycle.core.rows import Array
from hemicycle.video import cascades
from hemicycle.video.boxes import crop, widened
from hemicycle.video.faces import Face, FaceAnalyser, Still

_FACE_SIDE = 32
_SKIN, _CLOTHES = (0.16, 0.06, 0.68, 0.88), (-0.06, 1.06, 1.12, 0.7)  # boxes, in units of the face's
_GRADIENTS = cv2.HOGDescriptor((_FACE_SIDE, _FACE_SIDE), (16, 16), (16, 16), (8, 8), 9)
_BIN_CENTRES = np.linspace((25, 98, 113), (225, 158, 173), 4, axis=1)  # Y, U and V; stronger colours join the ends
_BIN_SPREADS = np.diff(_BIN_CENTRES[:, :2]) / 1.8
_SMALLEST = 0.1  # of the picture's height; the cascades take much else for a smaller face


class BuiltinAnalyser(FaceAnalyser):
    def search(self, still: Still, attempt: int) -> list[Face]:
        """Searches take turns between faces that look at the camera and the rest, since each kind is costly."""
        return cascades.search(still.grey, cascades.AWKWARD if attempt % 2 else (cascades.FACING,))

    def refind(self, still: Still, expected: Face) -> Face | None:
        found = cascades.refind(still.grey, expected.box, expected.pose)
        return found if found and found.box[3] > _SMALLEST * min(still.grey.shape) else None

    def embed(self, still: Still, face: Face) -> Array:
        """272 numbers: a histogram of oriented gradients, and two histograms of colour."""
        gradients = _GRADIENTS.compute(crop(still.grey, face.box, (_FACE_SIDE, _FACE_SIDE)))
        yuv = still.frame.yuv(still.frame.size(round(_FACE_SIDE / 2 * len(still.grey) / face.box[3])))
        box = face.box * len(yuv) / len(still.grey)
        skin, clothes = crop(yuv, widened(box, *_SKIN), (11, 14)), crop(yuv, widened(box, *_CLOTHES), (18, 11))
        return np.r_[np.ravel(gradients) / 2, _colours(skin), _colours(clothes)]


def _colours(pixels: Array) -> Array:
    """A soft histogram of unit length. As square roots of shares, two are compared by plain distance."""
    nearness = np.exp(-0.5 * ((pixels.reshape(-1, 3, 1) - _BIN_CENTRES) / _BIN_SPREADS) ** 2) + 1e-9
    y, u, v = (nearness / nearness.sum(2, keepdims=True)).transpose(1, 0, 2)
    return np.sqrt((y[:, :, None] * u[:, None]).reshape(len(y), -1).T @ v / len(y)).ravel()
