"""Frontal faces, aligned by their eyes, and the model that each shot's key-faces make."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np

from hemicycle.core.rows import Array, Rows
from hemicycle.core.settings import ReidSettings
from hemicycle.papers.vision.alignment import FACE_PIXELS, cut_pattern, find_landmarks
from hemicycle.papers.vision.seen_faces import SeenFaces, by_shot
from hemicycle.papers.vision.textures import describe
from hemicycle.papers.vision.watching import View, shot_of
from hemicycle.video.boxes import in_pixels, overlap

_MODEL_FACES = 5  # the most key-faces that one shot's model is averaged from
_SAME_PLACE = 0.5  # overlap of two boxes
_PLACES_TRIED = 20  # not all, since a fixed camera makes one shot of a whole session

Keyface = tuple[float, float, Array, bytes, float, Array, Array]
"""A row of Keyfaces."""


@dataclass(frozen=True, eq=False)
class Keyfaces(SeenFaces):
    stored_as = "keyfaces"

    asymmetry: Array  # zero for a perfectly frontal pose
    face: Array  # (n, 60, 60) grey
    head_shoulder: Array  # likewise


def keyface(view: View) -> Keyface | None:
    """The frame's largest face, if its pose is frontal."""
    box = view.boxes[0]
    close_up = cv2.cvtColor(view.crop(box, FACE_PIXELS), cv2.COLOR_BGR2GRAY)
    landmarks = find_landmarks(close_up, in_pixels(box, view.colour))
    if landmarks is None or not landmarks.is_frontal:
        return None
    grey = cv2.cvtColor(view.colour, cv2.COLOR_BGR2GRAY)
    face, head_shoulder = (cut_pattern(grey, landmarks, pattern) for pattern in ("face", "head-shoulder"))
    return view.start, view.end, box, view.portrait(box), landmarks.asymmetry, face, head_shoulder


def best_of_each_second(found: Sequence[Keyface]) -> Keyfaces:
    seconds = groupby(found, lambda row: row[0] // 1)
    return Keyfaces.of([min(rows, key=lambda row: row[4]) for _, rows in seconds])


def shot_subjects(keyfaces: Keyfaces, shots: Rows) -> list[Keyfaces]:
    """For each shot with key-faces, those in the place where most are: one person, though two may be shown."""

    def subject(faces: Keyfaces) -> Keyfaces:
        places = _spread(faces, _PLACES_TRIED)
        together = overlap(places.box, faces.box) > _SAME_PLACE
        return faces[together[together.sum(1).argmax()]]

    return [subject(keyfaces[rows]) for rows in by_shot(shot_of(keyfaces, shots))]


def models_of(subjects: Sequence[Keyfaces], settings: ReidSettings) -> Array:
    """Each subject's mean histograms: (subjects, cells * bins)."""
    chosen = (_spread(faces, _MODEL_FACES) for faces in subjects)
    patterns = (faces.face if settings.pattern == "face" else faces.head_shoulder for faces in chosen)
    return np.array([describe(images, settings.descriptor, settings.grid).mean(0) for images in patterns])


def _spread(faces: Keyfaces, most: int) -> Keyfaces:
    return faces[:: -(-len(faces) // most)]
