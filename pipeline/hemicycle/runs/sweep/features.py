"""The features of a sweep: one ordinary archive for each way of extracting that the grid needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from hemicycle.archive.entry import Entry, digest
from hemicycle.archive.failures import Failure
from hemicycle.archive.header import Recipe
from hemicycle.archive.reader import Archive
from hemicycle.archive.store import FeatureStore
from hemicycle.core.progress import Progress
from hemicycle.core.rows import Features
from hemicycle.core.settings import MODEL_SETTINGS
from hemicycle.engines.base import Engine
from hemicycle.runs.driver.recipe import choose_recipe
from hemicycle.runs.driver.request import Request
from hemicycle.runs.driver.run import run
from hemicycle.runs.sweep.grid import Point


@dataclass(frozen=True)
class Extracted:
    entry: Entry
    store: FeatureStore
    recipe: Recipe

    def features(self) -> Features:
        return self.store.read_features(self.entry)


@dataclass(frozen=True)
class FeatureGroup:
    """The points that one archive of features serves."""

    name: str  # of its folder: the method, the modality, and a digest of all else that extraction reads
    recipe: Recipe
    modality: str
    points: list[Point] = field(default_factory=list)

    @property
    def voice_model(self) -> str:
        """Empty for a method that takes none."""
        return self.recipe.voice_model if "voice" in self.recipe.models else ""


def sharing_features(points: Sequence[Point], request: Request) -> list[FeatureGroup]:
    """The points in groups whose extractors and streams are the same."""
    one_modality = len({point.choices.get("modality", "both") for point in points}) == 1

    @cache
    def recipe_for(*chosen: tuple[str, str]) -> Recipe:
        return choose_recipe(replace(request, choices=dict(chosen)), None)

    groups: dict[str, FeatureGroup] = {}
    for point in points:
        recipe = recipe_for(
            *((name, point.choices[name]) for name in ("method", *MODEL_SETTINGS) if name in point.choices)
        )
        method = recipe.method_with(point.choices)
        modality = "both" if method.filters_modality and not one_modality else method.settings.modality
        sound = method.settings.audio_track, method.settings.audio_channel
        key = digest(*sound, [extractor.signature() for extractor in method.extractors()])
        name = f"{recipe.method}-{modality}-{key[:8]}"
        groups.setdefault(name, FeatureGroup(name, recipe, modality)).points.append(point)
    return list(groups.values())


def extracted(
    request: Request, group: FeatureGroup, engine: Engine, progress: Progress
) -> tuple[list[Extracted], list[Failure]]:
    """Bring the group's archive up to date with the inputs, which decodes only what it lacks.

    Every session is labelled, so that one whose features are damaged fails here, and not in each later task.
    """
    root = request.out / f"features/{group.name}"
    choices = group.points[0].choices | {"modality": group.modality}
    summary = run(replace(request, out=root, choices=choices, relabel=True, retry_failed=True), engine, progress)
    archive = Archive(root.uri)
    sessions, finished = {*summary.done, *summary.unchanged, *summary.duplicates.values()}, archive.finished_keys()
    entries = [archive.catalog[session] for session in sorted(sessions)]
    return [
        Extracted(entry, FeatureStore(root), group.recipe) for entry in entries if entry.is_finished(finished)
    ], summary.failures
