"""Who spoke when, from the picture alone: the mouth that moves most is speaking, and faces are clustered."""

import numpy as np

from hemicycle.core.flsd import Projection
from hemicycle.core.grouping import means, renumbered
from hemicycle.core.labelling import NOBODY, Turns, bridge
from hemicycle.core.rows import Array, Rows, coinciding
from hemicycle.diarization.picture.odds import probability
from hemicycle.diarization.picture.track_labels import TrackAssignment
from hemicycle.video import speaking
from hemicycle.video.face_calibration import FaceCalibration
from hemicycle.video.tracks import TrackedVideo

_SAME_VIEW = 0.1  # of the distance between strangers; closer tracks are pooled first, to keep the clustering small
_CUTAWAY_SECONDS = 8.0  # a speaker who is shown again this soon, with no other between, kept the floor


def label(
    video: TrackedVideo, calibration: FaceCalibration, projection: Projection | None, count: int | None
) -> tuple[Turns, TrackAssignment]:
    """Turns and their tracks. `count` fixes the number of speakers."""
    order = np.lexsort((video.lips.start, video.lips_track))
    lips, track = video.lips[order], video.lips_track[order]
    odds = speaking.prior(video)[track] + speaking.from_motion(lips.motion, lips.stir)
    spans = _until_next_watched(lips, track, video.tracks)
    chosen = _most_moving(spans, np.where((odds > 0) & np.isin(track, video.embedding_track), lips.motion, 0))
    owner = np.full(len(video.tracks), NOBODY)
    if not len(chosen):
        return Turns.empty(), TrackAssignment(owner, {})
    talkers = np.unique(track[chosen])
    own = np.isin(video.embedding_track, talkers)
    points = calibration.project(video.embeddings.embedding[own], projection)
    owner[talkers] = cluster_faces(means(renumbered(video.embedding_track[own]), points), calibration, count)
    speaker, start, end = owner[track[chosen]], spans.start[chosen], spans.end[chosen]
    resumed = np.r_[np.diff(speaker) == 0, False] & (np.r_[start[1:], np.inf] - end < _CUTAWAY_SECONDS)
    end = np.where(resumed, np.r_[start[1:], 0], np.minimum(end, np.r_[start[1:], np.inf]))
    speaks = dict(zip(zip(track[chosen].tolist(), speaker.tolist(), strict=True), odds[chosen].tolist(), strict=True))
    return bridge(Turns(start, end, speaker, probability(odds[chosen]))), TrackAssignment(owner, speaks)


def _until_next_watched(lips: Rows, track: Array, tracks: Rows) -> Rows:
    """Each watching stands for the part of its track that is nearer to it than to any other."""
    between, continued = (lips.end[:-1] + lips.start[1:]) / 2, np.diff(track) == 0
    start, end = tracks.start[track], tracks.end[track]
    start[1:][continued] = end[:-1][continued] = between[continued]
    return Rows(start, end)


def _most_moving(spans: Rows, motion: Array) -> Array:
    """The spans, in order of time, with motion and with none livelier over most of their length."""
    order = np.argsort(spans.start, kind="stable")
    row, rival, seconds = coinciding(spans, spans)
    outdone = np.bincount(row, seconds * (motion[rival] > motion[row]), len(spans)) > spans.seconds / 2
    return order[((motion > 0) & ~outdone)[order]]


def cluster_faces(points: Array, calibration: FaceCalibration, count: int | None) -> Array:
    """Labels for (n, k) projected embeddings, by average linkage. `count` fixes the number of clusters."""
    if len(points) == 1:
        return np.zeros(1, int)
    from sklearn.cluster import AgglomerativeClustering, Birch

    views = Birch(threshold=_SAME_VIEW * calibration.stranger_distance, n_clusters=None).fit(points)
    centres, view = views.subcluster_centers_, views.labels_
    if count and len(centres) < count:
        centres, view = points, np.arange(len(points))
    if len(centres) == 1:
        return view
    linkage = AgglomerativeClustering(
        count and min(count, len(centres)),
        distance_threshold=None if count else calibration.same_person,
        linkage="average",
    )
    return linkage.fit_predict(centres)[view]
