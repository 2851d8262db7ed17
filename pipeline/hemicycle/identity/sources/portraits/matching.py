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

    A sure match stands clear of the other portraits. A portrait that is surely one face's is out of the running for
    faces unlike that one.
    """
    if not (len(faces) and len(portraits)):
        return []
    cosines = faces @ portraits.T
    holders: dict[int, int] = {}  # by portrait, the first face that it surely matched
    matches = []
    for face in np.argsort(-cosines.max(1), kind="stable").tolist():
        own, taken, others = cosines[face].copy(), np.array(list(holders), int), np.array(list(holders.values()), int)
        far_worse = 1 - cosines[others, taken] < _SECOND_FACE_RATIO * (1 - own[taken])
        own[taken[far_worse | (faces[others] @ faces[face] < _LEAST_COSINE)]] = 0
        portrait = int(own.argmax())
        second, best = np.partition(np.r_[own, 0], -2)[-2:].tolist()
        is_sure = best >= _LEAST_COSINE and 1 - best < _DISTANCE_RATIO * (1 - second)
        if is_sure:
            holders.setdefault(portrait, face)
        if best >= _WORTH_SUGGESTING:
            matches.append(PortraitMatch(face, portrait, best, is_sure))
    return matches
