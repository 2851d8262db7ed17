"""Reading one line of text with a PP-OCR recogniser, as RapidOCR distributes them."""

import math
import unicodedata
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from hemicycle.core.rows import Array
from hemicycle.errors import UsageError
from hemicycle.models.files import ModelFile
from hemicycle.models.inference import infer_any_width, metadata

_HEIGHT = 48
_WIDTH_STEP = 64  # each new width costs about two readings
_NARROWED = 0.7  # time goes with width, and most lines are read as well at this share of theirs
_SURE = 0.7  # a narrowed line is read again at its full width if any letter is less probable


class Recognition(NamedTuple):
    text: str
    places: Array  # of each character, from 0 at the left of the line to 1 at its right
    probabilities: Array  # of each character

    @property
    def confidence(self) -> float:
        return float(self.probabilities.mean()) if self.text else 0.0


def recognise(model: ModelFile, line: Array, least_confidence: float) -> Recognition:
    """The text in a grey picture of one line, from left to right; empty if it is read with less confidence."""
    found = _decoded(model, line, _NARROWED)
    letters = [character.isalpha() for character in found.text]
    if sum(letters) > 3 and found.confidence > least_confidence / 2 and found.probabilities[letters].min() < _SURE:
        found = max(found, _decoded(model, line, 1), key=lambda one: one.confidence)
    return found if found.confidence >= least_confidence else Recognition("", np.empty(0), np.empty(0))


def in_reading_order(text: str) -> str:
    """Arabic and Hebrew are recognised from the left, and so backwards."""
    directions = [unicodedata.bidirectional(character) for character in text]
    if directions.count("R") + directions.count("AL") <= directions.count("L"):
        return text
    words = reversed(text.split())
    return " ".join(word[::-1] if {"R", "AL"} & set(map(unicodedata.bidirectional, word)) else word for word in words)


@cache
def alphabet(model: ModelFile) -> list[str]:
    """The model's classes: CTC's blank, its characters, and a space."""
    if not (characters := metadata(model, "character")):
        raise UsageError(f"{model.location} is not a PP-OCR recogniser in ONNX that carries its list of characters")
    return ["", *characters.removesuffix("\n").split("\n"), " "]


def _decoded(model: ModelFile, line: Array, share: float) -> Recognition:
    """Greedy CTC decoding: the likeliest class at each step, less repeats and blanks."""
    width = math.ceil(share * _HEIGHT * line.shape[1] / line.shape[0] / _WIDTH_STEP) * _WIDTH_STEP
    image = cv2.resize(line, (width, _HEIGHT), interpolation=cv2.INTER_CUBIC) / np.float32(127.5) - 1
    classes, steps = alphabet(model), infer_any_width(model, np.stack([image] * 3))
    if steps.shape[1:] != (len(classes),):
        raise UsageError(f"{model.location} lists {len(classes) - 2:,} characters, which do not fit its output")
    best = steps.argmax(1)
    kept = np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]]))
    characters = [classes[index] for index in best[kept]]
    kept = np.repeat(kept, list(map(len, characters)))
    return Recognition("".join(characters), (kept + 0.5) / len(best), steps[kept, best[kept]])
