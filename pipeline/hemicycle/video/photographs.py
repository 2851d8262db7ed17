"""The faces in a photograph, with embeddings that can be compared with an archive's faceprints."""

from typing import NamedTuple

import cv2
import numpy as np

from hemicycle.core.grouping import unit
from hemicycle.core.rows import Array
from hemicycle.video.boxes import among, in_shares
from hemicycle.video.faces import Face
from hemicycle.video.networks import NeuralAnalyser

# A photograph is set in a square, so that the detector is compiled once for each of these sides and not for each
# shape. It misses faces of over 300 pixels and under 10, so one side would not do.
_SIDES = (192, 640)
_LEAST_SCORE = 0.6


class PhotographedFace(NamedTuple):
    box: Array  # left, top, width and height, as shares of the photograph
    score: float  # about 1 for a clear face
    embedding: Array  # (128,), of unit length


def photographed_faces(analyser: NeuralAnalyser, picture: Array) -> list[PhotographedFace]:
    """The faces in an upright (height, width, 3) BGR picture of bytes, the largest first."""
    side = max(picture.shape[:2])
    square = cv2.copyMakeBorder(picture, 0, side - picture.shape[0], 0, side - picture.shape[1], cv2.BORDER_CONSTANT)
    faces: list[Face] = []
    for candidate in (face for size in _SIDES for face in analyser.find(square, size * size)):
        found = analyser.locate(picture, candidate) or candidate
        if max(found.score, candidate.score) >= _LEAST_SCORE and not among(found.box, [face.box for face in faces]):
            faces.append(found)
    return [
        PhotographedFace(in_shares(face.box, picture), face.score, _embedding(analyser, picture, face))
        for face in sorted(faces, key=lambda face: -np.prod(face.box[2:]))
    ]


def _embedding(analyser: NeuralAnalyser, picture: Array, face: Face) -> Array:
    """A faceprint averages many views, but a portrait is only one. So it is worth a few times the work of a frame."""
    landmarks = analyser.landmarks(picture, face.landmarks)
    return unit(analyser.describe(picture, landmarks) + analyser.describe(picture, landmarks, mirror=True))
