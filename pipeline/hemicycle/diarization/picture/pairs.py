"""Which face is shown during whose speech, and whether its lips fit that speech."""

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
_TRACK_PULL = 0.3  # in detections: the say of a track's mean look in each of its pairs


@dataclass(frozen=True, eq=False)
class TrackSpeakerPairs(Rows):
    """One row for each track and each speaker who is heard during it."""

    track: Array
    speaker: Array
    heard: Array  # seconds of that speech
    odds: Array  # log odds that this face is the one speaking, judged without knowing whose it is
    embedding: Array  # (n, k) the face's mean during that speech, once projected
    described: Array  # False, with an embedding of zeros, for a track that has none


@dataclass(frozen=True, eq=False)
class SegmentOverlaps:
    """One entry for each segment and each pair that share some time."""

    segment: Array
    pair: Array
    seconds: Array


class PairScorer:
    """A session's picture laid against its segments. All of this holds whatever the segments' labels are."""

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
        lips, rate = video.lips, (video.lips.steps / video.lips.seconds)[:, None]
        timing = rate * lips.sync.reshape(-1, len(LAGS))
        self._lip_measures = np.c_[np.ones(len(lips)), lips.motion, lips.stir, rate, timing]
        self._with_tracks = self._clear_speech(video.tracks)
        self._with_lips = self._clear_speech(video.lips)
        self._with_embeddings = self._clear_speech(Rows(video.embeddings.start - 0.5, video.embeddings.end + 0.5))

    def pairs(self, labels: Array) -> tuple[TrackSpeakerPairs, SegmentOverlaps]:
        track, segment, seconds = self._with_tracks
        width = labels.max() + 1
        keys, pair = np.unique(track * width + labels[segment], return_inverse=True)

        def pooled(tracks: Array, met: tuple[Array, Array, Array], values: Array) -> Array:
            """For each pair, the sum of its rows' values, each times the seconds that it shares."""
            row, segment, seconds = met
            wanted = tracks[row] * width + labels[segment]
            known = np.isin(wanted, keys)
            total = np.zeros((len(keys), values.shape[1]))
            np.add.at(total, np.searchsorted(keys, wanted[known]), values[row[known]] * seconds[known, None])
            return total

        totals = pooled(self.video.lips_track, self._with_lips, self._lip_measures) + 1e-6
        watched, motion, stir, steps = totals[:, :4].T
        trust = np.minimum(watched / _WATCHED_SECONDS, 1)
        odds = (
            self._prior[keys // width]
            + trust * speaking.from_motion(motion / watched, stir / watched)
            + (1 - trust) * _UNWATCHED
            + speaking.from_timing(totals[:, 4:] / steps[:, None], steps, self.lag)
        )
        seen = pooled(self.video.embedding_track, self._with_embeddings, self._counted_points)
        seen += _TRACK_PULL * self._track_means[keys // width]
        embedding = (unit(seen[:, 1:]) if self.calibration.recognises else seen[:, 1:] / seen[:, :1].clip(1e-6)).astype(
            np.float32
        )
        tracks = self.video.tracks[keys // width]
        odds = _one_at_a_time(odds, tracks, keys % width)
        heard = np.bincount(pair, seconds)
        found = TrackSpeakerPairs(
            tracks.start, tracks.end, keys // width, keys % width, heard, odds, embedding, seen[:, 0] > 0
        )
        return found, SegmentOverlaps(segment, pair, seconds)

    def _clear_speech(self, rows: Rows) -> tuple[Array, Array, Array]:
        row, segment, seconds = coinciding(rows, self.segments)
        return row, segment, seconds * (self.segments.heard / self.segments.seconds).clip(_CROSSTALK, 1)[segment]


def _one_at_a_time(odds: Array, tracks: Rows, speaker: Array) -> Array:
    """Faces that are on screen together compete for each voice."""
    apart = speaker * (tracks.end.max(initial=0) + 1.0)  # gives each speaker a time line of their own
    spans = Rows(tracks.start + apart, tracks.end + apart)
    row, rival, seconds = coinciding(spans, spans)
    rivalry = np.exp(odds[rival]) * (seconds / spans.seconds[row] > 0.5) * (rival != row)
    return odds - np.log1p(np.bincount(row, rivalry, len(odds)))
