"""Revising the voices' labels where faces give reason to. Where they give none, the labels stay as they are.

Labels are arrays with one speaker per segment, numbered from 0 without gaps.
"""

from typing import NamedTuple

import numpy as np

from hemicycle.core.grouping import paired, renumbered
from hemicycle.core.labelling import NOBODY
from hemicycle.core.rows import Array, coinciding
from hemicycle.diarization.picture.face_scores import FaceScorer
from hemicycle.diarization.picture.odds import FAMILIAR, SIGNIFICANT, probability
from hemicycle.diarization.picture.pairs import PairScorer, SegmentOverlaps, TrackSpeakerPairs
from hemicycle.diarization.picture.splitting import face_of_segments, other_faces
from hemicycle.diarization.picture.track_labels import TrackAssignment
from hemicycle.diarization.voice.speakers import Voices

_ROUNDS = 3
_SAME_TRACK = 4.0  # log odds that a face which goes on speaking gives to its speaker, per whole segment
_MOST_FOR_FACE = 3.0  # log odds that a familiar face is speaking, or an unfamiliar one is not
_FULL_VOICE_ODDS = 4.0
_SEGMENT_SECONDS = 1.5


class _Evidence(NamedTuple):
    pairs: TrackSpeakerPairs
    overlaps: SegmentOverlaps
    faces: FaceScorer


def fuse(voices: Voices, scorer: PairScorer, labels: Array, count: int | None) -> Array:
    """Labels from sound and picture, from those of the sound. Unchanged labels are the very array given.

    A speaker whom the face joined keeps one cluster for each way that they sound, so that each is scored by itself.
    """
    if not (scorer.pairs(labels)[0].odds > SIGNIFICANT).any():
        return labels
    clusters = labels
    for _ in range(_ROUNDS):
        revised = clusters if count else _split(voices, scorer, clusters)
        speakers = np.arange(revised.max() + 1) if count else _merger(voices, scorer, revised)
        revised = _smoothed(voices, scorer, revised, speakers)
        if np.array_equal(revised, clusters) or (count and revised.max() != clusters.max()):
            break
        clusters = revised
    revised = clusters if count else _merger(voices, scorer, clusters)[clusters]
    return labels if np.array_equal(revised, labels) else revised


def assign_tracks(voices: Voices, scorer: PairScorer, labels: Array) -> tuple[TrackAssignment, FaceScorer]:
    """Whose face each track is, and when it is the one speaking, by its lips and its embedding together."""
    pairs, _, faces = _evidence(voices, scorer, labels)
    whose = faces.of_pairs(pairs)
    familiar = whose[np.arange(len(pairs)), pairs.speaker].clip(-_MOST_FOR_FACE, _MOST_FOR_FACE)
    odds = pairs.odds + familiar * np.minimum(pairs.heard, 1)
    chosen = np.flatnonzero(odds > 0)
    owner = np.full(len(scorer.video.tracks), NOBODY)
    known = whose.max(1) > np.log(labels.max() + 1) + FAMILIAR
    owner[pairs.track[known]] = whose[known].argmax(1)
    chosen = chosen[np.argsort(pairs.heard[chosen], kind="stable")]
    owner[pairs.track[chosen]] = pairs.speaker[chosen]  # the last of a track's counts: that of most speech
    # Nobody is on screen twice, so the face beside a speaker's is another's, however alike they look.
    beside, speaking, _ = coinciding(scorer.video.tracks, on_air := pairs[chosen])
    twice = (owner[beside] == on_air.speaker[speaking]) & ~np.isin(beside, on_air.track)
    owner[beside[twice]] = NOBODY
    keys = zip(pairs.track[chosen].tolist(), pairs.speaker[chosen].tolist(), strict=True)
    return TrackAssignment(owner, dict(zip(keys, odds[chosen].tolist(), strict=True))), faces


def _evidence(voices: Voices, scorer: PairScorer, labels: Array) -> _Evidence:
    pairs, overlaps = scorer.pairs(labels)
    faces = FaceScorer(pairs, labels.max() + 1, voices.calibration.mistaken_share, scorer.calibration)
    return _Evidence(pairs, overlaps, faces)


def _against_faces(voices: Voices, labels: Array, faces: FaceScorer) -> Array:
    """(speakers, speakers) log odds from the sound that two are one, as they count against the faces'.

    A shout, a cold or a poor link misleads the voice far more often than its own odds allow. So beside a face that is
    recognised they count by their logarithm, as a Cauchy error would. Nothing so common makes two people sound alike,
    and a face that chats may keep time by chance, so the first few log odds for one speaker count in full.
    """
    odds = voices.merge_odds(labels)
    in_full = odds.clip(0, _FULL_VOICE_ODDS) if faces.recognises else odds
    return in_full + np.sign(odds) * np.log1p(np.abs(odds - in_full))


def _split(voices: Voices, scorer: PairScorer, labels: Array) -> Array:
    """A speaker with two faces becomes two, unless the voice outweighs that."""
    pairs, overlaps, faces = _evidence(voices, scorer, labels)
    shown, face_odds = other_faces(pairs, faces)
    face = face_of_segments(scorer.segments, labels, shown, face_odds * faces.recognises, pairs, overlaps)
    if not face.any():
        return labels
    trial = renumbered(np.where(face > 0, labels.max() + face, labels))
    _, firsts = np.unique(trial, return_index=True)
    own, parent = np.arange(len(firsts)), labels[firsts]
    main = own[np.unique(parent, return_index=True)[1]][parent]  # the part of each one's speaker that stays
    by_voice = _against_faces(voices, trial, faces)[own, main].clip(max=voices.calibration.most_against_faces)
    return renumbered(np.where(face_odds[face[firsts]] + by_voice > 0, main, own)[trial])


def _merger(voices: Voices, scorer: PairScorer, clusters: Array) -> Array:
    """Each cluster's speaker. Two with one face become one, unless their voices outweigh that."""
    speakers = np.arange(clusters.max() + 1)
    while True:
        faces = _evidence(voices, scorer, speakers[clusters]).faces
        by_face = faces.of_speakers()
        by_face = np.minimum(by_face, by_face.T)
        odds = np.where(by_face > SIGNIFICANT, by_face + _against_faces(voices, speakers[clusters], faces), 0)
        np.fill_diagonal(odds, 0)
        merger = paired(odds, 0)
        if merger.max() == speakers.max():
            return speakers
        speakers = merger[speakers]


def _smoothed(voices: Voices, scorer: PairScorer, clusters: Array, speakers: Array) -> Array:
    """Each segment is drawn to the clusters of the speaker whose face speaks, and away from one whose face is still."""
    pairs, overlaps, faces = _evidence(voices, scorer, speakers[clusters])
    whose = faces.of_pairs(pairs)
    sure = np.abs(pairs.odds)[:, None]
    # A still face rules its owner out as far as it is surely theirs, and says nothing for the others.
    pull = np.where(pairs.odds[:, None] > 0, whose.clip(-sure, sure), -(whose - SIGNIFICANT).clip(0, sure))
    pull /= np.sqrt(np.maximum(pairs.heard / _SEGMENT_SECONDS, 1))[:, None]  # its segments all rest on one track
    pull += _same_track(pairs, speakers.max() + 1)
    scores = voices.scores(clusters)
    weight = np.minimum(overlaps.seconds / _SEGMENT_SECONDS, 1)[:, None]
    np.add.at(scores, overlaps.segment, pull[:, speakers][overlaps.pair] * weight)
    return voices.smooth(scores)


def _same_track(pairs: TrackSpeakerPairs, speakers: int) -> Array:
    """(pairs, speakers): a few segments that a track speaks are likely its main speaker's too.

    Longer speech is left alone: under a fixed camera, one track may hold each who comes to the lectern.
    """
    speaks = probability(pairs.odds)
    seconds = np.zeros((pairs.track.max() + 1, speakers), np.float32)
    seconds[pairs.track, pairs.speaker] = pairs.heard * speaks
    pull = _SAME_TRACK * speaks * (2 - pairs.heard / _SEGMENT_SECONDS / 2).clip(0, 1)
    return pull[:, None] * (seconds / (seconds.sum(1, keepdims=True) + 1))[pairs.track]
