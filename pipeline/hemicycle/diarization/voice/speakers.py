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
from hemicycle.diarization.voice.clustering import agglomerate, divide_to, reduce_to, stretches
from hemicycle.diarization.voice.sequence import Sequence
from hemicycle.diarization.voice.similarity import Groups, Scorer
from hemicycle.diarization.voice.space import fit
from hemicycle.models.calibration import VoiceCalibration

__all__ = ["Voices", "fit", "scatter"]

_ABRUPT_SECONDS = 0.3
_PASSES = 2  # of merging and smoothing
_LEAST_SPEAKER = 0.6  # in whole segments: less speech cannot show that a voice is new
_PHRASE = 1.25  # in whole segments: a turn no longer than this can sound unlike the rest of its speaker
_SOMEWHAT_ALIKE = 0.35  # more than a stranger's similarity usually is
_MEMBER = 0.5  # the similarity at which a segment is as likely a speaker's as a stranger's
_SHARPNESS = 14.0  # a noiseless segment's log-likelihood per unit of similarity
_LOCAL_PULL = 0.15  # the say of the other segments that the segmentation model gave to the same local speaker
_CERTAIN = 50.0  # log odds
_CHANCE_COSINE = 0.1  # the deviation of the cosine between a segment and an unrelated voice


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
    if not calibration.first_passes:
        return Voices.of(segments, calibration, None).cluster()
    kept, threads = space.measurable(segments), segments.local
    for _ in range(calibration.first_passes):
        projection = fit(Scatter.of(segments.voice[kept], threads[kept]), calibration)
        threads = Voices.of(segments, calibration, projection).cluster()
    return threads


@dataclass(frozen=True, eq=False)
class Voices:
    """A session's segments, in the space where they are compared. There is at least one."""

    segments: Segments
    calibration: VoiceCalibration
    placed: Groups
    similarity: Scorer

    @staticmethod
    def of(segments: Segments, calibration: VoiceCalibration, projection: Projection | None) -> "Voices":
        return Voices(segments, calibration, *space.place(segments, calibration, projection))

    def cluster(self, count: int | None = None) -> Array:
        """Labels from the sound alone, already smoothed; `count` fixes the number of speakers."""
        floor = self._sequence.floor
        labels = stretches(self.placed[floor], self._sequence.may_join, self.similarity)
        for _ in range(_PASSES):
            labels = agglomerate(self.placed[floor].merged(labels), self.similarity)[labels]
            labels = renumbered(self._sequence.path(self._floor_scores(labels)))
        labels = self._without_odd_phrases(labels)
        return self._exactly(count, labels) if count else self.smooth(self._floor_scores(labels))

    def scores(self, labels: Array) -> Array:
        """(segments, speakers): log-likelihood ratios that each segment is each speaker's, against a stranger's."""
        return self._scores(np.arange(len(labels)), labels)

    def evidence(self, labels: Array) -> Array:
        """(speakers, speakers): the log odds, from the sound, that two speakers are one. Above 0 they would merge."""
        odds = self.similarity.of_pairs(self.placed.merged(labels))
        np.fill_diagonal(odds, _CERTAIN)
        return odds

    def smooth(self, scores: Array) -> Array:
        """The likeliest labels for (segments, speakers) scores. Speakers left without a segment are dropped."""
        return renumbered(self._sequence.with_asides(self._sequence.path(scores), scores))

    def labelling(self, labels: Array, count: int | None = None) -> Labelling:
        """Turns, voiceprints, points and metrics, with the labels as speaker numbers.

        Unless `count` fixes their number, hecklers whom nobody else resembles get further numbers, and no voiceprint.
        """
        scores, weight, own = self.scores(labels), self.placed.weight, (np.arange(len(labels)), labels)
        confidence = np.exp(scores[own] - np.logaddexp.reduce(scores, axis=1, initial=0), dtype=float)
        speakers = unit(sums(labels, self.placed.direction))
        means = sums(labels, self.segments.voice * weight[:, None]) / sums(labels, weight)[:, None]
        start, end = self._sequence.bounds(labels, self._directions, speakers)
        full = space.measurable(self.segments)
        return Labelling(
            bridge(Turns(start, end, labels if count else self._with_hecklers(labels, speakers), confidence)),
            points=Points(start[full], end[full], _flattened(self._directions[full]), labels[full]),
            voiceprints=dict(enumerate(means)),
            metrics={
                "voice_confidence": float(np.average(confidence, weights=self.segments.seconds)),
                "voice_noise": self.similarity.noise,
                "voice_clear_seconds": float(self.segments.heard.sum()),
            },
        )

    def _with_hecklers(self, labels: Array, speakers: Array) -> Array:
        """The more speakers there are, the better the best of them matches a stranger by chance."""
        said = self._sequence.interjections()
        cosines = (self._directions[said] * speakers[labels[said]]).sum(1)
        unknown = said[cosines < _CHANCE_COSINE * np.log(len(speakers) / 2)]
        labels = labels.copy()
        labels[unknown] = labels.max() + 1 + renumbered(self.segments.local[unknown])
        return labels

    @cached_property
    def _sequence(self) -> Sequence:
        return Sequence(self.segments)

    @cached_property
    def _directions(self) -> Array:
        return unit(self.placed.direction)

    def _without_odd_phrases(self, labels: Array) -> Array:
        """A speaker who only ever says a phrase in the midst of a somewhat similar one's turn is that one."""
        placed, turn = self.placed[self._sequence.floor], np.cumsum(np.diff(labels, prepend=labels[0]) != 0)
        lengthy = np.isin(labels, labels[sums(turn, placed.weight)[turn] > _PHRASE])
        if not lengthy.any():
            return labels
        place = np.cumsum(lengthy)
        before, after = (labels[lengthy].take(index, mode="clip") for index in (place - 1, place))
        voices = self.similarity.voices(placed.merged(labels))
        odd = ~lengthy & (before == after) & ((voices @ voices.T)[labels, before] > _SOMEWHAT_ALIKE)
        return renumbered(np.where(odd, before, labels))

    def _floor_scores(self, labels: Array) -> Array:
        """Scores for the speakers of the segments that hold the floor, less those with too little speech."""
        weight = sums(labels, self.placed.weight[self._sequence.floor])
        scores = self._scores(self._sequence.floor, labels)
        return scores[:, weight >= min(_LEAST_SPEAKER, weight.max())]

    def _scores(self, members: Array, labels: Array) -> Array:
        own = self.placed[members]
        speakers, voices = own.merged(labels), self.similarity.voices(self.placed)
        similarity = voices @ self.similarity.voices(speakers).T
        # A segment is compared with the rest of its speaker, or it would vouch for itself.
        rest = speakers[labels].without(own)
        to_rest = (voices[members] * self.similarity.voices(rest)).sum(1)
        similarity[members, labels] = np.where(rest.weight < 1, to_rest.clip(_MEMBER), to_rest)
        reliability = self.similarity.reliability(self.placed)[:, None]
        scores = _SHARPNESS * reliability * (similarity - _MEMBER)
        local = renumbered(self.segments.local)
        others = (np.bincount(local)[local, None] - 1).clip(1).astype(np.float32)
        return scores + _LOCAL_PULL * (sums(local, scores)[local] - scores) / others

    def _exactly(self, count: int, labels: Array) -> Array:
        """Labels with `count` speakers, or with one for each segment if there are fewer segments."""
        floor = self._sequence.floor
        placed = self.placed[floor]
        whole = reduce_to(count, placed.merged(labels), self.similarity)[labels]
        labels = divide_to(count, whole, placed, self.similarity)
        scores = self._scores(floor, labels)
        for part in range(whole.max() + 1, labels.max() + 1):  # made for the count's sake, so it draws on no other
            scores[floor[whole != whole[labels == part][0]], part] = -_CERTAIN
        path = self._sequence.path(scores)
        while (lost := ~np.isin(labels, path)).any():  # smoothing may not remove a speaker
            path[lost] = labels[lost]
        return self._sequence.with_asides(path, scores)


def _flattened(positions: Array) -> Array:
    """On the plane in which they spread most."""
    along, spreads, _ = np.linalg.svd(positions - positions.mean(0), full_matrices=False)
    return np.pad(along[:, :2] * spreads[:2], ((0, 0), (0, 1)))[:, :2]  # a lone segment has only one axis
