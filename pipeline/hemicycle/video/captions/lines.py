"""Finding lines of text by their strokes, at about a hundredth of the cost of a neural detector.

It errs towards too many lines, since the recogniser rejects those that are not text.
"""

from typing import NamedTuple

import cv2
import numpy as np

from hemicycle.core.rows import Array

HEIGHT = 360  # of the picture in which lines are sought; all lengths here are its pixels

_CONTRASTS = (45, 80, 130)  # grey levels. A line that merges with its background at one may stand free at the next
_LOWEST, _TALLEST = 4, 36
_WORD_GAP = 13
_SHORTEST = 25
_LONGEST_END = 4  # in heights of the line: what may be added to each side of its dense part
_ACCENT = 0.15  # in heights of the line
_LEAST_FILL = 0.65  # of a line's rectangle
_LEAST_STROKES = 5  # that a row of pixels crosses, on average: a word of four letters
_LEAST_LEVEL_EDGES = 0.3  # against upright ones. Curtains, rails and striped ties have none


class TextBox(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def of(self, picture: Array, scale: float = 1) -> Array:
        left, top, right, bottom = (round(edge * scale) for edge in self)
        return picture[top:bottom, left:right]

    def with_accents(self) -> "TextBox":
        """Marks above capitals and below the line have too few strokes to be found with it."""
        margin = round(_ACCENT * self.height)
        return self._replace(top=max(self.top - margin, 0), bottom=self.bottom + margin)

    def shared(self, other: "TextBox") -> tuple[int, int]:
        """The width and height of the intersection; negative for a gap."""
        width = min(self.right, other.right) - max(self.left, other.left)
        return width, min(self.bottom, other.bottom) - max(self.top, other.top)

    def in_line_with(self, other: "TextBox") -> bool:
        return self.shared(other)[1] >= 0.6 * max(self.height, other.height)


def slopes(grey: Array) -> Array:
    """The signed difference between each pixel's right and left neighbours, as int16."""
    return cv2.Sobel(grey, cv2.CV_16S, 1, 0, ksize=1)


def find_lines(grey: Array, slope: Array) -> list[TextBox]:
    """The level lines of text in a picture `HEIGHT` high, each with its accents and descenders."""
    strength = cv2.convertScaleAbs(slope)
    found: list[TextBox] = []
    for contrast in _CONTRASTS:
        edges: Array = cv2.threshold(strength, contrast, 1, cv2.THRESH_BINARY)[1]
        edges -= cv2.morphologyEx(edges, cv2.MORPH_OPEN, np.ones((_TALLEST + 1, 1), np.uint8))
        bands = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((1, _WORD_GAP), np.uint8))
        bands = cv2.morphologyEx(bands, cv2.MORPH_OPEN, np.ones((_LOWEST, _SHORTEST), np.uint8))
        tangled = False
        for outline in cv2.findContours(bands, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            left, top, width, height = cv2.boundingRect(outline)
            core = TextBox(left, top, left + width, top + height)
            if height > _TALLEST or core.of(bands).mean() < _LEAST_FILL:
                tangled = True
            elif _has_strokes(core.of(grey), core.of(slope), contrast):
                found.append(box := _whole(core, edges))
                box.of(strength)[:] = 0
        if not tangled:
            break
    return _joined(found)


def _has_strokes(grey: Array, slope: Array, contrast: int) -> bool:
    rising = slope > contrast
    strokes = np.count_nonzero(rising[:, 1:] & ~rising[:, :-1]) / len(slope)
    level = np.abs(cv2.Sobel(grey, cv2.CV_16S, 0, 1, ksize=1)).sum()
    return bool(strokes >= _LEAST_STROKES and level >= _LEAST_LEVEL_EDGES * np.abs(slope).sum())


def _whole(core: TextBox, edges: Array) -> TextBox:
    """From the band of the small letters, out to the short words at its ends and the tall letters' tips."""
    left, top, right, bottom = core
    inked = np.flatnonzero(edges[top:bottom].sum(0) >= 0.3 * core.height)
    for run in np.split(inked, np.flatnonzero(np.diff(inked) > max(1.5 * core.height, _WORD_GAP)) + 1):
        if len(run) and run[0] < core.right and run[-1] >= core.left:
            left = min(left, max(int(run[0]), core.left - _LONGEST_END * core.height))
            right = max(right, min(int(run[-1]) + 1, core.right + _LONGEST_END * core.height))
    rows = edges[:, core.left : core.right].sum(1) > max(0.02 * core.width, 4)  # more than a banner's two ends
    reach = core.height // 2
    while top > max(core.top - reach, 0) and rows[top - 1]:
        top -= 1
    while bottom < min(core.bottom + reach, len(rows)) and rows[bottom]:
        bottom += 1
    return TextBox(max(left - 2, 0), max(top - 2, 0), min(right + 2, edges.shape[1]), min(bottom + 2, len(rows)))


def _joined(boxes: list[TextBox]) -> list[TextBox]:
    """Words that a wide space parted, as one line."""
    lines: list[TextBox] = []
    for box in sorted(boxes):
        for place, line in enumerate(lines):
            if line.in_line_with(box) and line.shared(box)[0] > -line.height:
                lines[place] = TextBox(
                    line.left, min(line.top, box.top), max(line.right, box.right), max(line.bottom, box.bottom)
                )
                break
        else:
            lines.append(box)
    return lines
