"""The picture's part of the answer: shots, tracks with their speakers and thumbnails."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hemicycle.core.labelling import NOBODY, Labelling, Tracks, Turns
from hemicycle.core.rows import Array, coinciding
from hemicycle.diarization.picture.odds import probability
from hemicycle.video.tables import Thumbnails
from hemicycle.video.tracks import TrackedVideo

_SILENT_SECONDS = 3.0  # a face that stops speaking for less is not divided
_SURE = 2.0  # log odds that a face is the one speaking


class TrackAssignment(NamedTuple):
    owner: Array  # whose face each track is, or NOBODY
    speaks: dict[tuple[int, int], float]  # for a track that shows a speaker speaking, the log odds of it


def with_tracks(found: Labelling, video: TrackedVideo, assignment: TrackAssignment) -> Labelling:
    tracks, source = _tracks(video, found.turns, assignment)
    pairs = zip(source.tolist(), tracks.speaker.tolist(), strict=True)
    sure = np.array([assignment.speaks.get(pair, 0.0) for pair in pairs]) * tracks.speaking
    thumbnails, thumbnail_row = _placed(video.thumbnails, video.thumbnail_track, tracks, source)
    return replace(
        found,
        shots=video.shots,
        tracks=tracks[np.argsort(tracks.start, kind="stable")],
        thumbnails=_thumbnails(thumbnails, tracks.speaker[thumbnail_row], sure[thumbnail_row]),
    )


def _tracks(video: TrackedVideo, turns: Turns, assignment: TrackAssignment) -> tuple[Tracks, Array]:
    """The table's rows, and the track of each. A track is divided where its face starts or stops speaking."""
    owner, speaks = assignment
    met_track, met_turn, _ = coinciding(video.tracks, turns)
    bounds = np.searchsorted(met_track, np.arange(len(video.tracks) + 1))
    rows = []
    for track, (start, end) in enumerate(zip(video.tracks.start, video.tracks.end, strict=True)):
        during = turns[met_turn[bounds[track] : bounds[track + 1]]]
        own = during[np.array([(track, speaker) in speaks for speaker in during.speaker.tolist()], bool)]
        reached, last = start, None
        for begins, ends, speaker in zip(own.start, own.end.clip(max=end), own.speaker, strict=True):
            if begins - reached >= _SILENT_SECONDS:
                rows.append([reached, begins, track, False, owner[track]])
                reached, last = begins, None
            if ends > reached:
                if speaker != last:
                    rows.append([reached, ends, track, True, speaker])
                rows[-1][1], reached, last = ends, ends, speaker
        if last is None or end - reached >= _SILENT_SECONDS:
            rows.append([reached, end, track, False, owner[track]])
        rows[-1][1] = end
    begins, ends, tracks, speaking, speakers = np.array(rows, float).reshape(-1, 5).T
    corners = video.tracks.box[tracks.astype(int)].reshape(-1, 2, 2).cumsum(1).clip(0, 1)
    boxes = np.c_[corners[:, 0], corners[:, 1] - corners[:, 0]]
    return Tracks(begins, ends, boxes, speaking > 0, speakers.astype(int)), tracks.astype(int)


def _placed(instants: Thumbnails, track: Array, rows: Tracks, source: Array) -> tuple[Thumbnails, Array]:
    """The instants that fall in a row of their own track, and those rows."""
    apart = rows.end.max(initial=0) + 1  # gives each track a time line of its own
    row = np.searchsorted(rows.start + source * apart, instants.start + track * apart, "right") - 1
    placed = source[row] == track
    return instants[placed], row[placed]


def _thumbnails(thumbnails: Thumbnails, speaker: Array, sure: Array) -> dict[int, bytes]:
    """The best thumbnail among those that are most surely each speaker's."""
    order = np.argsort(thumbnails.quality * probability(sure - _SURE) ** 2, kind="stable")
    best = dict(zip(speaker[order].tolist(), order, strict=True))
    return {number: bytes(thumbnails.jpeg[row]) for number, row in best.items() if number != NOBODY}
