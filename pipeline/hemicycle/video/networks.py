"""The neural face model: YuNet (Wu, Peng and Yu) detects, and SFace (Zhong et al.) describes."""

from typing import Any

import cv2
import numpy as np

from hemicycle.core.grouping import unit
from hemicycle.core.rows import Array
from hemicycle.errors import UsageError
from hemicycle.models.files import ModelFile
from hemicycle.models.inference import infer_one
from hemicycle.video.boxes import SAME_FACE, crop, overlap, sampled
from hemicycle.video.faces import Face, FaceAnalyser, Still

_STRIDES = (8, 16, 32)  # of YuNet's grids of anchors
_LEAST_CONFIDENCE, _CLEAR_CONFIDENCE = 0.6, 0.9
_SEARCH_PIXELS = 320 * 180  # YuNet finds faces from about 10 pixels
_NEARBY_SIDE, _NEARBY_FACE = 96, 52  # pixels of the patch in which a known face is looked for, and of that face in it
_UPRIGHT_SIDES, _UPRIGHT_VIEW = (96, 160), 1.8  # pixels of the patches in which landmarks are refined, and their view
_SMALLEST, _LEAST_PIXELS = 0.07, 24  # a face's height, as a share of the picture's and in pixels, for lips to be read
# SFace takes a face of 112 pixels a side with its landmarks here, as ArcFace does.
_ALIGNED_SIDE = 112
_ALIGNED = np.array(
    [38.2946 + 51.6963j, 73.5318 + 51.5014j, 56.0252 + 71.7366j, 41.5493 + 92.3655j, 70.7299 + 92.2041j]
)


class NeuralAnalyser(FaceAnalyser):
    """Pictures are BGR arrays of bytes."""

    def __init__(self, detector: ModelFile, embedder: ModelFile) -> None:
        self._detector, self._embedder = detector, embedder

    def search(self, still: Still, attempt: int) -> list[Face]:
        return [face for face in self.find(still.colour) if _is_readable(face, still)]

    def refind(self, still: Still, expected: Face) -> Face | None:
        found = self.locate(still.colour, expected)
        return found if found and _is_readable(found, still) else None

    def embed(self, still: Still, face: Face) -> Array:
        sharp = face.box[3] >= _ALIGNED_SIDE or still.frame.height <= len(still.grey)
        picture = still.colour if sharp else still.frame.colour(still.frame.height)
        return self.describe(picture, face.landmarks * len(picture) / len(still.grey))

    def check(self) -> None:
        blank = np.zeros((_NEARBY_SIDE, _NEARBY_SIDE, 3), np.uint8)
        self._detect(blank)
        self.describe(blank, np.c_[_ALIGNED.real, _ALIGNED.imag])

    def find(self, picture: Array, pixels: int = _SEARCH_PIXELS) -> list[Face]:
        """The faces that show when the picture is scaled to so many pixels, the surest first."""
        scale = (pixels / (picture.shape[0] * picture.shape[1])) ** 0.5
        small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        padded = np.pad(small, [(0, -side % _STRIDES[-1]) for side in small.shape[:2]] + [(0, 0)])
        return [_scaled(face, 1 / scale) for face in self._detect(padded)]

    def locate(self, picture: Array, expected: Face) -> Face | None:
        """The face nearest to this one, seen at the size at which YuNet's landmarks are good."""
        scale = expected.box[3] / _NEARBY_FACE
        corner = expected.box[:2] + expected.box[2:] / 2 - _NEARBY_SIDE * scale / 2
        nearby = crop(picture, np.array([*corner, *[_NEARBY_SIDE * scale] * 2]), (_NEARBY_SIDE, _NEARBY_SIDE), 2)
        faces = [face for face in self._detect(nearby) if face.box[3] > _NEARBY_FACE / 2]
        nearest = min(
            faces, key=lambda face: np.hypot(*face.box[:2] + face.box[2:] / 2 - _NEARBY_SIDE / 2), default=None
        )
        return nearest and _scaled(nearest, scale).moved(corner)

    def landmarks(self, picture: Array, rough: Array) -> Array:
        """Steadier landmarks: the mean of those found with the face upright, at two sizes, as it is and mirrored."""
        found = []
        for side in _UPRIGHT_SIDES:
            upright, to_picture = _aligned(picture, rough, side, _UPRIGHT_VIEW)
            seen = [face.landmarks for face in self._detect(upright)[:1]]
            seen += [_mirrored(face.landmarks, side) for face in self._detect(upright[:, ::-1])[:1]]
            found += [points @ to_picture[:, :2].T + to_picture[:, 2] for points in seen]
        # The detector may have taken something else in that view for the face.
        reach = np.ptp(rough, axis=0).max() / 2
        return np.mean([points for points in found if np.abs(points - rough).mean() < reach] or [rough], axis=0)

    def describe(self, picture: Array, landmarks: Array, mirror: bool = False) -> Array:
        """SFace's embedding, (128,) and of unit length, of the face or of its mirror image."""
        aligned = _aligned(picture, landmarks, _ALIGNED_SIDE)[0][:, :: -1 if mirror else 1]
        [output, *_] = infer_one(self._embedder, aligned.transpose(2, 0, 1)[::-1]).values()  # it takes RGB
        return unit(output.ravel())

    def _detect(self, picture: Array) -> list[Face]:
        """The sides are multiples of 32. Anchors give offsets in strides, and the logarithms of a box's sides."""
        outputs: dict[str, Any] = infer_one(self._detector, picture.transpose(2, 0, 1))
        if "kps_8" not in outputs:
            raise UsageError(f"{self._detector.location} is not YuNet, as it gives no landmarks")
        rows = []  # of confidence, box and landmarks
        for stride in _STRIDES:
            kind, presence, boxes, marks = (outputs[f"{name}_{stride}"] for name in ("cls", "obj", "bbox", "kps"))
            confidence = np.sqrt(np.maximum(kind * presence, 0)).ravel()
            if len(chosen := np.flatnonzero(confidence > _LEAST_CONFIDENCE)):
                anchors = np.stack(np.divmod(chosen, picture.shape[1] // stride)[::-1], axis=1)
                sizes = np.exp(boxes[chosen, 2:])
                places = anchors + boxes[chosen, :2] - sizes / 2, sizes, np.tile(anchors, 5) + marks[chosen]
                rows.append(np.column_stack([confidence[chosen], np.hstack(places) * stride]))
        left, faces = np.vstack(rows or [np.empty((0, 15))]), []
        while len(left):
            best = left[left[:, 0].argmax()]
            faces.append(Face(best[1:5], best[5:].reshape(5, 2), (float(best[0]) - 0.5) / (_CLEAR_CONFIDENCE - 0.5)))
            left = left[overlap(best[None, 1:5], left[:, 1:5])[0] <= SAME_FACE]
        return faces


def _aligned(picture: Array, landmarks: Array, side: int, view: float = 1) -> tuple[Array, Array]:
    """The face set upright by the least-squares similarity transform, and the affine map from it to the picture.

    It is `side` pixels square, and shows `view` times as much each way as SFace takes.
    """
    middle = (_ALIGNED_SIDE - 1) / 2 * (1 + 1j)
    target = (_ALIGNED - middle) * side / (_ALIGNED_SIDE * view) + (side - 1) / 2 * (1 + 1j)
    points = landmarks @ (1, 1j)
    turn = points.var() * len(points) / np.vdot(points, target - target.mean())  # the inverse of the fit to the target
    shift = points.mean() - turn * target.mean()
    averaged = min(max(round(abs(turn)), 1), 8)
    to_samples = _affine(turn / averaged, shift - turn * (0.5 - 0.5 / averaged) * (1 + 1j))
    return sampled(picture, to_samples, (side, side), averaged), _affine(turn, shift)


def _affine(turn: complex, shift: complex) -> Array:
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def _mirrored(landmarks: Array, width: int) -> Array:
    return landmarks[[1, 0, 2, 4, 3]] * (-1, 1) + (width - 1, 0)


def _is_readable(face: Face, still: Still) -> bool:
    return bool(face.box[3] > max(_SMALLEST * min(still.grey.shape), _LEAST_PIXELS))


def _scaled(face: Face, scale: float) -> Face:
    return face._replace(box=face.box * scale, landmarks=face.landmarks * scale)
