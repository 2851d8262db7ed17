"""Each speaker's faceprint: the mean embedding of the face that is seen to speak their words."""

import numpy as np

from hemicycle.core.grouping import unit
from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Array, Rows, coinciding
from hemicycle.diarization.picture.track_labels import TrackAssignment
from hemicycle.video.face_calibration import FaceCalibration, distances
from hemicycle.video.tracks import TrackedVideo

_AROUND_SECONDS = 0.5  # an embedding this near a turn belongs to it
_MOST_EMBEDDINGS = 200  # of one speaker, the surest; this keeps the work linear in the session's length
_MOST_ODDS = 6.0  # that one track counts for
_LEAST_ODDS = 2.0  # of all the tracks behind a faceprint
_LEAST_SHARE = 2 / 3  # of a speaker's evidence, which their main face must have


def faceprints(
    video: TrackedVideo, turns: Turns, assignment: TrackAssignment, calibration: FaceCalibration
) -> dict[int, Array]:
    """By speaker, unprojected and of unit length. A speaker who shows no face clearly, or several, gets none."""
    rows = video.embeddings
    row, turn, _ = coinciding(Rows(rows.start - _AROUND_SECONDS, rows.end + _AROUND_SECONDS), turns)
    track, speaker = video.embedding_track[row], turns.speaker[turn]
    odds = np.array([assignment.speaks.get(pair, 0.0) for pair in zip(track.tolist(), speaker.tolist(), strict=True)])
    found = {}
    for number in np.unique(speaker[odds > 0]).tolist():
        own = np.flatnonzero((speaker == number) & (odds > 0))
        own = own[np.argsort(-odds[own], kind="stable")[:_MOST_EMBEDDINGS]]
        weight = odds[own].clip(max=_MOST_ODDS) / np.bincount(track[own])[track[own]]
        points = rows.embedding[row[own]].astype(np.float32)
        centre = points[((distances(points, points) < calibration.same_person) @ weight).argmax()]
        for _ in range(2):  # the mean of a few views is nearer to the others than any one view is
            main = weight * (distances(points, centre[None])[:, 0] < calibration.same_person)
            centre = unit(main @ points)
        if main.sum() >= max(_LEAST_ODDS, _LEAST_SHARE * weight.sum()):
            found[number] = centre.astype(np.float32)
    return found
