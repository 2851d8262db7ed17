"""One pass over a chunk at a steady frame rate: histogram changes for the shots, and Viola-Jones faces."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import cv2
import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

from hemicycle.core.rows import Array, Rows
from hemicycle.media.frame import Frame
from hemicycle.media.recording import Chunk
from hemicycle.media.video import frames
from hemicycle.video.boxes import in_pixels, in_shares, jpeg
from hemicycle.video.detect import detect

Found = TypeVar("Found")

_SEARCH_HEIGHT = 180
_SMALLEST_FACE = 26  # a seventh of the picture's height; anything smaller has no usable eyes or lips
_VOTES = 3
_DETAIL_HEIGHT = 540  # enough for faces of 100 pixels
_HISTOGRAM_BINS = 64

_LEAST_CUT = 0.08  # share of the pixels that change their bin
_CUT_CONTRAST = 3  # a cut is this many times the usual change around it, which a pan is not
_CONTRAST_FRAMES = 9
_HOLE_SECONDS = 1  # a damaged or forgotten stretch may hide a cut

_PORTRAIT_PIXELS, _PORTRAIT_ZOOM = 112, 1.6


@dataclass(frozen=True, eq=False)
class Changes(Rows):
    """One row for each frame looked at, lasting until the next is due."""

    stored_as = "changes"

    change: Array  # normalised absolute difference from the previous frame's grey histogram, 0 to 1


@dataclass(frozen=True)
class View:
    """A frame in which there are faces."""

    start: float
    end: float
    frame: Frame
    boxes: Array  # (n, 4) as shares of the picture, largest first

    @cached_property
    def colour(self) -> Array:
        return self.frame.colour(min(self.frame.height, _DETAIL_HEIGHT))

    def crop(self, box: Array, pixels: int, zoom: float = 1.0) -> Array:
        """A square around the box."""
        left, top, width, height = in_pixels(box, self.colour)
        side = round(width * zoom)
        square = cv2.getRectSubPix(self.colour, (side, side), (left + width / 2, top + height / 2))
        return cv2.resize(square, (pixels, pixels), interpolation=cv2.INTER_AREA if side > pixels else cv2.INTER_LINEAR)

    def portrait(self, box: Array) -> bytes:
        return jpeg(self.crop(box, _PORTRAIT_PIXELS, _PORTRAIT_ZOOM))


def watch(chunk: Chunk, rate: int, describe: Callable[[View], Found | None]) -> tuple[Changes, list[Found]]:
    """Every frame's change, and what `describe` makes of the frames with faces."""
    rows, found, previous = [], [], None
    for frame in frames(chunk.recording, max(chunk.start - 1 / rate, 0), chunk.end, rate):
        grey = frame.grey(_SEARCH_HEIGHT)
        histogram = cv2.calcHist([grey], [0], None, [_HISTOGRAM_BINS], [0, 256]) / grey.size
        change = 0.0 if previous is None else np.abs(histogram - previous).sum() / 2
        previous = histogram
        slot = math.floor(round(frame.time * rate, 2))
        start, end = slot / rate, min((slot + 1) / rate, chunk.end)
        if not chunk.start <= start < end:
            continue
        rows.append((start, end, change))
        boxes = in_shares(detect(grey, smallest=_SMALLEST_FACE, neighbours=_VOTES)[0], grey)
        view = View(start, end, frame, boxes[np.argsort(-boxes[:, 2], kind="stable")])
        if len(boxes) and (described := describe(view)) is not None:
            found.append(described)
    return Changes(*np.reshape(rows, (-1, 3)).T), found


def find_shots(changes: Changes) -> Rows:
    """Shots open at the local maxima of the change that stand out."""
    if not len(changes):
        return Rows(changes.start, changes.end)
    least = np.maximum(_LEAST_CUT, _CUT_CONTRAST * median_filter(changes.change, _CONTRAST_FRAMES, mode="mirror"))
    opens = (changes.change == maximum_filter1d(changes.change, 3)) & (changes.change > least)
    opens |= np.r_[True, changes.start[1:] - changes.end[:-1] > _HOLE_SECONDS]
    return Rows(changes.start[opens], changes.end[np.roll(opens, -1)])


def shot_of(rows: Rows, shots: Rows) -> Array:
    """The position of the shot in which each row starts."""
    return np.searchsorted(shots.start, rows.start, "right") - 1
