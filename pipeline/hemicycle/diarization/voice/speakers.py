"""The sound side of the default method: from segments to threads, speakers and turns. See docs/method-voice.md.

Labels are arrays with one speaker per segment, numbered from 0 without gaps.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hemicycle.audio.segments import Segments
from hemicycle.core.flsd import Projection, Scatter
from hemicycle.core.grouping import renumbered, sums, unit
from hemicycle.core.labelling import Labelling, Points, Turns, bridge
from hemicycle.core.rows import Array, Rows, touches
from hemicycle.diarization.voice import space
from hemicycle.diarization.voice.clustering import agglomerate, stretches
from hemicycle.diarization.voice.counts import divide_to, reduce_to
from hemicycle.diarization.voice.evidence import Groups, Scorer
from hemicycle.diarization.voice.sequence import Sequence
from hemicycle.diarization.voice.space import fit
from hemicycle.models.calibration import VoiceCalibration

__all__ = ["Voices", "fit", "scatter"]

_ABRUPT_SECONDS = 0.3
_PASSES = 2  # of merging and smoothing
_CERTAIN = 50.0  # log odds
_WORDS_SECONDS = 0.6  # a shorter overlapped segment is mostly a cough or a word's tail


def scatter(
    segments: Segments, calibration: VoiceCalibration, cuts: Array | None = None, threads: Array | None = None
) -> Scatter:
    """A session's partial scatter. `cuts` are the picture's; `threads` are labels that faces have helped to find."""
    kept, threads = space.measurable(segments), _first_pass(segments, calibration) if threads is None else threads
    if cuts is not None:  # where the speaker changes without a pause, a segment with a cut in it may hold both voices
        abrupt = np.pad((np.diff(threads) != 0) & (segments.start[1:] - segments.end[:-1] < _ABRUPT_SECONDS), 1)
        clear = kept & ~(touches(segments, Rows(cuts, cuts)) & (abrupt[:-1] | abrupt[1:]))
        kept = clear if clear.any() else kept
    return Scatter.of(segments.voice[kept], threads[kept])


def _first_pass(segments: Segments, calibration: VoiceCalibration) -> Array:
    """Neighbouring segments show how a voice varies at one microphone only, so the threads are whole clusters."""
    return Voices.of(segments, calibration, None).cluster()


@dataclass(frozen=True, eq=False)
class Voices:
    """A session's segments, in the space where they are compared. There is at least one."""

    segments: Segments
    calibration: VoiceCalibration
    placed: Groups
    scorer: Scorer

    @staticmethod
    def of(segments: Segments, calibration: VoiceCalibration, projection: Projection | None) -> "Voices":
        return Voices(segments, calibration, *space.place(segments, calibration, projection))

    def cluster(self, count: int | None = None) -> Array:
        """Labels from the sound alone, already smoothed; `count` fixes the number of speakers."""
        floor = self._sequence.floor
        labels = stretches(self.placed[floor], self._sequence.may_join, self.scorer)
        for _ in range(_PASSES):
            labels = agglomerate(self.placed[floor].merged(labels), self.scorer)[labels]
            labels = renumbered(self._sequence.path(self._floor_scores(labels)))
        return self._exactly(count, labels) if count else self.smooth(self._floor_scores(labels))

    def scores(self, labels: Array) -> Array:
        """(segments, speakers): log-likelihood ratios that each segment is each speaker's, against a stranger's."""
        return self._scores(np.arange(len(labels)), labels)

    def evidence(self, labels: Array) -> Array:
        """(speakers, speakers): the log odds, from the sound, that two speakers are one. Above 0 they would merge."""
        odds = self.scorer.of_pairs(self.placed.merged(labels))
        np.fill_diagonal(odds, _CERTAIN)
        return odds

    def smooth(self, scores: Array) -> Array:
        """The likeliest labels for (segments, speakers) scores. Speakers left without a segment are dropped."""
        return renumbered(self._sequence.with_overlapped(self._sequence.path(scores), scores))

    def labelling(self, labels: Array, count: int | None = None) -> Labelling:
        """Turns, voiceprints, points and metrics, with the labels as speaker numbers.

        Unless `count` fixes their number, hecklers whom nobody else resembles get further numbers, and no voiceprint.
        """
        scores, weight = self.scores(labels), space.clear_weights(self.segments)
        confidence = self._confidence(labels, scores)
        speakers = unit(sums(labels, self.placed.direction))
        means = sums(labels, self.segments.voice * weight[:, None]) / sums(labels, weight)[:, None]
        start, end = self._sequence.bounds(labels, self._directions, speakers)
        full = space.measurable(self.segments)
        return Labelling(
            bridge(Turns(start, end, labels if count else self._with_hecklers(labels, scores), confidence)),
            points=Points(start[full], end[full], _flattened(self._directions[full]), labels[full]),
            voiceprints=dict(enumerate(means)),
            metrics={
                "voice_confidence": float(np.average(confidence, weights=self.segments.seconds)),
                "voice_noise": self.scorer.noise,
                "voice_clear_seconds": float(self.segments.heard.sum()),
            },
        )

    def _confidence(self, labels: Array, scores: Array) -> Array:
        """The probability that each segment is its speaker's, and that this speaker is no part of a longer one."""
        model = self.calibration.evidence
        odds = model.temperature * self._sequence.in_context(scores, labels)
        own = odds[np.arange(len(labels)), labels] - np.logaddexp.reduce(odds, axis=1, initial=0)
        weight = sums(labels, self.placed.weight)
        longer = np.where(weight[:, None] < weight, model.temperature * self.evidence(labels), -np.inf)
        return (1 - model.doubt) * np.exp(own - np.logaddexp(0, longer.max(1))[labels], dtype=float)

    def _with_hecklers(self, labels: Array, scores: Array) -> Array:
        """The more speakers there are, the better the best of them matches a stranger by chance."""
        said = self._sequence.overlapped[self.segments.seconds[self._sequence.overlapped] >= _WORDS_SECONDS]
        unknown = said[
            scores[said, labels[said]] - np.log(scores.shape[1]) < -self.calibration.evidence.unknown_heckler
        ]
        labels = labels.copy()
        labels[unknown] = labels.max() + 1 + renumbered(self.segments.local[unknown])
        return labels

    @cached_property
    def _sequence(self) -> Sequence:
        return Sequence(self.segments, self.calibration.evidence)

    @cached_property
    def _directions(self) -> Array:
        return unit(self.placed.direction)

    def _floor_scores(self, labels: Array) -> Array:
        """Scores for the speakers of the segments that hold the floor, each of whom has to pay for existing."""
        floor = self._sequence.floor
        return self._scores(floor, labels) - self.calibration.evidence.new_voice_cost / np.bincount(labels)

    def _scores(self, members: Array, labels: Array) -> Array:
        own = self.placed[members]
        speakers = own.merged(labels)
        scores = self.scorer.of_members(self.placed, speakers)
        # A segment is compared with the rest of its speaker, or it and its replays would vouch for each other.
        scores[members, labels] = self.scorer.of_own(own, speakers[labels].without(own.with_copies(labels)))
        return scores

    def _exactly(self, count: int, labels: Array) -> Array:
        """Labels with `count` speakers, or with one for each segment of the floor if there are fewer of those."""
        floor = self._sequence.floor
        placed = self.placed[floor]
        labels = reduce_to(count, placed.merged(labels), self.scorer)[labels]
        labels = divide_to(count, labels, placed, self._scores(floor, labels)[floor, labels], self.scorer)
        scores = self._scores(floor, labels)
        path = self._sequence.path(scores)
        while (lost := ~np.isin(labels, path)).any():  # smoothing may not remove a speaker
            path[lost] = labels[lost]
        return self._sequence.with_overlapped(path, scores)


def _flattened(positions: Array) -> Array:
    """On the plane in which they spread most."""
    along, spreads, _ = np.linalg.svd(positions - positions.mean(0), full_matrices=False)
    return np.pad(along[:, :2] * spreads[:2], ((0, 0), (0, 1)))[:, :2]  # a lone segment has only one axis
