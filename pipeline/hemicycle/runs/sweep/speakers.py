"""The tasks that label and score whole sessions. Each takes several points, to read the features once for them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from hemicycle.core.flsd import Projection, Scatter
from hemicycle.core.labelling import bridge
from hemicycle.core.method import method_for
from hemicycle.core.rows import Array
from hemicycle.core.settings import MAX_SPEAKERS, FlsdSettings, Settings, settings_from
from hemicycle.runs.stages.fit import added
from hemicycle.runs.sweep.features import Extracted
from hemicycle.runs.sweep.grid import Point
from hemicycle.scoring.compare import Reference, compare
from hemicycle.scoring.tally import Tally

Projections = dict[str, Projection]

_AFTER_THREADING = (
    "most_speakers",
    "face_reduction",
    "face_dimensions",
    "lip_threshold",
    "cluster_weight",
    "core_fusion",
)


class Case(NamedTuple):
    session: Extracted
    reference: Reference


class Conventions(NamedTuple):
    collar: float
    bridge: float


def settings_at(point: Point, speakers: Array) -> Settings:
    """`speakers` are those of the reference's turns."""
    count = int(np.clip(len(np.unique(speakers)), 1, MAX_SPEAKERS))
    return settings_from(point.choices | {"speakers": count} if point.count_given else point.choices)


def fit_points(sessions: Sequence[Extracted], points: Sequence[Point]) -> list[Projections]:
    """Each point's projections over all the sessions, as a run would fit them."""
    every = [settings_from(point.choices) for point in points]
    totals: dict[Settings, dict[str, Scatter]] = {threading_of(settings): {} for settings in every}
    for session in sessions:
        features = session.features()
        totals = {way: added([total, method_for(way).thread(features, way)]) for way, total in totals.items()}
    return [method_for(settings).fit(totals[threading_of(settings)], settings) for settings in every]


def threading_of(settings: Settings) -> Settings:
    """The settings with the defaults of those that only later steps read, so that points can share their threads."""
    flsd = replace(settings.flsd, **{name: getattr(FlsdSettings(), name) for name in _AFTER_THREADING})
    return replace(settings, speakers=None, flsd=flsd)


def score_speakers(conventions: Conventions, task: tuple[Case, list[tuple[Point, Projections]]]) -> list[list[Tally]]:
    (session, reference), fitted = task
    features = session.features()

    def tally(point: Point, projections: Projections) -> Tally:
        settings = settings_at(point, reference.turns.speaker)
        found = method_for(settings).label(features, projections, settings)
        return compare(reference, bridge(found.turns), *conventions)

    return [[tally(*point)] for point in fitted]
