"""Finding faces with OpenCV's Haar cascades. They read brightness alone, so no skin colour is favoured by rule."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from hemicycle.core.rows import Array

FRONTAL = "frontalface_alt2"
PROFILE = "profileface"


def detect(
    grey: Array,
    cascade: str = FRONTAL,
    smallest: int = 20,
    largest: int = 0,
    step: float = 1.2,
    neighbours: int = 2,
) -> tuple[Array, Array]:
    """Boxes (n, 4) as left, top, width and height in pixels, and the windows that voted for each; most votes first.

    `cascade` names any that OpenCV ships, such as "eye". A `largest` of 0 sets no limit.
    """
    found, counts = _cascade(cascade).detectMultiScale2(
        grey, step, neighbours, minSize=(smallest, smallest), maxSize=(largest, largest)
    )
    boxes, votes = np.reshape(found, (-1, 4)).astype(float), np.reshape(counts, -1).astype(int)
    order = np.lexsort((*boxes.T, -votes))
    return boxes[order], votes[order]


@cache
def _cascade(name: str) -> cv2.CascadeClassifier:
    return cv2.CascadeClassifier(str(Path(cv2.data.haarcascades) / f"haarcascade_{name}.xml"))  # type: ignore[attr-defined]
