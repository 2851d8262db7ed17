"""The features of a sweep: one ordinary archive for each way of extracting that the grid needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

from hemicycle.archive.catalog import Entry, digest
from hemicycle.archive.failures import Failure
from hemicycle.archive.header import MFCC, Recipe
from hemicycle.archive.reader import Archive
from hemicycle.archive.store import FeatureStore
from hemicycle.core.method import method_for
from hemicycle.core.progress import Progress, log
from hemicycle.core.rows import Features
from hemicycle.core.settings import settings_from
from hemicycle.engines.base import Engine
from hemicycle.models import hub
from hemicycle.runs.driver.recipe import RecipeRequest, choose_recipe
from hemicycle.runs.driver.request import Request
from hemicycle.runs.driver.run import run
from hemicycle.runs.sweep.grid import Point


@dataclass(frozen=True)
class Extracted:
    entry: Entry
    work: FeatureStore

    def features(self) -> Features:
        return self.work.read_features(self.entry)


class Store(NamedTuple):
    recipe: Recipe
    modality: str
    key: str  # of the voice model's content, and the other settings that extraction reads

    @property
    def voice_model(self) -> str:
        """Empty for the published methods, which have their own features."""
        return self.recipe.voice_model if self.recipe.method == "fused" else ""


def sharing_features(points: Sequence[Point], request: Request, engine: Engine) -> dict[Store, list[Point]]:
    one_modality = len({point.choices.get("modality", "both") for point in points}) == 1
    recipe_for = cache(partial(_recipe, request, bool(engine.address)))
    groups: dict[Store, list[Point]] = {}
    for point in points:
        settings = settings_from(point.choices)
        recipe = recipe_for(settings.method, settings.voice_model)
        # The published methods can leave a modality out when they label; the default one only when it extracts.
        modality = settings.modality if one_modality or settings.method == "fused" else "both"
        key = digest(recipe.voice_sha256, settings.audio_track, method_for(settings).extraction_key(settings))
        groups.setdefault(Store(recipe, modality, key[:8]), []).append(point)
    return groups


def extracted(
    request: Request, store: Store, point: Point, engine: Engine, progress: Progress
) -> tuple[list[Extracted], list[Failure]]:
    """Bring the store up to date with the inputs, which decodes only what it lacks. `point` is any that it serves.

    Every session is labelled, so that one whose features are damaged fails here, and not in each later task.
    """
    recipe = store.recipe
    root = request.out / f"features/{recipe.method}-{store.modality}-{store.key}"
    voice_model = recipe.voice_path or ("auto" if recipe.voice_sha256 else MFCC)
    choices = point.choices | {"modality": store.modality, "voice_model": voice_model}
    summary = run(replace(request, out=root, choices=choices, relabel=True, retry_failed=True), engine, progress)
    archive = Archive(root.uri)
    sessions, finished = {*summary.done, *summary.unchanged, *summary.duplicates.values()}, archive.finished_keys()
    entries = [archive.catalog[session] for session in sorted(sessions)]
    return [Extracted(entry, FeatureStore(root)) for entry in entries if entry.is_finished(finished)], summary.failures


def _recipe(request: Request, on_cluster: bool, method: str, voice_model: str) -> Recipe:
    """As for a new archive, but without the advice on upgrading one: the next sweep asks the hub again."""
    if (method, voice_model) == ("fused", "auto") and not on_cluster:
        try:
            hub.fetch(hub.VOICE, request.models_folder)
        except hub.Refused as refusal:
            log.warning("%s, so this sweep uses the built-in mfcc voice features", refusal)
            voice_model = MFCC
    requested = RecipeRequest(method, voice_model, request.models_folder, reextract=False, on_cluster=on_cluster)
    return choose_recipe(requested, None, request.out)
