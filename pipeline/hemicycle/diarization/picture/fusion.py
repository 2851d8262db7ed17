"""Revising the voices' labels where faces give reason to. Where they give none, the labels stay as they are."""

import numpy as np

from hemicycle.audio.segments import Segments
from hemicycle.core.grouping import paired, renumbered
from hemicycle.core.labelling import BRIDGE_SECONDS, NOBODY
from hemicycle.core.rows import Array, coinciding
from hemicycle.diarization.picture.gallery import Gallery
from hemicycle.diarization.picture.pairs import Meetings, Screen, TrackSpeakerPairs
from hemicycle.diarization.picture.track_labels import TrackAssignment
from hemicycle.diarization.voice.speakers import Voices
from hemicycle.video.embeddings import distances

_ROUNDS = 2
_TELLING = 1.0  # log odds below which the picture changes nothing
_SURE_LIPS = 2.0  # log odds from which a face may found a speaker of its own
_SAME_TRACK = 4.0  # log odds that a face which goes on speaking gives to its speaker, per whole segment
_FAMILIAR = 1.5  # log odds from which a silent face is taken for a speaker's
_MOST_FOR_LOOK = 3.0  # log odds that a familiar face is speaking, or an unfamiliar one is not
_BREATH_SECONDS = 0.3
_SEGMENTS_PER_PAUSE = 10  # of one second
_SEGMENT_SECONDS = 1.5


def fuse(voices: Voices, screen: Screen, labels: Array, count: int | None) -> Array:
    """Labels from sound and picture, from those of the sound. Unchanged labels are the very array given."""
    for _ in range(_ROUNDS):
        revised = labels
        if not (screen.showings(labels)[0].odds > _TELLING).any():
            break
        if count is None:
            revised = _merged(voices, screen, _split(voices, screen, revised))
        revised = _smoothed(voices, screen, revised)
        if np.array_equal(revised, labels) or (count and revised.max() != labels.max()):
            break
        labels = revised
    return labels


def cast(voices: Voices, screen: Screen, labels: Array) -> tuple[TrackAssignment, Gallery]:
    """Whose face each track is, and when it is the one speaking, by its lips and its look together."""
    showings, _, gallery = _survey(voices, screen, labels)
    whose = gallery.of_showings(showings)
    familiar = whose[np.arange(len(showings)), showings.speaker].clip(-_MOST_FOR_LOOK, _MOST_FOR_LOOK)
    odds = showings.odds + familiar * np.minimum(showings.heard, 1)
    chosen = np.flatnonzero(odds > 0)
    owner = np.full(len(screen.film.tracks), NOBODY)
    known = whose.max(1) > np.log(labels.max() + 1) + _FAMILIAR
    owner[showings.track[known]] = whose[known].argmax(1)
    chosen = chosen[np.argsort(showings.heard[chosen], kind="stable")]
    owner[showings.track[chosen]] = showings.speaker[chosen]  # the last of a track's counts: that of most speech
    # Nobody is on screen twice, so the face beside a speaker's is another's, however alike they look.
    beside, speaking, _ = coinciding(screen.film.tracks, on_air := showings[chosen])
    twice = (owner[beside] == on_air.speaker[speaking]) & ~np.isin(beside, on_air.track)
    owner[beside[twice]] = NOBODY
    pairs = zip(showings.track[chosen].tolist(), showings.speaker[chosen].tolist(), strict=True)
    return TrackAssignment(owner, dict(zip(pairs, odds[chosen].tolist(), strict=True))), gallery


def _survey(voices: Voices, screen: Screen, labels: Array) -> tuple[TrackSpeakerPairs, Meetings, Gallery]:
    showings, meetings = screen.showings(labels)
    return showings, meetings, Gallery(showings, labels.max() + 1, voices.calibration.mistaken_share)


def _split(voices: Voices, screen: Screen, labels: Array) -> Array:
    """A speaker with two faces becomes two, unless the voice outweighs that."""
    showings, meetings, gallery = _survey(voices, screen, labels)
    shown, face_odds = _other_faces(showings, gallery)
    face = _face_of_segments(screen.segments, labels, shown * (face_odds < -_TELLING)[shown], showings, meetings)
    if not face.any():
        return labels
    trial = renumbered(np.where(face > 0, labels.max() + face, labels))
    _, firsts = np.unique(trial, return_index=True)
    own, parent = np.arange(len(firsts)), labels[firsts]
    main = own[np.unique(parent, return_index=True)[1]][parent]  # the part of each one's speaker that stays
    by_voice = voices.evidence(trial)[own, main].clip(max=voices.calibration.most_against_faces)
    return renumbered(np.where(face_odds[face[firsts]] + by_voice > 0, main, own)[trial])


def _face_of_segments(
    segments: Segments, labels: Array, face: Array, showings: TrackSpeakerPairs, meetings: Meetings
) -> Array:
    """Each segment goes with the nearest speaking face of its turn, where a pause counts as a long way."""
    shown = (showings.odds[meetings.showing] > 0) & (meetings.seconds > segments.heard[meetings.segment] / 2)
    anchor = np.full(len(labels), NOBODY)
    anchor[meetings.segment[shown]] = face[meetings.showing[shown]]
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


def _other_faces(showings: TrackSpeakerPairs, gallery: Gallery) -> tuple[Array, Array]:
    """Each showing's face, and each face's log odds of being its speaker's. Face 0 is the main one of every speaker."""
    face, odds = np.zeros(len(showings), int), [0.0]
    sure = np.flatnonzero(showings.odds > _SURE_LIPS)
    for speaker in np.unique(showings.speaker[sure]):
        own = sure[showings.speaker[sure] == speaker]
        alike = gallery.odds(distances(showings.look[own], showings.look[own]), doubted=speaker)
        np.fill_diagonal(alike, 0)
        left, main = np.arange(len(own)), None
        while len(left):
            near = alike[np.ix_(left, left)] > -_TELLING
            together = near[(near @ showings.heard[own[left]]).argmax()]
            group, left = left[together], left[~together]
            if main is None:
                main = group
            else:
                face[own[group]] = len(odds)
                odds.append(max(alike[np.ix_(group, main)].max(), -showings.odds[own[group]].max()))
    return face, np.array(odds)


def _merged(voices: Voices, screen: Screen, labels: Array) -> Array:
    """Two speakers with one face become one, unless their voices outweigh that."""
    while True:
        by_face = _survey(voices, screen, labels)[2].of_speakers()
        by_face = np.minimum(by_face, by_face.T)
        odds = np.where(by_face > _TELLING, by_face + voices.evidence(labels), 0)
        np.fill_diagonal(odds, 0)
        merger = paired(odds, 0)
        if merger.max() == labels.max():
            return labels
        labels = merger[labels]


def _smoothed(voices: Voices, screen: Screen, labels: Array) -> Array:
    """Each segment is drawn to the speaker whose face speaks during it, and away from one whose face is still."""
    showings, meetings, gallery = _survey(voices, screen, labels)
    whose = gallery.of_showings(showings)
    sure = np.abs(showings.odds)[:, None]
    # A still face rules its owner out as far as it is surely theirs, and says nothing for the others.
    say = np.where(showings.odds[:, None] > 0, whose.clip(-sure, sure), -(whose - _TELLING).clip(0, sure))
    say /= np.sqrt(np.maximum(showings.heard / _SEGMENT_SECONDS, 1))[:, None]  # its segments all rest on one look
    say += _same_track(showings, labels.max() + 1)
    scores = voices.scores(labels)
    np.add.at(
        scores, meetings.segment, say[meetings.showing] * np.minimum(meetings.seconds / _SEGMENT_SECONDS, 1)[:, None]
    )
    return voices.smooth(scores)


def _same_track(showings: TrackSpeakerPairs, speakers: int) -> Array:
    """(showings, speakers): a few segments that a track speaks are likely its main speaker's too.

    Longer speech is left alone: under a fixed camera, one track may hold each who comes to the lectern.
    """
    speaks = 1 / (1 + np.exp(-showings.odds))
    seconds = np.zeros((showings.track.max() + 1, speakers), np.float32)
    seconds[showings.track, showings.speaker] = showings.heard * speaks
    pull = _SAME_TRACK * speaks * (2 - showings.heard / _SEGMENT_SECONDS / 2).clip(0, 1)
    return pull[:, None] * (seconds / (seconds.sum(1, keepdims=True) + 1))[showings.track]
