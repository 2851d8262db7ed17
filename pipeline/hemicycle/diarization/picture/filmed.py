"""Threads and labels for a session that has a picture, with or without sound. See docs/method-picture.md."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hemicycle.audio.segments import Segments
from hemicycle.core.flsd import Projection, Scatter
from hemicycle.core.labelling import NOBODY, Labelling, Turns
from hemicycle.core.rows import Features
from hemicycle.diarization.picture import fusion, soundless
from hemicycle.diarization.picture.pairs import Screen
from hemicycle.diarization.picture.track_labels import TrackAssignment, credit
from hemicycle.diarization.voice import speakers as voices
from hemicycle.models.calibration import VoiceCalibration
from hemicycle.video import embeddings as looks
from hemicycle.video.tracks import Film, assemble


def thread(features: Features, calibration: VoiceCalibration) -> dict[str, Scatter]:
    """Tracks are the faces' threads. The voices' are first-pass speakers, revised by the faces if these see cause."""
    film = assemble(features)
    scatters = {"face": Scatter.of(film.detections.look, film.detection_track)} if len(film.tracks) else {}
    if Segments not in features or not len(segments := features[Segments]):
        return scatters
    scatters["voice"] = voices.scatter(segments, calibration)
    if len(film.lips):
        # A projection fitted on the voices' own first pass vouches for its mistakes, so only cepstra get one.
        heard = voices.Voices.of(
            segments, calibration, voices.fit(scatters["voice"], calibration) if calibration.first_passes else None
        )
        screen = Screen(film, segments, looks.place(film.detections.look, looks.fit(scatters["face"])))
        labels = heard.cluster()
        if (revised := fusion.fuse(heard, screen, labels, None)) is not labels:
            scatters["voice"] = voices.scatter(segments, calibration, film.shots.start[1:], revised)
    return scatters


def label(
    features: Features, projections: Mapping[str, Projection], calibration: VoiceCalibration, count: int | None
) -> Labelling:
    film = assemble(features)
    if Segments not in features and len(film.lips):
        turns, assignment = soundless.label(film, looks.place(film.detections.look, projections.get("face")), count)
        return credit(Labelling(turns), film, assignment)
    if Segments not in features or not len(segments := features[Segments]):
        return credit(Labelling(Turns.empty()), film, _nobody(film))
    heard = voices.Voices.of(segments, calibration, projections.get("voice"))
    labels = heard.cluster(count)
    if not len(film.lips):
        return credit(heard.labelling(labels, count), film, _nobody(film))
    screen = Screen(film, segments, looks.place(film.detections.look, projections.get("face")))
    revised = fusion.fuse(heard, screen, labels, count)
    assignment, gallery = fusion.cast(heard, screen, revised)
    found = credit(heard.labelling(revised, count), film, assignment)
    metrics = {
        "sound_lag": screen.lag,
        "face_odds_alike": gallery.for_alike,
        "face_odds_unlike": gallery.for_unlike,
        "speakers_by_voice": float(labels.max() + 1),
    }
    return replace(found, metrics=found.metrics | metrics)


def _nobody(film: Film) -> TrackAssignment:
    return TrackAssignment(np.full(len(film.tracks), NOBODY), {})
