"""Threads and labels for a session that has a picture, with or without sound. See docs/method-picture.md."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hemicycle.audio.segments import Segments
from hemicycle.core.flsd import Projection, Scatter
from hemicycle.core.labelling import NOBODY, Labelling, Turns
from hemicycle.core.rows import Features
from hemicycle.diarization import voice as voices
from hemicycle.diarization.picture import fusion, soundless
from hemicycle.diarization.picture.faceprints import faceprints
from hemicycle.diarization.picture.pairs import PairScorer
from hemicycle.diarization.picture.track_labels import TrackAssignment, with_tracks
from hemicycle.diarization.picture.unheard import with_unheard
from hemicycle.models.calibration import VoiceCalibration
from hemicycle.video.face_calibration import FaceCalibration
from hemicycle.video.tracks import TrackedVideo, assemble


def thread(
    features: Features, segments: Segments | None, calibration: VoiceCalibration, faces: FaceCalibration
) -> dict[str, Scatter]:
    """Tracks are the faces' threads. The voices' are first-pass speakers, revised by the faces if these see cause."""
    video = assemble(features)
    scatters = {"face": Scatter.of(video.embeddings.embedding, video.embedding_track)} if len(video.embeddings) else {}
    if not segments:
        return scatters
    scatters["voice"] = voices.scatter(segments, calibration)
    if len(video.lips) and len(video.embeddings):
        heard = voices.Voices.of(segments, calibration, None)
        scorer = PairScorer(video, segments, faces, faces.fit(scatters["face"]))
        labels = heard.cluster()
        if (revised := fusion.fuse(heard, scorer, labels, None)) is not labels:
            scatters["voice"] = voices.scatter(segments, calibration, video.shots.start[1:], revised)
    return scatters


def label(
    features: Features,
    segments: Segments | None,
    projections: Mapping[str, Projection],
    calibration: VoiceCalibration,
    faces: FaceCalibration,
    count: int | None,
) -> Labelling:
    video = assemble(features)
    if segments is None and len(video.lips):
        turns, assignment = soundless.label(video, faces, projections.get("face"), count)
        return _with_faces(Labelling(turns), video, assignment, faces)
    if not segments:
        return with_tracks(Labelling(Turns.empty()), video, _nobody(video))
    heard = voices.Voices.of(segments, calibration, projections.get("voice"))
    labels = heard.cluster(count)
    if not len(video.lips):
        return with_tracks(voices.labelling(heard, labels, count), video, _nobody(video))
    scorer = PairScorer(video, segments, faces, projections.get("face"))
    revised = fusion.fuse(heard, scorer, labels, count)
    assignment, face_scorer = fusion.assign_tracks(heard, scorer, revised)
    found = voices.labelling(heard, revised, count)
    turns, assignment = with_unheard(found.turns, assignment, scorer, face_scorer, new_speakers=count is None)
    found = _with_faces(replace(found, turns=turns), video, assignment, faces)
    metrics = {
        "sound_lag": scorer.lag,
        "face_odds_alike": face_scorer.for_alike,
        "face_odds_unlike": face_scorer.for_unlike,
        "speakers_by_voice": float(labels.max() + 1),
    }
    return replace(found, metrics=found.metrics | metrics)


def _with_faces(
    found: Labelling, video: TrackedVideo, assignment: TrackAssignment, faces: FaceCalibration
) -> Labelling:
    prints = faceprints(video, found.turns, assignment, faces) if faces.recognises else {}
    return replace(with_tracks(found, video, assignment), faceprints=prints)


def _nobody(video: TrackedVideo) -> TrackAssignment:
    return TrackAssignment(np.full(len(video.tracks), NOBODY), {})
