"""Clustering a session's segments into speakers, and scoring each segment against them.

Labels are arrays with one speaker per segment, numbered from 0 without gaps.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hemicycle.audio.segments import Segments
from hemicycle.core.flsd import Projection
from hemicycle.core.grouping import renumbered
from hemicycle.core.labelling import BRIDGE_SECONDS
from hemicycle.core.rows import Array
from hemicycle.diarization.voice import space
from hemicycle.diarization.voice.clustering import agglomerate, stretches
from hemicycle.diarization.voice.counts import halve_toward, odds_of_halves, principal_sides, reduce_to
from hemicycle.diarization.voice.evidence import Groups, Scorer
from hemicycle.diarization.voice.sequence import FloorSequence
from hemicycle.models.calibration import VoiceCalibration

_PASSES = 2  # of merging and smoothing
_CERTAIN = 50.0  # log odds
_LEAST_EXCHANGES, _EXCHANGE_RATE = 10, 0.25  # of a dialogue: its changes of speaker in all, and per whole segment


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

    def __getitem__(self, chosen: Array | slice) -> "Voices":
        return Voices(self.segments[chosen], self.calibration, self.placed[chosen], self.scorer)

    def cluster(self, count: int | None = None) -> Array:
        """Labels from the sound alone, already smoothed; `count` is the number of speakers, if it is known."""
        floor = self.sequence.floor
        labels = stretches(self.placed[floor], self.sequence.may_join, self.scorer)
        for _ in range(_PASSES):
            labels = self._resegmented(agglomerate(self.placed[floor].merged(labels), self.scorer)[labels])
        for speaker in np.flatnonzero(np.bincount(labels) > _LEAST_EXCHANGES):
            members = np.flatnonzero(labels == speaker)
            labels[members[self[floor[members]]._second_voice()]] = labels.max() + 1
        labels = self.smooth(self._floor_scores(labels))
        return self._toward(count, labels[floor]) if count and count != labels.max() + 1 else labels

    def scores(self, labels: Array) -> Array:
        """(segments, speakers): log-likelihood ratios that each segment is each speaker's, against a stranger's."""
        return self._scores(np.arange(len(labels)), labels)

    def merge_odds(self, labels: Array) -> Array:
        """(speakers, speakers): the log odds, from the sound, that two speakers are one. Above 0 they would merge."""
        odds = self.scorer.of_pairs(self.placed.merged(labels))
        np.fill_diagonal(odds, _CERTAIN)
        return odds

    def smooth(self, scores: Array) -> Array:
        """The likeliest labels for (segments, speakers) scores. Speakers left without a segment are dropped."""
        return renumbered(
            self.sequence.with_overlapped(self.sequence.path(scores), scores, self.scorer.expected(self.placed))
        )

    @cached_property
    def sequence(self) -> FloorSequence:
        return FloorSequence(self.segments, self.calibration.evidence)

    def _resegmented(self, labels: Array) -> Array:
        """Better labels for the segments that hold the floor."""
        return renumbered(self.sequence.path(self._floor_scores(labels)))

    def _second_voice(self) -> Array:
        """The positions of one side of a dialogue, if that is what these segments of one cluster are; else none.

        A voice drifts slowly. So halves that keep taking turns must be as alike as neighbours in time to be one.
        """
        floor, nobody = self.sequence.floor, np.empty(0, int)
        sides = principal_sides(placed := self.placed[floor])
        for _ in range(_PASSES):
            if odds_of_halves(placed, sides, self.scorer) > 0:
                return nobody
            sides = self._resegmented(sides)
        exchanges = (self.sequence.gaps[np.diff(sides) != 0] < BRIDGE_SECONDS).sum()
        is_lively = exchanges >= max(_LEAST_EXCHANGES, _EXCHANGE_RATE * placed.weight.sum())
        return floor[sides == 1] if is_lively and odds_of_halves(placed, sides, self.scorer) < 0 else nobody

    def _floor_scores(self, labels: Array) -> Array:
        """Scores for the speakers of the segments that hold the floor, each of whom has to pay for existing."""
        floor = self.sequence.floor
        return self._scores(floor, labels) - self.calibration.evidence.new_voice_cost / np.bincount(labels)

    def _scores(self, members: Array, labels: Array) -> Array:
        own = self.placed[members]
        speakers = own.merged(labels)
        scores = self.scorer.of_members(self.placed, speakers)
        # A segment is compared with the rest of its speaker, or it and its replays would vouch for each other.
        scores[members, labels] = self.scorer.of_own(own, speakers[labels].without(own.with_copies(labels)))
        return scores

    def _toward(self, count: int, labels: Array) -> Array:
        """Labels with `count` speakers, or with fewer if no more can be told apart."""
        floor = self.sequence.floor
        placed = self.placed[floor]
        labels = reduce_to(count, placed.merged(labels), self.scorer)[labels]
        labels = halve_toward(count, labels, placed, self.scorer)
        scores = self._floor_scores(labels)
        path = self.sequence.path(scores)
        while (lost := ~np.isin(labels, path)).any():  # smoothing may not remove a speaker
            path[lost] = labels[lost]
        return self.sequence.with_overlapped(path, scores, self.scorer.expected(self.placed))
