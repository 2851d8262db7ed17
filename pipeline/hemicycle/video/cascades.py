"""Finding faces with Haar cascades, whether they look at the camera, aside or with the head tilted."""

from typing import NamedTuple

import cv2
import numpy as np

from hemicycle.core.rows import Array
from hemicycle.video.boxes import among, crop
from hemicycle.video.detect import FRONTAL, PROFILE, detect
from hemicycle.video.faces import Face


class _Pose(NamedTuple):
    cascade: str
    mirrored: bool = False
    degrees: float = 0.0
    dim: bool = False


_POSES = (
    _Pose(FRONTAL),
    _Pose(PROFILE),
    _Pose(PROFILE, mirrored=True),
    _Pose(FRONTAL, degrees=22),
    _Pose(FRONTAL, degrees=-22),
    _Pose(FRONTAL, dim=True),
)
FACING, AWKWARD = 0, tuple(range(1, len(_POSES)))

_CLEAR_VOTES = 10  # the windows that agree on a face that looks at the camera
_USUAL_LANDMARKS = np.array([(0.31, 0.39), (0.69, 0.39), (0.5, 0.6), (0.35, 0.79), (0.65, 0.79)])  # in units of the box
# The cascades' window is 20 pixels, so these find faces from a tenth of the picture's height, and awkward ones from
# a fifth. On smaller faces lips cannot be read, and the cost grows with the square.
_FACING_LINES, _AWKWARD_LINES = 180, 96
_NEARBY_SIDE, _NEARBY_FACE = 60, 28  # pixels of the patch in which a known face is looked for, and of that face in it
# OpenCV skips windows of little contrast, which would lose dark faces first. This curve stretches the shadows.
_SHADOWS_LIFTED = (22 * np.sqrt(np.arange(256)) - 90).clip(0, 255).astype(np.uint8)
_LOCAL_CONTRAST = cv2.createCLAHE(4, (3, 3))


def search(grey: Array, poses: tuple[int, ...]) -> list[Face]:
    """The faces in one of these poses, each once."""
    faces: list[Face] = []
    for pose in poses:
        scale = (_FACING_LINES if pose == FACING else _AWKWARD_LINES) / min(grey.shape)
        small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        faces += [_face(face.box / scale, face.score, pose) for face in _posed(small, pose, neighbours=1)]
    distinct: list[Face] = []
    for face in sorted(faces, key=lambda face: -face.score):
        if not among(face.box, [kept.box for kept in distinct]):
            distinct.append(face)
    return distinct


def refind(grey: Array, box: Array, likeliest: int = FACING) -> Face | None:
    """The face of about this size at about this place. It costs a twentieth of a search."""
    scale = _NEARBY_FACE / box[2]
    corner = box[:2] + box[2:] / 2 - _NEARBY_SIDE / scale / 2
    nearby = crop(grey, np.r_[corner, _NEARBY_SIDE / scale, _NEARBY_SIDE / scale], (_NEARBY_SIDE, _NEARBY_SIDE))
    for pose in dict.fromkeys((FACING, likeliest, *AWKWARD)):
        for face in _posed(nearby, pose, smallest=22, largest=38, step=1.1, neighbours=1):
            return _face(face.box / scale + np.r_[corner, 0, 0], face.score, pose)
    return None


def _posed(grey: Array, number: int, **limits: float) -> list[Face]:
    (height, width), pose = grey.shape, _POSES[number]
    grey = _LOCAL_CONTRAST.apply(grey) if pose.dim else cv2.LUT(grey, _SHADOWS_LIFTED)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), pose.degrees, 1)
    if pose.mirrored:
        turn = np.array([[-1.0, 0, width], [0, 1, 0]])
    if pose.mirrored or pose.degrees:
        grey = cv2.warpAffine(grey, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)
    boxes, votes = detect(grey, pose.cascade, **limits)  # type: ignore[arg-type]
    back = cv2.invertAffineTransform(turn)
    boxes[:, :2] = (boxes[:, :2] + boxes[:, 2:] / 2) @ back[:, :2].T + back[:, 2] - boxes[:, 2:] / 2
    return [_face(box, count / _CLEAR_VOTES, number) for box, count in zip(boxes, votes, strict=True)]


def _face(box: Array, score: float, pose: int) -> Face:
    """The cascades find no landmarks, so these are where they usually lie."""
    return Face(box, box[:2] + _USUAL_LANDMARKS * box[2:], score, pose)
