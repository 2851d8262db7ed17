"""Which face is shown and when, and whether its lips move (section 4)."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from hemicycle.core.flsd import Projection, Scatter, solve
from hemicycle.core.rows import Array, Rows
from hemicycle.core.settings import FlsdSettings
from hemicycle.papers.flsd.clustering import best_count, even_sample, gustafson_kessel, nearest, spread_ratio
from hemicycle.papers.flsd.decisions import Decisions
from hemicycle.papers.vision.colour import is_skin, lip_axes, lip_movement
from hemicycle.papers.vision.gabor import FACE_PIXELS, gabor_magnitudes, random_projection
from hemicycle.papers.vision.seen_faces import SeenFaces, closest
from hemicycle.papers.vision.watching import View

_DOMINANCE = 1.25  # how much wider than the next the largest face must be
_SHRINKAGE = 0.5  # a session has few faces for 500 dimensions, so the bare scatter would tell every shot apart


@dataclass(frozen=True, eq=False)
class DominantFaces(SeenFaces):
    stored_as = "dominant_faces"

    gabor: Array  # (n, 500)
    pixels: Array  # (n, 500)
    lips: Array  # (n, 2): the semi-axes of their ellipse

    def vectors(self, settings: FlsdSettings) -> Array:
        return (self.gabor if settings.face_features == "gabor" else self.pixels).astype(np.float32)


@dataclass(frozen=True, eq=False)
class FaceClusters:
    probability: Array  # P_v, (shots, clusters); all zero for a shot without a face
    spread_ratio: float

    @property
    def label(self) -> Array:
        return self.probability.argmax(1)

    @property
    def count(self) -> int:
        return self.probability.shape[1]


def dominant_face(view: View) -> tuple[object, ...] | None:
    """A row of DominantFaces, if one face with the hue of skin stands out."""
    faces = [(box, crop) for box in view.boxes if is_skin(crop := view.crop(box, FACE_PIXELS))]
    if not faces or (len(faces) > 1 and faces[0][0][2] < _DOMINANCE * faces[1][0][2]):
        return None
    box, face = faces[0]
    grey = cv2.cvtColor(face, cv2.COLOR_BGR2GRAY)
    gabor, pixels = (random_projection(values).astype(np.float16) for values in (gabor_magnitudes(grey), grey))
    return view.start, view.end, box, view.portrait(box), gabor, pixels, lip_axes(face)


def reduction(scatter: Scatter, settings: FlsdSettings) -> Projection:
    if settings.face_reduction == "flsd":
        return solve(scatter, settings.face_dimensions, _SHRINKAGE)
    if settings.face_reduction == "none":
        return Projection(scatter.mean, np.eye(len(scatter.mean)), np.diag(scatter.between))
    variances, directions = np.linalg.eigh(scatter.within + scatter.between)
    leading = np.argsort(-variances)[: settings.face_dimensions]
    return Projection(scatter.mean, directions[:, leading], variances[leading])


def cluster_faces(points: Array, shot: Array, shots: int, counts: range) -> FaceClusters:
    """`shot` says in which of the `shots` each point was seen."""
    sample = points[even_sample(len(points), counts)]
    labels_for = cache(lambda count: gustafson_kessel(sample, count).argmax(1))
    count = best_count(sample, counts, labels_for)
    votes = np.zeros((shots, count), np.float32)
    np.add.at(votes, (shot, labels_for(count)[nearest(sample, points, 1)[:, 0]]), 1)
    return FaceClusters(votes / votes.sum(1, keepdims=True).clip(1), spread_ratio(sample, labels_for(count)))


def moving_lips(faces: DominantFaces, shot: Array, threshold: float) -> Array:
    """For each face, whether M averaged over its second of its shot is above the threshold."""
    movement = np.r_[np.nan, lip_movement(faces.lips)]
    successive = np.r_[False, (np.diff(shot) == 0) & np.isclose(faces.start[1:], faces.end[:-1], rtol=0)]
    measured = successive & np.isfinite(movement)
    second = np.cumsum(np.r_[False, (np.diff(shot) != 0) | (np.diff(faces.start // 1) != 0)])
    sums, counts = np.bincount(second, np.where(measured, movement, 0)), np.bincount(second, measured)
    return (sums > threshold * counts)[second]


def decide(steps: Rows, talking: Rows, shot: Array, clusters: FaceClusters) -> Decisions:
    """Each step takes the label of the nearest talking face in time. `shot` is that of each talking face."""
    taken = shot[closest(talking, steps)]
    return Decisions(steps.start, steps.end, clusters.probability[taken], clusters.label[taken])
