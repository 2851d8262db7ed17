"""A face in one picture, and the interface through which the tracker finds and describes faces."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hemicycle.core.rows import Array
from hemicycle.media.frame import Frame


class Face(NamedTuple):
    """Positions are in pixels."""

    box: Array  # left, top, width and height
    landmarks: Array  # (5, 2): the eyes, the nose's tip and the mouth's corners, each pair from the viewer's left
    score: float  # the detector's support, on a scale where a clear face has about 1
    pose: int = 0  # which of the detector's passes found it; 0 is the upright, frontal one

    def moved(self, offset: Array) -> "Face":
        return self._replace(box=np.add(self.box, (*offset, 0, 0)), landmarks=self.landmarks + offset)


class Still:
    """A frame at the size in which faces are located."""

    def __init__(self, frame: Frame, grey: Array) -> None:
        self.frame = frame
        self.grey = grey

    @cached_property
    def colour(self) -> Array:
        """BGR, of the same size as `grey`."""
        return self.frame.colour(len(self.grey))


class FaceAnalyser(ABC):
    """A face model that has been loaded."""

    @abstractmethod
    def search(self, still: Still, attempt: int) -> list[Face]:
        """Candidates in the whole picture, for `refind` to confirm. `attempt` counts the searches of this shot."""

    @abstractmethod
    def refind(self, still: Still, expected: Face) -> Face | None:
        """The face of about this size at about this place, which costs far less than a search."""

    @abstractmethod
    def embed(self, still: Still, face: Face) -> Array:
        """The face's embedding, (d,)."""
