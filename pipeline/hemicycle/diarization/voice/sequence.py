"""What the order and timing of segments say about their speakers."""

import numpy as np

from hemicycle.audio.segmentation import LOCAL_SPEAKERS
from hemicycle.audio.segments import Segments
from hemicycle.audio.voice_models import MODEL_SECONDS
from hemicycle.core.labelling import BRIDGE_SECONDS
from hemicycle.core.rows import Array
from hemicycle.core.viterbi import viterbi
from hemicycle.models.calibration import Evidence

_CLEAR_SECONDS = 0.5  # a segment that is heard alone for this long, or for half of its time, holds the floor
_PAUSE_SECONDS = 0.2  # a pause of this length halves the log odds against a change of speaker
_TOUCHING_SECONDS = 0.05
_TRAINING_ROUNDS = 2


class FloorSequence:
    """Segments either hold the floor, one after another, or are overlapped ones spoken over those, such as heckles.

    `floor` and `overlapped` are positions in the segments. `may_join[i]` is false if the segmentation model heard a
    change of speaker between segments i and i + 1 of the floor, and `gaps[i]` is the time between them.
    """

    def __init__(self, segments: Segments, model: Evidence) -> None:
        self._segments, self._model = segments, model
        self._firsts = np.searchsorted(np.maximum.accumulate(segments.end), segments.start, "right")
        self._lasts = np.searchsorted(segments.start, segments.end)
        holds = segments.heard >= np.minimum(segments.seconds / 2, _CLEAR_SECONDS)
        rest = np.flatnonzero(~holds)
        for one in rest[np.argsort(-segments.seconds[rest], kind="stable")]:  # of two at once, the longer holds it
            holds[one] = not holds[self._during(one)].any()
        self.overlapped, self.floor = np.flatnonzero(~holds), np.flatnonzero(holds)
        local = segments.local[self.floor]
        self.may_join = (np.diff(local) == 0) | (np.diff(local // LOCAL_SPEAKERS) != 0)
        self.gaps = np.abs(segments.start[self.floor[1:]] - segments.end[self.floor[:-1]])
        self._in_breath = self.may_join & (self.gaps < _TOUCHING_SECONDS)
        self._unbroken = np.r_[0, self.may_join / (1 + self.gaps / _PAUSE_SECONDS)]  # from the one before, 0 to 1

    def path(self, scores: Array) -> Array:
        """The speaker of each segment of the floor, from the (segments, speakers) scores of all.

        How often the floor changes hands, and to whom, is learnt from the session by Viterbi training.
        """
        scores = scores[self.floor]
        path = scores.argmax(1)
        for _ in range(_TRAINING_ROUNDS):
            path = viterbi(scores, *self._costs(path, scores.shape[1]))
        return path

    def with_overlapped(self, path: Array, scores: Array, expected: Array) -> Array:
        """Labels for all segments, from the speakers on the path.

        The segmentation model also takes a voice's echo, or a voice that it is unsure of, for two. So an overlapped
        segment stays with whoever is talking unless evidence of more than `echo` speaks against that: the shortfall
        from the score `expected` of their voice alone or, in a very short segment, another speaker's score.
        """
        labels, speakers = np.full(len(scores), -1), np.unique(path)
        labels[self.floor] = path
        seconds = self._segments.seconds
        for one in self.overlapped.tolist():
            during = labels[self._during(one)]
            ruled_out = np.isin(speakers, during) & (scores[one, speakers] < expected[one] - self._model.echo)
            if seconds[one] < _CLEAR_SECONDS:  # too short to bring in another speaker without evidence for them
                ruled_out = ~np.isin(speakers, during) & (scores[one, speakers] < self._model.echo)
            choices = speakers if ruled_out.all() else speakers[~ruled_out]
            labels[one] = choices[scores[one, choices].argmax()]
        return labels

    def in_context(self, scores: Array, labels: Array) -> Array:
        """The scores, plus the log odds that each segment's neighbours on the floor give to their own speakers."""
        scores, floor = scores.copy(), self.floor
        change, _ = self._costs(labels[floor], scores.shape[1])
        scores[floor[1:], labels[floor[:-1]]] += change[1:]
        scores[floor[:-1], labels[floor[1:]]] += change[1:]
        return scores

    def at_stake(self) -> Array:
        """The seconds that each segment decides: its own, and the pauses beside it that a turn would bridge."""
        pauses, seconds = np.pad(self.gaps * (self.gaps < BRIDGE_SECONDS), 1), self._segments.seconds.copy()
        seconds[self.floor] += pauses[:-1] + pauses[1:]
        return seconds

    def bounds(self, labels: Array, directions: Array, speakers: Array) -> tuple[Array, Array]:
        """The segments' starts and ends, with each change that comes without a pause moved to where it really is.

        A segment that holds two voices points between them, nearer to the one that it holds more of. `directions` are
        the segments' and `speakers` the speakers' unit vectors.
        """
        start, end = self._segments.start.copy(), self._segments.end.copy()
        seconds = self._segments.seconds * self._segments.share
        for step in np.flatnonzero(self._in_breath & (np.diff(labels[self.floor]) != 0)):
            pair = self.floor[step : step + 2]
            mix = np.linalg.lstsq(speakers[labels[pair]].T, directions[pair].T)[0].clip(1e-3)
            foreign = (1 - mix.diagonal() / mix.sum(0)).clip(max=0.45) * seconds[pair]
            end[pair[0]] = start[pair[1]] = end[pair[0]] + foreign[1] - foreign[0]
        return start, end

    def _costs(self, path: Array, speakers: int) -> tuple[Array, Array]:
        """Log odds against a change before each segment, and against each speaker beside the most frequent one.

        A turn that is shorter than a whole segment counts in part, or scraps of noise would vouch for each other.
        """
        begins = np.flatnonzero(np.diff(path, prepend=-1))
        seconds = np.add.reduceat(self._segments.seconds[self.floor], begins)
        turns = np.bincount(path[begins], (seconds / MODEL_SECONDS).clip(max=1), speakers)
        change = self._model.change_weight * np.log(len(path) / turns.sum())
        return change * self._unbroken, np.log((turns.max() + 0.5) / (turns + 0.5))

    def _during(self, one: int) -> Array:
        """The segments, itself included, that share time with this one."""
        near = np.arange(self._firsts[one], self._lasts[one])
        return near[self._segments.end[near] > self._segments.start[one]]
