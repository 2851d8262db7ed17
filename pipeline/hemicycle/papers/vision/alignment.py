"""Eyes, the frontal keyframe condition, and the aligned patterns (Marín-Reyes et al., section 3).

Points are complex numbers, x + iy in pixels, so that turning and scaling are one multiplication.
"""

from typing import NamedTuple

import numpy as np

from hemicycle.core.rows import Array
from hemicycle.video.boxes import sampled
from hemicycle.video.detect import detect

PATTERN_PIXELS = 60  # both grids divide it
FACE_PIXELS = 96  # the size at which landmarks are sought

# Each pattern's width in eye distances, and how far down it the eyes lie.
_PATTERNS = {"face": (2.3, 0.3), "head-shoulder": (6.0, 0.4)}

# Where each landmark may be within the face's box: cascade, (top, bottom, left, right), smallest box.
_LANDMARKS = (
    ("righteye_2splits", (16, 58, 6, 54), 20),
    ("lefteye_2splits", (16, 58, 42, 90), 20),
    ("smile", (58, 96, 16, 80), 18),
)
_EYE_DROP = 0.1  # the eye cascades frame the brow too, so the pupil lies this far below a box's middle

_MOST_ASYMMETRY = 0.15  # of the two eye-to-mouth distances, in eye distances
_MOUTH_DEPTHS = (0.8, 1.6)  # from the line of the eyes, in eye distances
_MOST_ROLL = np.radians(30)


class Landmarks(NamedTuple):
    left_eye: complex  # as seen in the picture
    right_eye: complex
    mouth: complex

    @property
    def asymmetry(self) -> float:
        return abs(abs(self.mouth - self.left_eye) - abs(self.mouth - self.right_eye)) / abs(self.eye_line)

    @property
    def eye_line(self) -> complex:
        return self.right_eye - self.left_eye

    @property
    def is_frontal(self) -> bool:
        if not self.eye_line or abs(np.angle(self.eye_line)) > _MOST_ROLL:
            return False
        depth = ((self.mouth - self.left_eye) / self.eye_line).imag
        return self.asymmetry <= _MOST_ASYMMETRY and _MOUTH_DEPTHS[0] <= depth <= _MOUTH_DEPTHS[1]


def find_landmarks(face: Array, box: Array) -> Landmarks | None:
    """`face` is the grey crop of `box`, FACE_PIXELS a side. The answer is in the pixels that `box` is in."""
    points = []
    for cascade, (top, bottom, left, right), smallest in _LANDMARKS:
        found = detect(face[top:bottom, left:right], cascade, smallest, step=1.1, neighbours=1)[0]
        if not len(found):
            return None
        x, y, width, height = found[0]
        drop = _EYE_DROP * height if "eye" in cascade else 0
        points.append(complex(left + x + width / 2, top + y + height / 2 + drop))
    return Landmarks(*(complex(*box[:2]) + point * box[2] / FACE_PIXELS for point in points))


def cut_pattern(grey: Array, landmarks: Landmarks, pattern: str) -> Array:
    """A square of the picture, turned until the eyes are level and scaled by their distance."""
    width, eye_height = _PATTERNS[pattern]
    oversampling = max(round(abs(landmarks.eye_line) * width / PATTERN_PIXELS), 1)  # warping alone would alias
    side = PATTERN_PIXELS * oversampling
    step = landmarks.eye_line * width / side
    corner = (landmarks.left_eye + landmarks.right_eye) / 2 - step * side * complex(0.5, eye_height)
    to_picture = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    return sampled(grey, to_picture, (PATTERN_PIXELS, PATTERN_PIXELS), oversampling)
