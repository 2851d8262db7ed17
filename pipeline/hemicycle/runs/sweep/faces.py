"""Face diarization, scored on excerpts that show a few people (Sarafianos et al., section 6.2)."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from hemicycle.archive.header import Recipe
from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Features
from hemicycle.interfaces.method import FaceClustering, FaceTrial
from hemicycle.runs.sweep.grid import Point
from hemicycle.runs.sweep.speakers import Case, Conventions, Projections, method_at
from hemicycle.scoring.compare import Reference, compare
from hemicycle.scoring.tally import Tally

DRAWS = 8  # excerpts for each session and number of faces


def score_faces(conventions: Conventions, task: tuple[Case, list[tuple[Point, Projections]]]) -> list[list[Tally]]:
    """A task: for each point, the tally of each of the session's excerpts."""
    (session, reference), fitted = task
    features = session.features()
    return [
        [tally for _, tally in face_trials(features, session.recipe, reference.turns, point, conventions)]
        for point, _ in fitted
    ]


def face_trials(
    features: Features, recipe: Recipe, shown: Turns, point: Point, conventions: Conventions
) -> Iterator[tuple[FaceTrial, Tally]]:
    """`shown` holds the shots of one person each. Those in which no face was detected are left out."""

    def method(truth: Turns) -> FaceClustering:
        return cast(FaceClustering, method_at(point, recipe, truth.speaker))  # the grid has checked that it is

    for truth in _excerpts(
        method(shown).shots_with_faces(features, shown[np.argsort(shown.start)]), point.excerpts.faces
    ):
        trial = method(truth).cluster_faces(features, truth, point.excerpts.true_threads)
        yield trial, compare(Reference(truth, truth), trial.found, *conventions)


def _excerpts(shown: Turns, count: int | None) -> Iterator[Turns]:
    """The same excerpts for every point, so that points are compared on equal terms."""
    people = np.unique(shown.speaker)
    if count is None and len(shown):
        yield shown
    elif count and count <= len(people):
        random = np.random.default_rng(count)
        for _ in range(DRAWS):
            yield shown[np.isin(shown.speaker, random.choice(people, count, replace=False))]
