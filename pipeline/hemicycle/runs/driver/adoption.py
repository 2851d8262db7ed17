"""Giving an archive its first or another recipe, once it is sure that the recipe can be carried out."""

import math
from collections.abc import Sequence
from functools import partial

from hemicycle.archive.header import Recipe
from hemicycle.core.wording import counted
from hemicycle.errors import UsageError
from hemicycle.interfaces.extractor import Extractor
from hemicycle.interfaces.registry import optional_extractors
from hemicycle.models.files import ModelFiles
from hemicycle.runs.driver.context import RunContext
from hemicycle.runs.driver.request import Request
from hemicycle.runs.inputs.stamps import out_of_reach
from hemicycle.runs.stages.job import method_of


def adopt_recipe(recipe: Recipe, request: Request, context: RunContext) -> None:
    """Record the recipe. If the archive's labels cannot be mixed with its labels, they are all withdrawn.

    Raises a UsageError, with nothing changed, if a model does not load or a session could not be labelled again.
    """
    archive, stored = context.archive, context.archive.recipe
    starts_anew = not (stored and stored.matches(recipe))
    if starts_anew:
        _check_sessions(recipe, request, context)
    if starts_anew or (stored and stored.checksums != recipe.checksums):
        _check_models(recipe, request.settings.chunk_seconds, context)
    for extractor in optional_extractors(request.settings) if starts_anew else ():  # as the catalog is saved below
        extractor.prepare(request.models_folder)
    if starts_anew:
        for entry in archive.catalog.kept():
            archive.catalog.put(entry.with_keys(settings=""))  # or its old scatter would be added in
        archive.withdraw(archive.finished_keys())
        archive.save_catalog()
    if stored != recipe:
        archive.set_recipe(recipe)


def _check_sessions(recipe: Recipe, request: Request, context: RunContext) -> None:
    """Each must have its recording within reach, and settings that the method accepts."""
    entries = context.archive.catalog.kept()
    if lost := out_of_reach([entry for entry in entries if entry.session not in context.planned.sources]):
        raise UsageError(
            f"--reextract needs every recording, and {counted(len(lost), 'session')} moved or changed, such as "
            f"{lost[0].recording.source}. Name the recordings as inputs, or `hemicycle forget` the sessions"
        )
    for entry in entries:
        method_of(entry.with_choices(request.session_choices), recipe)


def _check_models(recipe: Recipe, chunk_seconds: float, context: RunContext) -> None:
    """On as many workers as there will be work for, since loading takes a second that they can spend together."""
    chunks = sum(math.ceil(entry.recording.duration / chunk_seconds) for entry in context.archive.catalog.kept())
    workers = max(min(chunks, context.engine.workers or 1), 1)
    extractors = recipe.method_with({}).extractors()
    for _, outcome in context.engine.map(partial(_load, extractors), [context.models(extractors)] * workers):
        outcome.unwrap()


def _load(extractors: Sequence[Extractor], models: ModelFiles) -> None:
    for extractor in extractors:
        extractor.check(models)
