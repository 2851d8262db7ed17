"""Which detections get an embedding or become a thumbnail, and which of those a chunk keeps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hemicycle.core.rows import Array
from hemicycle.video.boxes import crop, in_shares, jpeg, widened
from hemicycle.video.face_models import FaceModel
from hemicycle.video.faces import Face, FaceAnalyser, Still
from hemicycle.video.tables import FaceEmbeddings, Thumbnails

_THUMBNAIL_SECONDS = 30.0  # a thumbnail is kept this often, since one person may take another's place
_THUMBNAIL_SIDE = 128
_HEAD = 1.5  # a thumbnail's side, in heights of the face
_RESTING = 6  # a face whose mouth is still is described this many times less often
_AWKWARD = 0.3  # the quality of a face that is tilted or in profile


class FaceInClip(NamedTuple):
    number: int
    height: float
    moving: bool  # whether its mouth moved
    detections: list[tuple[Still, Face]]


@dataclass
class _FaceState:
    embedded: float = -math.inf  # when the face was last described
    was_moving: bool = False  # whether its mouth moved then
    best: tuple[float, Still, Face] | None = None  # the candidate for its thumbnail, with its quality


class Describer:
    def __init__(self, model: FaceModel, analyser: FaceAnalyser) -> None:
        self._model, self._analyser = model, analyser
        self._open: dict[int, _FaceState] = {}
        self._moved: set[int] = set()
        self._embeddings: list[tuple] = []
        self._thumbnails: list[tuple] = []

    def add(self, faces: Sequence[FaceInClip]) -> None:
        """All the faces of one clip.

        A model that recognises is never shown a bystander: a silent face beside a talking one, or beside a larger one.
        """
        self._moved.update(one.number for one in faces if one.moving)
        described = self._moved
        if not self._model.calibration.recognises:
            described = {one.number for one in faces}
        elif faces and not any(one.number in self._moved for one in faces):
            described = {max(faces, key=lambda one: one.height).number}
        for number, _, moving, detections in faces:
            if number in described:
                self._describe(number, detections, moving)

    def close(self, number: int) -> None:
        """The face is no longer followed."""
        self._keep_thumbnail(number, self._open.pop(number, _FaceState()))

    def finish(self) -> tuple[FaceEmbeddings, Thumbnails]:
        """Embeddings by which a person could be recognised are dropped, unless that person is seen talking."""
        rows, calibration = FaceEmbeddings.of(self._embeddings), self._model.calibration
        if calibration.recognises and len(rows):
            points = rows.embedding.astype(np.float32)
            cosines = points @ points[np.isin(rows.face, list(self._moved))].T
            rows = rows[cosines.max(1, initial=-1) > 1 - calibration.same_person**2 / 2]
        return rows, Thumbnails.of(self._thumbnails)

    def _describe(self, number: int, detections: list[tuple[Still, Face]], moving: bool) -> None:
        state = self._open.setdefault(number, _FaceState())
        rated = [(_quality(still, face), still, face) for still, face in detections]
        for quality, still, face in sorted(rated, key=lambda one: -one[0]):
            time = still.frame.time
            wait = self._model.embedding_seconds * (1 if moving else _RESTING)
            if abs(time - state.embedded) >= wait or moving > state.was_moving:
                embedding = self._analyser.embed(still, face).astype(np.float16)
                self._embeddings.append((time, time, number, _box(still, face), embedding))
                state.embedded, state.was_moving = time, moving or state.was_moving
            if state.best and time > state.best[1].frame.time + _THUMBNAIL_SECONDS:
                self._keep_thumbnail(number, state)
            if moving and (state.best is None or quality > state.best[0]):
                state.best = quality, still, face

    def _keep_thumbnail(self, number: int, state: _FaceState) -> None:
        if state.best:
            (quality, still, face), state.best = state.best, None
            time = still.frame.time
            self._thumbnails.append((time, time, number, _box(still, face), quality, _thumbnail(still, face)))


def _quality(still: Still, face: Face) -> float:
    """Higher for a face that is clear, large and turned to the camera. Contrast is low in a flash or a fade."""
    left, right, nose = face.landmarks[:3, 0]
    frontal = 1 - abs(2 * nose - left - right) / max(right - left, 1)
    contrast = float(crop(still.grey, face.box, (16, 16)).std())
    return face.score * math.sqrt(face.box[3]) * contrast * (_AWKWARD if face.pose else max(frontal, _AWKWARD))


def _box(still: Still, face: Face) -> Array:
    return in_shares(face.box, still.grey).astype(np.float32)


def _thumbnail(still: Still, face: Face) -> bytes:
    """A square JPEG of the head."""
    picture = still.colour if face.box[3] * _HEAD >= _THUMBNAIL_SIDE else still.frame.colour(still.frame.height)
    size = np.array(picture.shape[1::-1])
    middle = widened(face.box * len(picture) / len(still.grey), 0.5, 0.48, _HEAD, _HEAD)
    side = min(middle[3], *size)
    corner = (middle[:2] - side / 2).clip(0, size - side)
    return jpeg(crop(picture, np.array([*corner, side, side]), (_THUMBNAIL_SIDE, _THUMBNAIL_SIDE)))
