"""Face diarization by the flsd method, scored on excerpts that show a few people (Sarafianos et al., section 6.2)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hemicycle.core.flsd import Scatter
from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Features, Rows, touches
from hemicycle.papers.flsd.clustering import candidate_counts
from hemicycle.papers.flsd.faces import DominantFaces, FaceClusters, cluster_faces, reduction
from hemicycle.papers.vision.watching import Changes, find_shots, shot_of
from hemicycle.runs.sweep.grid import Point
from hemicycle.runs.sweep.speakers import Case, Conventions, Projections, settings_at
from hemicycle.scoring.compare import Reference, compare
from hemicycle.scoring.tally import Tally

DRAWS = 8  # excerpts for each session and number of faces


class FaceTrial(NamedTuple):
    clusters: FaceClusters
    tally: Tally


def score_faces(conventions: Conventions, task: tuple[Case, list[tuple[Point, Projections]]]) -> list[list[Tally]]:
    (session, reference), fitted = task
    features = session.features()
    return [
        [trial.tally for trial in face_trials(features, reference.turns, point, conventions)] for point, _ in fitted
    ]


def face_trials(features: Features, shown: Turns, point: Point, conventions: Conventions) -> Iterator[FaceTrial]:
    """`shown` holds the shots of one person each. Those in which no face was detected are left out."""
    if DominantFaces not in features:
        return
    shots, all_faces = find_shots(features[Changes]), features[DominantFaces]
    shown = shown[np.argsort(shown.start)]
    instants = Rows(all_faces.start, all_faces.start + 1e-3)
    for truth in _excerpts(shown[touches(shown, instants)], point.excerpts.faces):
        settings = settings_at(point, truth.speaker)
        faces = all_faces[touches(instants, truth)]
        vectors, shot = faces.vectors(settings.flsd), shot_of(faces, shots)
        threads = truth.speaker[shot_of(faces, truth).clip(0)] if point.excerpts.true_threads else shot
        points = reduction(Scatter.of(vectors, threads), settings.flsd)(vectors) if settings.projection else vectors
        counts = candidate_counts(settings.speakers, settings.flsd.most_speakers)
        clusters = cluster_faces(points, shot, len(shots), counts)
        found = Turns(shots.start, shots.end, clusters.label, clusters.probability.max(1))[np.unique(shot)]
        yield FaceTrial(clusters, compare(Reference(truth, truth), found, *conventions))


def _excerpts(shown: Turns, count: int | None) -> Iterator[Turns]:
    """The same excerpts for every point, so that points are compared on equal terms."""
    people = np.unique(shown.speaker)
    if count is None and len(shown):
        yield shown
    elif count and count <= len(people):
        random = np.random.default_rng(count)
        for _ in range(DRAWS):
            yield shown[np.isin(shown.speaker, random.choice(people, count, replace=False))]
