"""What the order and timing of segments say about their speakers."""

import numpy as np

from hemicycle.audio.segmentation import LOCAL_SPEAKERS
from hemicycle.audio.segments import Segments
from hemicycle.core.rows import Array
from hemicycle.core.viterbi import viterbi

_ASIDE_SECONDS = 0.5  # a segment that is mostly overlapped, and heard alone for less than this, is an aside
_BRIEF_SECONDS = 0.6  # a shorter aside in the voice that is talking is mostly a cough, an echo or a word's tail
_TOUCHING_SECONDS = 0.05
# The log odds against a change of speaker that the segmentation model missed, after pauses of these lengths.
_PAUSES, _COSTS = (0.0, 0.2, 0.5), (2.5, 1.2, 0.6)
_STRAY_SHARE = 0.1  # of a neighbouring voice that noise alone puts into a segment


class Sequence:
    """Segments either hold the floor, one after another, or are asides spoken over those: heckles and the like."""

    def __init__(self, segments: Segments) -> None:
        self._segments = segments
        aside = segments.heard < np.minimum(segments.seconds / 2, _ASIDE_SECONDS)
        aside[segments.heard.argmax()] = False
        self.asides, self.floor = np.flatnonzero(aside), np.flatnonzero(~aside)
        local = segments.local[self.floor]
        self.may_join = (np.diff(local) == 0) | (np.diff(local // LOCAL_SPEAKERS) != 0)
        gaps = segments.start[self.floor[1:]] - segments.end[self.floor[:-1]]
        self._in_breath = self.may_join & (np.abs(gaps) < _TOUCHING_SECONDS)
        self._costs = np.r_[0, np.interp(np.abs(gaps), _PAUSES, _COSTS) * self.may_join]

    def path(self, scores: Array) -> Array:
        """The speaker of each segment of the floor, from the (segments, speakers) scores of all."""
        return viterbi(scores[self.floor], self._costs)

    def with_asides(self, path: Array, scores: Array) -> Array:
        """Labels for all segments. An aside goes to the likeliest speaker on the path who is not talking already."""
        start, end = self._segments.start, self._segments.end
        labels, speakers = np.full(len(start), -1), np.unique(path)
        labels[self.floor] = path
        firsts, lasts = np.searchsorted(np.maximum.accumulate(end), start, "right"), np.searchsorted(start, end)
        for aside in self.asides:
            near = slice(firsts[aside], lasts[aside])
            talking = np.intersect1d(speakers, labels[near][end[near] > start[aside]])
            choices = np.setdiff1d(speakers, talking)
            brief = end[aside] - start[aside] < _BRIEF_SECONDS
            if not len(choices) or (brief and (scores[aside, talking] > 0).any()):
                choices = talking
            labels[aside] = choices[scores[aside, choices].argmax()]
        return labels

    def interjections(self) -> Array:
        """The asides that are long enough to be words."""
        return self.asides[self._segments.seconds[self.asides] >= _BRIEF_SECONDS]

    def bounds(self, labels: Array, directions: Array, speakers: Array) -> tuple[Array, Array]:
        """The segments' starts and ends, with each change that comes without a pause moved to where it really is.

        A segment that holds two voices points between them, nearer to the one that it holds more of.
        """
        start, end, seconds = self._segments.start.copy(), self._segments.end.copy(), self._segments.seconds
        for step in np.flatnonzero(self._in_breath & (np.diff(labels[self.floor]) != 0)):
            pair = self.floor[step : step + 2]
            mix = np.linalg.lstsq(speakers[labels[pair]].T, directions[pair].T)[0].clip(1e-3)
            foreign = (1 - mix.diagonal() / mix.sum(0) - _STRAY_SHARE).clip(0, 0.45) * seconds[pair]
            end[pair[0]] = start[pair[1]] = end[pair[0]] + foreign[1] - foreign[0]
        return start, end
