"""Parting a speaker who is seen speaking with two faces."""

import numpy as np

from hemicycle.audio.segments import Segments
from hemicycle.core.labelling import BRIDGE_SECONDS, NOBODY
from hemicycle.core.rows import Array
from hemicycle.diarization.picture.face_scores import FaceScorer
from hemicycle.diarization.picture.odds import SIGNIFICANT
from hemicycle.diarization.picture.pairs import SegmentOverlaps, TrackSpeakerPairs
from hemicycle.video.face_calibration import distances

_SURE_LIPS = 2.0  # log odds from which a face may found a speaker of its own
_CERTAIN_FACE = 4.0  # and from which it may do so although the voice does not pause
_MOST_PAIRS = 1000  # of one speaker, the surest; this bounds the memory for a chair who is shown all day
_BREATH_SECONDS = 0.3
_SEGMENTS_PER_PAUSE = 10  # of one second


def other_faces(pairs: TrackSpeakerPairs, faces: FaceScorer) -> tuple[Array, Array]:
    """Each pair's face, and each face's log odds of being its speaker's. Face 0 is the main one of every speaker."""
    face, odds = np.zeros(len(pairs), int), [0.0]
    sure = np.flatnonzero((pairs.odds > (SIGNIFICANT if faces.recognises else _SURE_LIPS)) & pairs.described)
    sure = sure[np.argsort(-pairs.odds[sure], kind="stable")]
    for speaker in np.unique(pairs.speaker[sure]):
        own = sure[pairs.speaker[sure] == speaker][:_MOST_PAIRS]
        alike = faces.odds(distances(pairs.embedding[own], pairs.embedding[own]), doubted=speaker)
        np.fill_diagonal(alike, 0)
        left, main = np.arange(len(own)), None
        while len(left):
            near = alike[np.ix_(left, left)] > -SIGNIFICANT
            together = near[(near @ pairs.heard[own[left]]).argmax()]
            group, left = left[together], left[~together]
            if main is None:
                main = group
            else:
                lips = pairs.odds[own[group]].sum() if faces.recognises else pairs.odds[own[group]].max()
                face[own[group]] = len(odds)
                odds.append(max(alike[np.ix_(group, main)].max(), -lips))
    return face * (np.array(odds) < -SIGNIFICANT)[face], np.array(odds)


def face_of_segments(
    segments: Segments, labels: Array, face: Array, odds: Array, pairs: TrackSpeakerPairs, overlaps: SegmentOverlaps
) -> Array:
    """Each segment goes with the nearest speaking face of its turn, where a pause counts as a long way.

    `face` and `odds` are as `other_faces` gives them, with the odds at 0 unless a face is to be trusted over the voice.
    """
    shown = (pairs.odds[overlaps.pair] > 0) & (overlaps.seconds > segments.heard[overlaps.segment] / 2)
    anchor = np.full(len(labels), NOBODY)
    anchor[overlaps.segment[shown]] = face[overlaps.pair[shown]]
    pauses = np.r_[0, segments.start[1:] - segments.end[:-1]].clip(0)
    turn = np.cumsum((np.diff(labels, prepend=labels[0]) != 0) | (pauses > BRIDGE_SECONDS))
    place = np.cumsum(1 + _SEGMENTS_PER_PAUSE * pauses)
    found = np.zeros(len(labels), int)
    for number in np.unique(turn[anchor > 0]):
        members = np.flatnonzero(turn == number)
        anchored = members[anchor[members] != NOBODY]
        nearest = anchor[anchored[np.searchsorted((place[anchored][1:] + place[anchored][:-1]) / 2, place[members])]]
        changes = np.flatnonzero(np.diff(nearest)) + 1
        paused = np.r_[True, pauses[members[changes]] > _BREATH_SECONDS, True]
        # A face that comes or goes in mid-breath is more likely another camera's view, or a neighbour who chats.
        bounded = (paused[:-1] & paused[1:])[np.searchsorted(changes, np.arange(len(members)), "right")]
        found[members] = nearest * (bounded | (odds[nearest] < -_CERTAIN_FACE))
    return found
