"""Joining a session's cuts into shots, and its detections into tracks. Chunks leave no seam in either."""

from dataclasses import dataclass

import numpy as np

from hemicycle.core.labelling import NOBODY
from hemicycle.core.rows import Array, Features, R, Rows
from hemicycle.video.boxes import overlap, widened
from hemicycle.video.tables import Bounds, Cuts, Detections, FaceEmbeddings, Lips, Thumbnails

_SHORTEST_SHOT = 0.25  # two chunks may each report a cut near their border
_SAME_PLACE = 0.25  # the overlap from which a face continues a track
_HANDOVER_SECONDS = 2.0  # for so long, a face that was found anew may also have been followed as before
_SAME_SIZE = 1.8
_LONGEST_ABSENCE = 25.0  # keyframes may be 10 s apart, and the detector may miss a face on one
_REACH = 10.0  # a track runs to the end of its shot if it was seen this near it
_LEAST_SCORE = 0.69  # over a whole track; half will do where something like a mouth moves
_LIVELY = 0.035  # face heights a second
_FAINT_SCORE = 0.55  # per detection
_CHEST = (-0.5, 0.9, 2, 2.2)  # a box, in units of the face's


@dataclass(frozen=True, eq=False)
class FaceTracks(Rows):
    shot: Array
    box: Array


@dataclass(frozen=True, eq=False)
class TrackedVideo:
    """A session's picture. Each `..._track` numbers the track of each row of its table."""

    shots: Rows
    tracks: FaceTracks
    embeddings: FaceEmbeddings
    embedding_track: Array
    lips: Lips
    lips_track: Array
    thumbnails: Thumbnails
    thumbnail_track: Array


def assemble(features: Features) -> TrackedVideo:
    """The shots and tracks of a whole session. Faces with too little support from the detector are left out."""
    cuts = features[Cuts]
    shots = _shots(features[Bounds], cuts)
    detections, embeddings = features[Detections], features[FaceEmbeddings]
    # A dissolve shows two people as one.
    detections, embeddings = detections[~_within(detections.start, cuts)], embeddings[~_within(embeddings.start, cuts)]
    lips, thumbnails = features[Lips], features[Thumbnails]
    tables = (detections, lips, embeddings, thumbnails)
    start, end, face = (np.concatenate([getattr(rows, name) for rows in tables]) for name in ("start", "end", "face"))
    boxes = np.concatenate([rows.box.reshape(-1, 4) for rows in tables])
    shot = np.searchsorted(shots.start, (start + end) / 2, "right") - 1
    track = _link((start + end) / 2, shot, face, boxes)

    lively = np.isin(track, track[len(detections) :][: len(lips)][lips.motion > _LIVELY])
    real = _are_faces(track, shot, boxes, detections.score, lively)
    track[real], track[~real] = np.unique(track[real], return_inverse=True)[1], NOBODY
    tracks = _tracks(track[real], Rows(start, end)[real], shot[real], boxes[real], shots)
    _, of_lips, of_embedding, of_thumbnail = np.split(track, np.cumsum([len(rows) for rows in tables[:-1]]))
    rows = *_tracked(embeddings, of_embedding), *_tracked(lips, of_lips), *_tracked(thumbnails, of_thumbnail)
    return TrackedVideo(shots, tracks, *rows)


def _shots(bounds: Bounds, cuts: Cuts) -> Rows:
    if not len(bounds):
        return Rows(np.empty(0), np.empty(0))
    first, last = bounds.start.min(), bounds.end.max()
    times = np.sort(cuts.start + cuts.end) / 2
    times = times[(np.diff(times, prepend=first) > _SHORTEST_SHOT) & (times > first) & (times < last)]
    return Rows(np.r_[first, times], np.r_[times, last])


def _within(times: Array, cuts: Cuts) -> Array:
    return np.searchsorted(np.sort(cuts.start), times) > np.searchsorted(np.sort(cuts.end), times, "right")


def _link(times: Array, shot: Array, face: Array, boxes: Array) -> Array:
    """The track of each of n rows, given as (n,) arrays and (n, 4) boxes.

    A face that is found anew continues one of its shot that was last seen at that place.
    """
    run = np.unique(np.c_[shot, face], axis=0, return_inverse=True)[1]
    order = np.lexsort((times, run))
    firsts = order[np.flatnonzero(np.diff(run[order], prepend=-1))]
    lasts = order[np.flatnonzero(np.diff(run[order], append=-1))]
    track = np.arange(len(firsts))
    ends: list[int] = []  # the last row of each track that may go on
    for first, last in sorted(zip(firsts.tolist(), lasts.tolist(), strict=True), key=lambda rows: times[rows[0]]):
        ends = [end for end in ends if shot[end] == shot[first] and times[first] - times[end] < _LONGEST_ABSENCE]
        fit = overlap(boxes[[first]], boxes[ends])[0]
        fit[np.abs(np.log(boxes[ends, 3] / boxes[first, 3])) > np.log(_SAME_SIZE)] = 0
        fit[times[ends] > times[first] + _HANDOVER_SECONDS] = 0
        if fit.max(initial=0) > _SAME_PLACE:
            track[run[first]] = track[run[ends.pop(fit.argmax())]]
        ends.append(last)
    return track[run]


def _are_faces(track: Array, shot: Array, boxes: Array, scores: Array, lively: Array) -> Array:
    """Which of n rows belong to a track with enough support. The first rows are detections, with these `scores`."""
    seen, count = track[: len(scores)], track.max(initial=-1) + 1
    support = np.bincount(seen, scores, count)
    real = (support[track] >= np.where(lively, _LEAST_SCORE / 2, _LEAST_SCORE)) & (shot >= 0)
    real[real] = ~_on_a_chest(track[real], shot[real], boxes[real], support / np.bincount(seen, None, count).clip(1))
    return real


def _on_a_chest(track: Array, shot: Array, boxes: Array, scores: Array) -> Array:
    """Ties and necklaces pass for faces. Which rows belong to a faint face just below a clearer one."""
    tracks, firsts, member_of = np.unique(track, return_index=True, return_inverse=True)
    false = np.zeros(len(tracks), bool)
    order = np.argsort(shot[firsts], kind="stable")
    for together in np.split(order, np.flatnonzero(np.diff(shot[firsts][order])) + 1):
        box, support = boxes[firsts[together]], scores[tracks[together]]
        chests = widened(box.T, *_CHEST).T
        false[together] = ((overlap(box, chests) > 0.5) & (support[:, None] < support.clip(max=_FAINT_SCORE))).any(1)
    return false[member_of]


def _tracks(track: Array, rows: Rows, shot: Array, boxes: Array, shots: Rows) -> FaceTracks:
    count = track.max(initial=-1) + 1
    start, end, own_shot, box = np.full(count, np.inf), np.zeros(count), np.zeros(count, int), np.zeros((count, 4))
    np.minimum.at(start, track, rows.start)
    np.maximum.at(end, track, rows.end)
    np.add.at(box, track, boxes / np.bincount(track)[track, None])
    own_shot[track] = shot
    within = shots[own_shot]
    start = np.where(start - within.start < _REACH, within.start, start)
    end = np.where(within.end - end < _REACH, within.end, end)
    return FaceTracks(start, end, own_shot, box)


def _tracked(rows: R, track: Array) -> tuple[R, Array]:
    return rows[track != NOBODY], track[track != NOBODY]
