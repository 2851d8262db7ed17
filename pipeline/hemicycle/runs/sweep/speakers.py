"""The tasks that label and score whole sessions. Each takes several points, to read the features once for them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hemicycle.archive.header import Recipe
from hemicycle.core.flsd import Projection, Scatter
from hemicycle.core.labelling import bridge
from hemicycle.core.rows import Array
from hemicycle.core.settings import MAX_SPEAKERS, Settings
from hemicycle.interfaces.method import Method
from hemicycle.runs.stages.fit import added
from hemicycle.runs.sweep.features import Extracted
from hemicycle.runs.sweep.grid import Point
from hemicycle.scoring.compare import Reference, compare
from hemicycle.scoring.tally import Tally

Projections = dict[str, Projection]


class Case(NamedTuple):
    session: Extracted
    reference: Reference


class Conventions(NamedTuple):
    collar: float
    bridge: float


def method_at(point: Point, recipe: Recipe, speakers: Array) -> Method:
    """`speakers` are those of the reference's turns."""
    count = int(np.clip(len(np.unique(speakers)), 1, MAX_SPEAKERS))
    return recipe.method_with(point.choices | {"speakers": count} if point.count_given else point.choices)


def fit_points(sessions: Sequence[Extracted], points: Sequence[Point]) -> list[Projections]:
    """Each point's projections over all the sessions, as a run would fit them."""
    methods = [sessions[0].recipe.method_with(point.choices) for point in points]
    threading = {method.thread_settings(): method for method in methods}
    totals: dict[Settings, dict[str, Scatter]] = {settings: {} for settings in threading}
    for session in sessions:
        features = session.features()
        totals = {settings: added([total, threading[settings].thread(features)]) for settings, total in totals.items()}
    return [method.fit(totals[method.thread_settings()]) for method in methods]


def score_speakers(conventions: Conventions, task: tuple[Case, list[tuple[Point, Projections]]]) -> list[list[Tally]]:
    """A task: for each point, a list of the session's one tally."""
    (session, reference), fitted = task
    features = session.features()

    def tally(point: Point, projections: Projections) -> Tally:
        found = method_at(point, session.recipe, reference.turns.speaker).label_within_bounds(features, projections)
        return compare(reference, bridge(found.turns), *conventions)

    return [[tally(*point)] for point in fitted]
