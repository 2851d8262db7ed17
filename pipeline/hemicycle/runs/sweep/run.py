"""A whole sweep: extract, then fit, label and score at every point of the grid."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from typing import TypeVar

from hemicycle.core.needs import Needs
from hemicycle.core.progress import Progress, log
from hemicycle.core.wording import counted, some
from hemicycle.engines.base import Engine
from hemicycle.errors import HemicycleError, UsageError
from hemicycle.runs.driver.request import Request
from hemicycle.runs.sweep.faces import score_faces
from hemicycle.runs.sweep.features import Extracted, extracted, sharing_features
from hemicycle.runs.sweep.grid import SESSION, VOICE_MODEL, Grid, Point
from hemicycle.runs.sweep.speakers import Case, Conventions, Projections, fit_points, score_speakers
from hemicycle.scoring.compare import Reference
from hemicycle.scoring.references import read_faces_shown, read_references
from hemicycle.scoring.tally import Tally

Item = TypeVar("Item")
Result = dict[str, str | float]
"""A point's labels, a session, the voice model, and the figures of one trial."""

_MOST_POINTS_A_TASK = 24
_TASKS_A_WORKER = 2
_MOST_TASKS_A_WORKER = 8  # in a wave, whose projections the driver holds between fitting and scoring
_NEEDS = Needs(memory=2 << 30, seconds=6 * 3600)


@dataclass
class Sweep:
    results: list[Result] = field(default_factory=list)
    failures: set[str] = field(default_factory=set)


def sweep(
    grid: Grid, request: Request, references: Path, conventions: Conventions, engine: Engine, progress: Progress
) -> Sweep:
    """Score every point on every input that has a reference. Features are kept under the request's `out`."""
    done = Sweep()
    for group in sharing_features(grid.points, request):
        sessions, failures = extracted(request, group, engine, progress)
        done.failures.update(map(str, failures))
        if sessions:
            cases = cases_of(sessions, references, grid.subject)
            trials = _Trials(grid.subject, sessions, cases, conventions, engine, progress, done.failures.add)
            done.results += (result | {VOICE_MODEL: group.voice_model} for result in trials.results(group.points))
    return done


def cases_of(sessions: Sequence[Extracted], place: Path, subject: str) -> list[Case]:
    """The sessions that have a reference."""
    names = [session.entry.session for session in sessions]
    if subject == "faces":
        files = {name: (place if place.is_dir() else place.parent) / f"{name}.shots.csv" for name in names}
        references = {name: Reference(read_faces_shown(file)) for name, file in files.items() if file.exists()}
    else:
        references = read_references(place, names)
    if not references.keys() & names:
        example = f"{names[0]}.{'shots.csv' if subject == 'faces' else 'rttm'}"
        raise UsageError(f"{place} holds no reference for these recordings, such as {example}")
    if unscored := [name for name in names if name not in references]:
        log.warning("Not scored, no reference: %s", some(unscored))
    return [
        Case(session, references[name]) for name, session in zip(names, sessions, strict=True) if name in references
    ]


@dataclass(frozen=True)
class _Trials:
    """Scores the points that one archive of features serves. A failed task costs only its own scores."""

    subject: str
    sessions: list[Extracted]
    cases: list[Case]
    conventions: Conventions
    engine: Engine
    progress: Progress
    fail: Callable[[str], None]

    def results(self, points: list[Point]) -> Iterator[Result]:
        """In the order of the grid, whichever task finishes first."""
        stage = f"Trying {counted(len(points), 'combination')} on {counted(len(self.cases), 'session')}"
        self.progress.begin(stage, len(points) * len(self.cases))
        workers = self.engine.capacity()
        size = min(math.ceil(len(points) / (_TASKS_A_WORKER * workers)), _MOST_POINTS_A_TASK)
        for wave in _batched(points, size * workers * _MOST_TASKS_A_WORKER):
            tallies = self._scored(self._fitted(wave, size), size)
            for point, name in product(wave, (case.session.entry.session for case in self.cases)):
                for tally in tallies.get((point, name), []):
                    yield {**point.labels, SESSION: name, **tally.figures()}

    def _fitted(self, points: list[Point], size: int) -> list[tuple[Point, Projections]]:
        wanting = [
            point
            for point in points
            if self.subject == "speakers" and self.sessions[0].recipe.method_with(point.choices).uses_archive_projection
        ]
        fitted: dict[Point, Projections] = {point: {} for point in points}
        for batch, outcome in self.engine.map(partial(fit_points, self.sessions), _batched(wanting, size), _NEEDS):
            if isinstance(outcome.result, HemicycleError):
                self.fail(f"All recordings: some combinations could not be fitted: {outcome.result}")
                self.progress.advance(len(batch) * len(self.cases))
                for point in batch:
                    del fitted[point]
            else:
                fitted.update(zip(batch, outcome.result, strict=True))
        return list(fitted.items())

    def _scored(self, fitted: list[tuple[Point, Projections]], size: int) -> dict[tuple[Point, str], list[Tally]]:
        score = partial(score_speakers if self.subject == "speakers" else score_faces, self.conventions)
        tasks = ((case, batch) for batch in _batched(fitted, size) for case in self.cases)
        tallies = {}
        for (case, batch), outcome in self.engine.map(score, tasks, _NEEDS):
            entry = case.session.entry
            if isinstance(outcome.result, HemicycleError):
                self.fail(f"{entry.recording.source}: some combinations could not be scored: {outcome.result}")
            else:
                for (point, _), trials in zip(batch, outcome.result, strict=True):
                    tallies[point, entry.session] = trials
            self.progress.advance(len(batch))
        return tallies


def _batched(items: list[Item], size: int) -> Iterator[list[Item]]:
    return (items[first : first + size] for first in range(0, len(items), size))
