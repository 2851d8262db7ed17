"""Choosing a run's method and models, so that an archive never mixes two, and getting the models to the workers."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from hemicycle.archive.header import Recipe
from hemicycle.core.folders import files_at
from hemicycle.core.settings import MODEL_SETTINGS, Settings
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError
from hemicycle.interfaces.extractor import Extractor
from hemicycle.interfaces.registry import method_named
from hemicycle.models.files import ModelFile, ModelFiles, ModelRequest
from hemicycle.runs.driver.request import Request


def choose_recipe(request: Request, stored: Recipe | None, dry_run: bool = False, has_pictures: bool = True) -> Recipe:
    """What the request asks for, where the archive's own recipe fills in what it leaves open."""
    name = request.choices.get("method") or (stored.method if stored else Settings().method)
    method = method_named(name)
    given = {setting: request.choices[setting] for setting in MODEL_SETTINGS if setting in request.choices}
    for setting, value in given.items():
        if setting not in method.model_settings and value not in MODEL_SETTINGS[setting]:
            raise UsageError(f"--method {name} has its own features, and takes no --{setting.replace('_', '-')}")
    asked = ModelRequest(given, request.models_folder, request.reextract, dry_run, has_pictures)
    recipe = Recipe(name, method.choose_models(asked, stored.models if stored and stored.method == name else {}))
    if stored and not recipe.matches(stored) and not request.reextract:
        raise UsageError(
            f"{request.out} was made by {stored}, and an archive never mixes two. Add --reextract to redo it by "
            f"{recipe}, which keeps names and corrections, or choose another --out"
        )
    return recipe


def model_files(extractors: Iterable[Extractor], folder: Path | None) -> ModelFiles:
    """By checksum, the files that these extractors load. They are downloaded if need be."""
    sources = dict.fromkeys(source for extractor in extractors for source in extractor.models())
    return {source.sha256: source.fetch(folder) for source in sources}


def shared_through(archive: Location, models: ModelFiles) -> ModelFiles:
    """The same models, copied into the archive, where a cluster's workers can read them without the hub."""

    def shared(model: ModelFile) -> ModelFile:
        is_folder = Path(model.location.uri).is_dir()
        copy = archive / f"state/models/{model.sha256}{'' if is_folder else '.onnx'}"
        for file in files_at(model.location):
            if not (own := Location(copy.uri + file.uri.removeprefix(model.location.uri))).exists():
                own.write(file.read())
        return replace(model, location=copy)

    return {sha256: shared(model) for sha256, model in models.items()}
