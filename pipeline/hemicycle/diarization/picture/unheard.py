"""Speech that the sound's own detector missed, found where a mouth keeps time with the sound all the same."""

from typing import NamedTuple

import numpy as np

from hemicycle.core.grouping import sums
from hemicycle.core.intervals import Intervals, common, less, united
from hemicycle.core.labelling import NOBODY, Turns, bridge
from hemicycle.core.rows import Array, Rows, coinciding
from hemicycle.diarization.picture.face_scores import FaceScorer
from hemicycle.diarization.picture.odds import FAMILIAR, probability
from hemicycle.diarization.picture.pairs import PairScorer, TrackSpeakerPairs
from hemicycle.diarization.picture.soundless import cluster_faces
from hemicycle.diarization.picture.track_labels import TrackAssignment
from hemicycle.video import speaking

_MOST_HEARD = 0.4  # of a clip of lips; with more speech in it, its timing says nothing of the rest
_SHARES = np.linspace(0.05, 0.9, 18)  # of the mouths that move outside speech, those that may be speaking
_SESSION_ODDS = 5.0  # log odds needed to believe that any are
_REACH_SECONDS = 1.0  # before and after a clip, for which it stands
_CUTAWAY_SECONDS = 6.0  # a speaker who is seen speaking again this soon, with nobody heard between, went on


class _Found(NamedTuple):
    track: Array
    odds: Array  # that it speaks
    spans: list[Intervals]


def with_unheard(
    turns: Turns, assignment: TrackAssignment, scorer: PairScorer, faces: FaceScorer, new_speakers: bool
) -> tuple[Turns, TrackAssignment]:
    """The turns and tracks, with such speech added where there was none. Unknown faces may become new speakers."""
    if not (found := _speaking_tracks(scorer)):
        return turns, assignment
    speaker = _speakers(found, assignment, scorer, faces, turns.speaker.max() + 1 if new_speakers else None)
    taken = united(zip(turns.start.tolist(), turns.end.tolist(), strict=True))
    owner, speaks, rows = assignment.owner.copy(), dict(assignment.speaks), []
    for one in np.argsort(-found.odds, kind="stable"):
        if speaker[one] != NOBODY and (spans := less(found.spans[one], taken)):
            key, odds = (int(found.track[one]), int(speaker[one])), float(found.odds[one])
            owner[key[0]], speaks[key] = key[1], max(odds, speaks.get(key, 0))
            rows += [(*span, key[1], probability(odds)) for span in spans]
            taken = united(taken + spans)
    if not rows:
        return turns, assignment
    return bridge(_through_cutaways(turns, Turns.of(rows))), TrackAssignment(owner, speaks)


def _speaking_tracks(scorer: PairScorer) -> _Found | None:
    """Mouths also move in a recess, and some then keep time by chance. So the share that speak is estimated first."""
    video = scorer.video
    row, _, seconds = coinciding(video.lips, scorer.segments)
    unheard = np.bincount(row, seconds, len(video.lips)) < _MOST_HEARD * video.lips.seconds
    moving = speaking.prior(video)[video.lips_track] + speaking.from_motion(video.lips.motion, video.lips.stir) > 0
    if not (chosen := unheard & moving).any():
        return None
    lips = video.lips[chosen]
    tracks, member_of = np.unique(video.lips_track[chosen], return_inverse=True)
    steps = sums(member_of, lips.steps)
    timing = speaking.from_timing(sums(member_of, lips.sync * lips.steps[:, None]) / steps[:, None], steps, scorer.lag)
    support = np.logaddexp(np.log1p(-_SHARES)[:, None], np.log(_SHARES)[:, None] + timing).sum(1)
    if support.max() < _SESSION_ODDS:
        return None
    share = _SHARES[support.argmax()]
    odds = timing + np.log(share / (1 - share))
    spans = [
        common(_around(lips[member_of == one]), [(video.tracks.start[tracks[one]], video.tracks.end[tracks[one]])])
        for one in np.flatnonzero(odds > 0)
    ]
    return _Found(tracks[odds > 0], odds[odds > 0], spans)


def _around(clips: Rows) -> Intervals:
    return united(zip((clips.start - _REACH_SECONDS).tolist(), (clips.end + _REACH_SECONDS).tolist(), strict=True))


def _speakers(
    found: _Found, assignment: TrackAssignment, scorer: PairScorer, faces: FaceScorer, first_new: int | None
) -> Array:
    """Each track's speaker: its owner, or one with the same face, or a new one; else NOBODY."""
    speaker, spans = assignment.owner[found.track], scorer.video.tracks[found.track]
    embedding, described = scorer.track_embeddings(found.track)
    pairs = TrackSpeakerPairs(
        spans.start, spans.end, found.track, speaker, spans.seconds, found.odds, embedding, described
    )
    whose = faces.of_pairs(pairs)
    speaker = np.where((speaker == NOBODY) & (whose.max(1) > FAMILIAR), whose.argmax(1), speaker)
    if first_new is not None and (new := (speaker == NOBODY) & described).any():
        speaker[new] = first_new + cluster_faces(embedding[new], scorer.calibration, None)
    return speaker


def _through_cutaways(heard: Turns, added: Turns) -> Turns:
    turns = Turns.join([heard, added])
    order = np.argsort(turns.start, kind="stable")
    turns, is_added = turns[order], order >= len(heard)
    gaps = turns.start[1:] - turns.end[:-1]
    goes_on = (np.diff(turns.speaker) == 0) & (is_added[1:] | is_added[:-1]) & (gaps > 0) & (gaps < _CUTAWAY_SECONDS)
    turns.end[:-1][goes_on] = turns.start[1:][goes_on]
    return turns
