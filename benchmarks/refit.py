"""Fit the two things that the published methods learn from labelled video, and write them into the package.

    python -m benchmarks.refit VIDEO... --work DIR

Each video needs SESSION.shots.csv beside it. Do not score the methods on the videos that they were fitted on.
"""

import itertools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args, get_type_hints

import click
import numpy as np

from hemicycle.core.labelling import NOBODY
from hemicycle.core.progress import Progress
from hemicycle.core.rows import Array
from hemicycle.core.settings import ReidSettings
from hemicycle.engines import open_engine
from hemicycle.errors import HemicycleError, UsageError
from hemicycle.papers.flsd import weight
from hemicycle.papers.flsd.weight import Trial, fit_lines
from hemicycle.papers.reid import gallery
from hemicycle.papers.reid.keyfaces import Keyfaces, models_of, shot_subjects
from hemicycle.papers.reid.threshold_search import best_threshold
from hemicycle.papers.vision.watching import Changes, find_shots
from hemicycle.runs.driver.request import Request
from hemicycle.runs.sweep.faces import face_trials
from hemicycle.runs.sweep.features import extracted, sharing_features
from hemicycle.runs.sweep.grid import Excerpts, Point
from hemicycle.runs.sweep.run import cases_of
from hemicycle.runs.sweep.speakers import Case, Conventions

_EXCERPT_FACES = range(2, weight.MOST_CLUSTERS + 2)


def weight_trials(cases: Sequence[Case]) -> Iterator[Trial]:
    for session, reference in cases:
        features = session.features()
        for count in _EXCERPT_FACES:
            point = Point({}, {"method": "flsd"}, False, Excerpts(count))
            for trial, tally in face_trials(features, session.recipe, reference.turns, point, Conventions(0, 0)):
                yield Trial(
                    int(trial.metrics["face_clusters"]),
                    trial.metrics["face_spread_ratio"],
                    tally.figures()["dar"] / 100,
                )


def fit_thresholds(cases: Sequence[Case]) -> dict[str, float]:
    """For each pattern, grid, descriptor and distance, the threshold with the best F_reid over pairs of shots."""
    subjects, people = zip(*map(_labelled_subjects, cases), strict=True)
    choices = {name: get_args(kind) for name, kind in get_type_hints(ReidSettings).items()}
    thresholds = {}
    for pattern, grid, descriptor in itertools.product(choices["pattern"], choices["grid"], choices["descriptor"]):
        models = [
            models_of(faces, ReidSettings(pattern=pattern, grid=grid, descriptor=descriptor)) for faces in subjects
        ]
        for distance in choices["distance"]:
            settings = ReidSettings(pattern=pattern, grid=grid, descriptor=descriptor, distance=distance)
            thresholds[gallery.threshold_name(settings)] = best_threshold(models, people, distance)
    return thresholds


def _labelled_subjects(case: Case) -> tuple[list[Keyfaces], Array]:
    features, shown = case.session.features(), case.reference.turns
    subjects = shot_subjects(features[Keyfaces], find_shots(features[Changes])) if Keyfaces in features else []
    if len(subjects) < 2:
        raise UsageError(f"{case.session.entry.session} has fewer than two shots of a frontal face")
    middles = np.array([[subject.end[len(subject) // 2]] for subject in subjects])
    within = (shown.start < middles) & (middles <= shown.end)
    return subjects, np.where(within.any(1), shown.speaker[within.argmax(1)], NOBODY)


def _cases(videos: Sequence[Path], work: Path, method: str) -> list[Case]:
    unfitted = {"method": method, "flsd": {"cluster_weight": 0}, "reid": {"threshold": 0}}
    point = Point({}, unfitted, False, Excerpts())
    cases = []
    with open_engine() as engine:
        for video in videos:
            request = Request.of([video], work, {}, None, None)
            [group] = sharing_features([point], request)
            sessions, failures = extracted(request, group, engine, Progress())
            if failures:
                raise UsageError(str(failures[0]))
            cases += cases_of(sessions, video.parent, "faces")
    return cases


@click.command(help=__doc__)
@click.argument("videos", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--work", required=True, type=Path, metavar="DIR", help="Keeps the features, like a sweep's --out.")
def refit(videos: Sequence[Path], work: Path) -> None:
    try:
        trials = list(weight_trials(_cases(videos, work, "flsd")))
        if not trials:
            raise UsageError("None of the videos shows the faces of two people")
        fitted = {weight.FITTED: fit_lines(trials), gallery.FITTED: fit_thresholds(_cases(videos, work, "reid"))}
    except HemicycleError as error:
        raise click.ClickException(str(error)) from error
    for file, values in fitted.items():
        file.write_text(json.dumps(values, indent=1) + "\n")
        click.echo(f"Wrote {file}")


if __name__ == "__main__":
    refit()
