"""Active speaker detection: which face is shown during whose speech, and whether its lips fit that speech."""

from dataclasses import dataclass

import numpy as np

from hemicycle.audio.segments import Segments
from hemicycle.core.flsd import Projection
from hemicycle.core.grouping import unit
from hemicycle.core.rows import Array, Rows, coinciding
from hemicycle.video import speaking
from hemicycle.video.face_calibration import FaceCalibration
from hemicycle.video.tables import LAGS
from hemicycle.video.tracks import TrackedVideo

_UNWATCHED = -2.0  # the log odds lost by a face whose lips were not seen during that speech
_WATCHED_SECONDS = 0.8  # lips seen for less count only in part
_CROSSTALK = 0.2  # the weight of speech that another voice covers
_AROUND_SECONDS = 0.5  # an embedding stands for its face from this long before until this long after
_TRACK_PULL = 0.3  # in seconds: the weight of a track's mean embedding in each of its pairs
_ONE_PERSON = 0.75  # the length of a track's mean embedding, under which it showed one person after another
_SHOWN_ODDS = 3.5  # the prior log odds that a voice belongs to someone in the chamber, and is no interpreter's
_TALKER_SHARE = 0.8  # of the moving mouths that are shown during such a voice, those that are its own

# The log odds of a moving mouth whose shot begins and ends with a turn, as cameras follow speakers. With those of
# motion they stay under what poor timing takes away, so that an interpreter gets no face from them.
_FOLLOWED = 1.2
_FOLLOWED_OVERLAP = (0.4, 0.8)  # intersection over union of that speech, at which they begin and are whole
_FOLLOWED_SECONDS = (2.0, 4.0)  # and the same for its length

_Overlaps = tuple[Array, Array, Array]
"""Rows of a table, segments, and the seconds of clear speech that each two share."""


@dataclass(frozen=True, eq=False)
class TrackSpeakerPairs(Rows):
    """One row for each track and each speaker who is heard during it. The times are the track's."""

    track: Array
    speaker: Array
    heard: Array  # seconds of that speech
    odds: Array  # log odds that this face is the one speaking, judged without knowing whose it is
    embedding: Array  # (n, k) the face's mean during that speech, once projected
    described: Array  # False where there is no embedding to go by


@dataclass(frozen=True, eq=False)
class SegmentOverlaps:
    """One entry for each segment and each pair that share some time."""

    segment: Array
    pair: Array
    seconds: Array


class PairScorer:
    """A session's tracks laid against its segments. What it holds does not depend on the segments' labels."""

    def __init__(
        self, video: TrackedVideo, segments: Segments, calibration: FaceCalibration, projection: Projection | None
    ) -> None:
        self.video, self.segments, self.calibration = video, segments, calibration
        self.lag = speaking.session_lag(video.lips)
        self._prior = speaking.prior(video)
        points = calibration.project(video.embeddings.embedding, projection)
        self._counted_points = np.c_[np.ones(len(points)), points]
        self._track_means = np.zeros((len(video.tracks), self._counted_points.shape[1]))
        np.add.at(self._track_means, video.embedding_track, self._counted_points)
        self._track_means /= self._track_means[:, :1].clip(1)
        if calibration.recognises:
            self._track_means[np.linalg.norm(self._track_means[:, 1:], axis=1) < _ONE_PERSON] = 0
        lips, rate = video.lips, (video.lips.steps / video.lips.seconds)[:, None]
        timing = rate * lips.sync.reshape(-1, len(LAGS))
        self._lip_measures = np.c_[np.ones(len(lips)), lips.motion, lips.stir, rate, timing]
        self._with_tracks = self._clear_speech(video.tracks)
        self._with_lips = self._clear_speech(video.lips)
        self._with_embeddings = self._clear_speech(
            Rows(video.embeddings.start - _AROUND_SECONDS, video.embeddings.end + _AROUND_SECONDS)
        )

    def pairs(self, labels: Array) -> tuple[TrackSpeakerPairs, SegmentOverlaps]:
        """For one speaker label per segment. Pairs are in order of track, and then of speaker."""
        met_track, segment, seconds = self._with_tracks
        width = labels.max() + 1
        keys, pair = np.unique(met_track * width + labels[segment], return_inverse=True)
        track, speaker = np.divmod(keys, width)

        def pooled(tracks: Array, met: _Overlaps, values: Array) -> Array:
            """For each pair, the sum of its rows' values, each times the seconds that it shares."""
            row, segment, seconds = met
            wanted = tracks[row] * width + labels[segment]
            known = np.isin(wanted, keys)
            total = np.zeros((len(keys), values.shape[1]))
            np.add.at(total, np.searchsorted(keys, wanted[known]), values[row[known]] * seconds[known, None])
            return total

        spans = self.video.tracks[track]
        heard = np.bincount(pair, seconds)
        measures = pooled(self.video.lips_track, self._with_lips, self._lip_measures)
        odds = self._lip_odds(measures, track, speaker, self._followed(labels, pair, track, heard))
        seen = pooled(self.video.embedding_track, self._with_embeddings, self._counted_points)
        seen += _TRACK_PULL * self._track_means[track]
        embedding, described = self._means(seen)
        found = TrackSpeakerPairs(
            spans.start,
            spans.end,
            track,
            speaker,
            heard=heard,
            odds=odds - np.log1p(_of_rivals(np.exp(odds), spans, speaker)),
            embedding=embedding,
            described=described,
        )
        return found, SegmentOverlaps(segment, pair, seconds)

    def track_embeddings(self, tracks: Array) -> tuple[Array, Array]:
        """These tracks' mean projected embeddings, and whether each has one."""
        return self._means(self._track_means[tracks])

    def _means(self, counted: Array) -> tuple[Array, Array]:
        mean = counted[:, 1:] / counted[:, :1].clip(1e-6)
        return (unit(mean) if self.calibration.recognises else mean).astype(np.float32), counted[:, 0] > 0

    def _followed(self, labels: Array, pair: Array, track: Array, heard: Array) -> Array:
        """For each pair, from 0 to 1, how nearly its track and its speaker's turns coincide."""
        turn = np.cumsum(np.diff(labels, prepend=labels[0]) != 0)
        met_pair, met_turn = np.unique(np.c_[pair, turn[self._with_tracks[1]]], axis=0).T
        in_turns = np.bincount(met_pair, np.bincount(turn, self.segments.seconds)[met_turn], len(heard))
        overlap = heard / (in_turns + np.bincount(track, heard)[track] - heard)
        return np.interp(overlap, _FOLLOWED_OVERLAP, (0, 1)) * np.interp(heard, _FOLLOWED_SECONDS, (0, 1))

    def _lip_odds(self, totals: Array, track: Array, speaker: Array, followed: Array) -> Array:
        watched, motion, stir, steps = (totals[:, :4] + 1e-6).T
        trust = np.minimum(watched / _WATCHED_SECONDS, 1)
        moving = self._prior[track] + trust * speaking.from_motion(motion / watched, stir / watched)
        moving += (1 - trust) * _UNWATCHED
        moving += _FOLLOWED * followed * moving.clip(0, 1)
        timing = speaking.from_timing(totals[:, 4:] / steps[:, None], steps, self.lag)
        # A voice that keeps time with none of many moving mouths is an interpreter's, whatever one does by chance.
        talker = np.exp(moving.clip(max=0))
        talker *= _TALKER_SHARE / (talker + _of_rivals(talker, self.video.tracks[track], speaker)).clip(1)
        shown = _SHOWN_ODDS + np.bincount(speaker, np.log1p(talker * np.expm1(timing)))
        return -np.logaddexp(-(moving + timing), -shown[speaker])

    def _clear_speech(self, rows: Rows) -> _Overlaps:
        row, segment, seconds = coinciding(rows, self.segments)
        return row, segment, seconds * (self.segments.heard / self.segments.seconds).clip(_CROSSTALK, 1)[segment]


def _of_rivals(values: Array, tracks: Rows, speaker: Array) -> Array:
    """For each pair, the sum over the other faces that are on screen with it, and so compete for its voice."""
    apart = speaker * (tracks.end.max(initial=0) + 1.0)  # gives each speaker a time line of their own
    spans = Rows(tracks.start + apart, tracks.end + apart)
    row, rival, seconds = coinciding(spans, spans)
    return np.bincount(row, values[rival] * (seconds / spans.seconds[row] > 0.5) * (rival != row), len(values))
