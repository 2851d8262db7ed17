"""Who spoke when, from the picture alone: the liveliest mouth has the floor, and looks tell its owners apart."""

import numpy as np

from hemicycle.core.grouping import means
from hemicycle.core.labelling import NOBODY, Turns, bridge
from hemicycle.core.rows import Array, Rows, coinciding
from hemicycle.diarization.picture.track_labels import TrackAssignment
from hemicycle.video import speaking
from hemicycle.video.embeddings import USUAL_DISTANCE
from hemicycle.video.tracks import Film

_SAME_PERSON = 0.55 * USUAL_DISTANCE
_SAME_VIEW = 0.1 * USUAL_DISTANCE  # looks this close are pooled first, which keeps a long session's clustering small
_CUTAWAY_SECONDS = 8.0  # a speaker who is shown again this soon, with no other between, kept the floor


def label(film: Film, looks: Array, count: int | None) -> tuple[Turns, TrackAssignment]:
    order = np.lexsort((film.lips.start, film.lips_track))
    lips, track = film.lips[order], film.lips_track[order]
    odds = speaking.prior(film)[track] + speaking.from_motion(lips.motion, lips.stir)
    spans = _until_next_watched(lips, track, film.tracks)
    chosen = _liveliest(spans, np.where(odds > 0, lips.motion, 0))
    owner = np.full(len(film.tracks), NOBODY)
    if not len(chosen):
        return Turns.empty(), TrackAssignment(owner, {})
    talkers = np.unique(track[chosen])
    owner[talkers] = _people(means(film.detection_track, looks)[talkers], count)
    speaker, start, end = owner[track[chosen]], spans.start[chosen], spans.end[chosen]
    resumed = np.r_[np.diff(speaker) == 0, False] & (np.r_[start[1:], np.inf] - end < _CUTAWAY_SECONDS)
    end = np.where(resumed, np.r_[start[1:], 0], np.minimum(end, np.r_[start[1:], np.inf]))
    speaks = dict(zip(zip(track[chosen].tolist(), speaker.tolist(), strict=True), odds[chosen].tolist(), strict=True))
    return bridge(Turns(start, end, speaker, 1 / (1 + np.exp(-odds[chosen])))), TrackAssignment(owner, speaks)


def _until_next_watched(lips: Rows, track: Array, tracks: Rows) -> Rows:
    """Each watching stands for the part of its track that is nearer to it than to any other."""
    between, continued = (lips.end[:-1] + lips.start[1:]) / 2, np.diff(track) == 0
    start, end = tracks.start[track], tracks.end[track]
    start[1:][continued] = end[:-1][continued] = between[continued]
    return Rows(start, end)


def _liveliest(spans: Rows, motion: Array) -> Array:
    """The spans, in order of time, with motion and with none livelier over most of their length."""
    order = np.argsort(spans.start, kind="stable")
    row, rival, seconds = coinciding(spans, spans)
    outdone = np.bincount(row, seconds * (motion[rival] > motion[row]), len(spans)) > spans.seconds / 2
    return order[((motion > 0) & ~outdone)[order]]


def _people(looks: Array, count: int | None) -> Array:
    from sklearn.cluster import AgglomerativeClustering, Birch

    views = Birch(threshold=_SAME_VIEW, n_clusters=None).fit(looks)
    centres, view = views.subcluster_centers_, views.labels_
    if count and len(centres) < count:
        centres, view = looks, np.arange(len(looks))
    if len(centres) == 1:
        return view
    linkage = AgglomerativeClustering(
        count and min(count, len(centres)), distance_threshold=None if count else _SAME_PERSON, linkage="average"
    )
    return linkage.fit_predict(centres)[view]
