"""Revising the voices' labels where faces give reason to. Where they give none, the labels stay as they are."""

import numpy as np

from hemicycle.audio.segments import Segments
from hemicycle.core.grouping import paired, renumbered
from hemicycle.core.labelling import BRIDGE_SECONDS, NOBODY
from hemicycle.core.rows import Array, coinciding
from hemicycle.diarization.picture.face_scores import FaceScorer
from hemicycle.diarization.picture.pairs import PairScorer, SegmentOverlaps, TrackSpeakerPairs
from hemicycle.diarization.picture.track_labels import TrackAssignment
from hemicycle.diarization.voice.speakers import Voices
from hemicycle.video.face_calibration import distances

_ROUNDS = 2
_TELLING = 1.0  # log odds below which the picture changes nothing
_SURE_LIPS = 2.0  # log odds from which a face may found a speaker of its own
_SAME_TRACK = 4.0  # log odds that a face which goes on speaking gives to its speaker, per whole segment
_FAMILIAR = 1.5  # log odds from which a silent face is taken for a speaker's
_MOST_FOR_LOOK = 3.0  # log odds that a familiar face is speaking, or an unfamiliar one is not
_BREATH_SECONDS = 0.3
_SEGMENTS_PER_PAUSE = 10  # of one second
_SEGMENT_SECONDS = 1.5


def fuse(voices: Voices, scorer: PairScorer, labels: Array, count: int | None) -> Array:
    """Labels from sound and picture, from those of the sound. Unchanged labels are the very array given."""
    for _ in range(_ROUNDS):
        revised = labels
        if not (scorer.pairs(labels)[0].odds > _TELLING).any():
            break
        if count is None:
            revised = _merged(voices, scorer, _split(voices, scorer, revised))
        revised = _smoothed(voices, scorer, revised)
        if np.array_equal(revised, labels) or (count and revised.max() != labels.max()):
            break
        labels = revised
    return labels


def assign_tracks(voices: Voices, scorer: PairScorer, labels: Array) -> tuple[TrackAssignment, FaceScorer]:
    """Whose face each track is, and when it is the one speaking, by its lips and its look together."""
    pairs, _, faces = _survey(voices, scorer, labels)
    whose = faces.of_pairs(pairs)
    familiar = whose[np.arange(len(pairs)), pairs.speaker].clip(-_MOST_FOR_LOOK, _MOST_FOR_LOOK)
    odds = pairs.odds + familiar * np.minimum(pairs.heard, 1)
    chosen = np.flatnonzero(odds > 0)
    owner = np.full(len(scorer.video.tracks), NOBODY)
    known = whose.max(1) > np.log(labels.max() + 1) + _FAMILIAR
    owner[pairs.track[known]] = whose[known].argmax(1)
    chosen = chosen[np.argsort(pairs.heard[chosen], kind="stable")]
    owner[pairs.track[chosen]] = pairs.speaker[chosen]  # the last of a track's counts: that of most speech
    # Nobody is on screen twice, so the face beside a speaker's is another's, however alike they look.
    beside, speaking, _ = coinciding(scorer.video.tracks, on_air := pairs[chosen])
    twice = (owner[beside] == on_air.speaker[speaking]) & ~np.isin(beside, on_air.track)
    owner[beside[twice]] = NOBODY
    keys = zip(pairs.track[chosen].tolist(), pairs.speaker[chosen].tolist(), strict=True)
    return TrackAssignment(owner, dict(zip(keys, odds[chosen].tolist(), strict=True))), faces


def _survey(voices: Voices, scorer: PairScorer, labels: Array) -> tuple[TrackSpeakerPairs, SegmentOverlaps, FaceScorer]:
    pairs, overlaps = scorer.pairs(labels)
    return pairs, overlaps, FaceScorer(pairs, labels.max() + 1, voices.calibration.mistaken_share, scorer.calibration)


def _split(voices: Voices, scorer: PairScorer, labels: Array) -> Array:
    """A speaker with two faces becomes two, unless the voice outweighs that."""
    pairs, overlaps, faces = _survey(voices, scorer, labels)
    shown, face_odds = _other_faces(pairs, faces)
    face = _face_of_segments(scorer.segments, labels, shown * (face_odds < -_TELLING)[shown], pairs, overlaps)
    if not face.any():
        return labels
    trial = renumbered(np.where(face > 0, labels.max() + face, labels))
    _, firsts = np.unique(trial, return_index=True)
    own, parent = np.arange(len(firsts)), labels[firsts]
    main = own[np.unique(parent, return_index=True)[1]][parent]  # the part of each one's speaker that stays
    by_voice = voices.evidence(trial)[own, main].clip(max=voices.calibration.most_against_faces)
    return renumbered(np.where(face_odds[face[firsts]] + by_voice > 0, main, own)[trial])


def _face_of_segments(
    segments: Segments, labels: Array, face: Array, pairs: TrackSpeakerPairs, overlaps: SegmentOverlaps
) -> Array:
    """Each segment goes with the nearest speaking face of its turn, where a pause counts as a long way."""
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
        nearest = anchor[anchored[np.abs(place[members, None] - place[anchored]).argmin(1)]]
        if (pauses[members[1:]][np.diff(nearest) != 0] > _BREATH_SECONDS).all():  # else it is just another camera
            found[members] = nearest
    return found


def _other_faces(pairs: TrackSpeakerPairs, faces: FaceScorer) -> tuple[Array, Array]:
    """Each pair's face, and each face's log odds of being its speaker's. Face 0 is the main one of every speaker."""
    face, odds = np.zeros(len(pairs), int), [0.0]
    sure = np.flatnonzero((pairs.odds > _SURE_LIPS) & pairs.described)
    for speaker in np.unique(pairs.speaker[sure]):
        own = sure[pairs.speaker[sure] == speaker]
        alike = faces.odds(distances(pairs.embedding[own], pairs.embedding[own]), doubted=speaker)
        np.fill_diagonal(alike, 0)
        left, main = np.arange(len(own)), None
        while len(left):
            near = alike[np.ix_(left, left)] > -_TELLING
            together = near[(near @ pairs.heard[own[left]]).argmax()]
            group, left = left[together], left[~together]
            if main is None:
                main = group
            else:
                face[own[group]] = len(odds)
                odds.append(max(alike[np.ix_(group, main)].max(), -pairs.odds[own[group]].max()))
    return face, np.array(odds)


def _merged(voices: Voices, scorer: PairScorer, labels: Array) -> Array:
    """Two speakers with one face become one, unless their voices outweigh that."""
    while True:
        by_face = _survey(voices, scorer, labels)[2].of_speakers()
        by_face = np.minimum(by_face, by_face.T)
        odds = np.where(by_face > _TELLING, by_face + voices.evidence(labels), 0)
        np.fill_diagonal(odds, 0)
        merger = paired(odds, 0)
        if merger.max() == labels.max():
            return labels
        labels = merger[labels]


def _smoothed(voices: Voices, scorer: PairScorer, labels: Array) -> Array:
    """Each segment is drawn to the speaker whose face speaks during it, and away from one whose face is still."""
    pairs, overlaps, faces = _survey(voices, scorer, labels)
    whose = faces.of_pairs(pairs)
    sure = np.abs(pairs.odds)[:, None]
    # A still face rules its owner out as far as it is surely theirs, and says nothing for the others.
    say = np.where(pairs.odds[:, None] > 0, whose.clip(-sure, sure), -(whose - _TELLING).clip(0, sure))
    say /= np.sqrt(np.maximum(pairs.heard / _SEGMENT_SECONDS, 1))[:, None]  # its segments all rest on one look
    say += _same_track(pairs, labels.max() + 1)
    scores = voices.scores(labels)
    np.add.at(
        scores, overlaps.segment, say[overlaps.pair] * np.minimum(overlaps.seconds / _SEGMENT_SECONDS, 1)[:, None]
    )
    return voices.smooth(scores)


def _same_track(pairs: TrackSpeakerPairs, speakers: int) -> Array:
    """(pairs, speakers): a few segments that a track speaks are likely its main speaker's too.

    Longer speech is left alone: under a fixed camera, one track may hold each who comes to the lectern.
    """
    speaks = 1 / (1 + np.exp(-pairs.odds))
    seconds = np.zeros((pairs.track.max() + 1, speakers), np.float32)
    seconds[pairs.track, pairs.speaker] = pairs.heard * speaks
    pull = _SAME_TRACK * speaks * (2 - pairs.heard / _SEGMENT_SECONDS / 2).clip(0, 1)
    return pull[:, None] * (seconds / (seconds.sum(1, keepdims=True) + 1))[pairs.track]
