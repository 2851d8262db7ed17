"""Which portrait, if any, each speaking face belongs to."""

from typing import NamedTuple

import numpy as np

from hemicycle.core.rows import Array

_LEAST_COSINE = 0.38  # SFace's authors give 0.363 for one pair, and here a face meets many portraits
_WORTH_SUGGESTING = 0.3
_DISTANCE_RATIO = 0.88  # of the nearest portrait to the next, at most (Lowe's ratio test)
_SECOND_FACE_RATIO = 0.5  # of a portrait's nearest face to another that it also names, at least


class PortraitMatch(NamedTuple):
    face: int
    portrait: int
    cosine: float
    is_sure: bool


def match_portraits(faces: Array, portraits: Array) -> list[PortraitMatch]:
    """The nearest portrait of each face that has a near one, the best first. Rows are unit embeddings.

    A sure match stands clear of the other portraits. A portrait names a second face only if that is like the first.
    """
    if not (len(faces) and len(portraits)):
        return []
    cosines = faces @ portraits.T
    ranked = np.sort(np.c_[cosines, np.zeros(len(faces))], axis=1)
    matches = []
    for face in np.argsort(-ranked[:, -1], kind="stable"):
        portrait = int(cosines[face].argmax())
        best, rival = cosines[face, portrait], int(cosines[:, portrait].argmax())
        stands_clear = best >= _LEAST_COSINE and 1 - best < _DISTANCE_RATIO * (1 - ranked[face, -2])
        is_like_rival = rival == face or (
            faces[face] @ faces[rival] >= _LEAST_COSINE
            and 1 - cosines[rival, portrait] >= _SECOND_FACE_RATIO * (1 - best)
        )
        if best >= _WORTH_SUGGESTING:
            matches.append(PortraitMatch(int(face), portrait, float(best), bool(stands_clear and is_like_rival)))
    return matches
