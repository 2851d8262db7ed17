"""Following lines of text from one look to the next, so that each is read once however long or often it is shown."""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from hemicycle.core.rows import Array
from hemicycle.media.frame import Frame
from hemicycle.video.captions.lines import HEIGHT, TextBox, find_lines, slopes
from hemicycle.video.captions.recognition import Recognition, in_reading_order

_READING_HEIGHT = 720  # the most lines of detail that the recogniser is given
_REMEMBERED = 300  # lines, with those that proved not to be text
_LEAST_SIMILARITY = 0.7  # cosine between the slopes of two showings, in the worst stretch one letter wide
_FAINT = 0.3  # of a line's mean energy: a stretch with less is a space
_RUNNING = 0.3  # the share of a still line that may change between two frames, as a clock does
_TICKER_LOOKS = 3  # in a row with moving text at one height, after which it is expected to go on moving
_TICKER_WIDTH = HEIGHT / 2  # pixels of such text, at least
_CLOCK = re.compile(r"\d+(?:\s?[:.]\s?\d\d+)+(?:[.,]\d+)?")


@dataclass(eq=False)
class TextLine:
    box: TextBox
    slope: Array  # of its pixels when it was read
    compared: Array  # by column: false where a clock runs, and beside the text
    text: str  # empty for a pattern that is not text, and for a bare clock

    def is_in(self, slope: Array) -> bool:
        return _are_alike(self.slope[:, self.compared], self.box.of(slope)[:, self.compared])

    def explains(self, box: TextBox) -> bool:
        width, height = self.box.shared(box)
        return width >= box.width - 1.5 * box.height and height >= 0.6 * box.height


class LineFollower:
    def __init__(self, read: Callable[[Array], Recognition]) -> None:
        self._read = read
        self._known: deque[TextLine] = deque(maxlen=_REMEMBERED)
        self._shown: list[TextLine] = []
        self._moving: deque[list[TextBox]] = deque(maxlen=_TICKER_LOOKS)  # at each of the last looks
        self._last_slope: Array | None = None

    def shown(self, frame: Frame, later: Callable[[], Frame | None]) -> list[TextLine]:
        """The lines of text that stand still in the frame. A line that was seen before is the same object.

        `later` gives the picture a moment after. That costs more than the look, and only new lines need it.
        """
        grey = frame.grey(HEIGHT)
        slope, later_slope = slopes(grey), cache(lambda: slopes((later() or frame).grey(HEIGHT)))
        shown, moving = [line for line in self._shown if line.is_in(slope)], []
        for box in find_lines(grey, slope):
            if any(line.explains(box) for line in shown):
                continue
            other = self._last_slope if self._last_slope is not None and self._is_in_a_ticker(box) else later_slope()
            if not _are_alike(box.of(slope), box.of(other), _RUNNING):
                moving.append(box)
                continue
            line = next((known for known in self._known if known.explains(box) and known.is_in(slope)), None)
            if line:
                self._known.remove(line)
            else:
                height = min(max(frame.height, HEIGHT), _READING_HEIGHT)
                line = _line(box, slope, self._read(box.with_accents().of(frame.grey(height), height / HEIGHT)))
            self._known.appendleft(line)
            shown = [other for other in shown if not (line.text and line.explains(other.box))] + [line]
        self._shown, self._last_slope = shown, slope
        self._moving.append(moving)
        return [line for line in shown if line.text]

    def _is_in_a_ticker(self, box: TextBox) -> bool:
        """A line there counts only once it has stood still from one look to the next."""
        widths = [sum(other.width for other in boxes if box.in_line_with(other)) for boxes in self._moving]
        return sum(width > _TICKER_WIDTH for width in widths) == _TICKER_LOOKS


def _line(box: TextBox, slope: Array, found: Recognition) -> TextLine:
    compared = np.full(box.width, not found.text)
    if found.text:
        columns = (found.places * box.width).astype(int)
        half = box.height // 2

        def around(first: int, last: int) -> slice:
            return slice(max(columns[first] - half, 0), columns[last] + half)

        compared[around(0, -1)] = True
        for clock in _CLOCK.finditer(found.text):
            compared[around(clock.start(), clock.end() - 1)] = False
    text = " ".join(_CLOCK.sub(" ", found.text).split())
    has_words = sum(map(str.isalpha, text)) > 1
    return TextLine(box, box.of(slope).copy(), compared, in_reading_order(text) if has_words else "")


def _are_alike(first: Array, second: Array, quantile: float = 0.0) -> bool:
    """Whether two lines have the same strokes in every stretch, or in all but the worst `quantile` of them."""
    if first.shape[1] < (width := max(len(first) // 2, 1)):
        return True
    first, second = first.astype(np.float32), second.astype(np.float32)
    shared, energy = (
        np.convolve(product.sum(0), np.ones(width), "valid") for product in (2 * first * second, first**2 + second**2)
    )
    inked = energy > _FAINT * energy.mean()
    similarity = np.sort(shared[inked] / energy[inked])
    return bool(len(similarity) and similarity[int(quantile * len(similarity))] >= _LEAST_SIMILARITY)
