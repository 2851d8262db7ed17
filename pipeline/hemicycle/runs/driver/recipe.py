"""Choosing a run's method and models, so that an archive never mixes two."""

import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from hemicycle.archive.header import MFCC, Recipe
from hemicycle.core.progress import log
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError
from hemicycle.models import hub
from hemicycle.models.files import Model, Models
from hemicycle.runs.driver.request import Request

_DEFAULT_METHOD = "fused"  # the only one that uses pretrained models


@dataclass(frozen=True)
class RecipeRequest:
    """What the user asked for. None leaves it to the archive."""

    method: str | None
    voice_model: str | None
    models_folder: Path | None
    reextract: bool
    on_cluster: bool
    dry_run: bool = False  # nothing may be downloaded

    @staticmethod
    def of(request: Request, on_cluster: bool, dry_run: bool = False) -> "RecipeRequest":
        method, voice_model = request.choices.get("method"), request.choices.get("voice_model")
        return RecipeRequest(method, voice_model, request.models_folder, request.reextract, on_cluster, dry_run)


def choose_recipe(requested: RecipeRequest, stored: Recipe | None, archive: Location) -> Recipe:
    recipe = _requested(requested, stored, archive)
    if stored and not recipe.matches(stored) and not requested.reextract:
        raise UsageError(
            f"{archive} was made by {stored}, and an archive never mixes two. Add --reextract to redo it by {recipe}, "
            "which keeps names and corrections, or choose another --out"
        )
    return recipe


def _requested(requested: RecipeRequest, stored: Recipe | None, archive: Location) -> Recipe:
    method = requested.method or (stored.method if stored else _DEFAULT_METHOD)
    if method != _DEFAULT_METHOD:
        if requested.voice_model not in (None, "auto", MFCC):
            raise UsageError(f"--method {method} has its own features, and takes no --voice-model")
        return Recipe(method)
    if requested.voice_model == MFCC:
        return Recipe(method)
    if requested.voice_model not in (None, "auto"):
        model = hub.from_file(Path(str(requested.voice_model)).expanduser())
        return Recipe(method, model.name, model.sha256, model.location.uri)
    if stored and stored.method == method and not (requested.reextract and requested.voice_model):
        return stored
    if requested.dry_run:
        return Recipe(method, hub.VOICE.name, hub.VOICE.sha256)
    try:
        model = hub.fetch(hub.VOICE, requested.models_folder)
    except hub.Refused as refusal:
        if requested.on_cluster or stored:
            raise UsageError(f"{refusal}. Either {hub.VOICE_OPTIONS}, or {hub.OFFLINE_OPTIONS}") from refusal
        log.warning(
            "%s, so the built-in mfcc voice features are used, which make several times more errors than CAM++. "
            "To upgrade an archive once you have the model: "
            "hemicycle run --out %s --reextract --voice-model auto (or the model's path)",
            refusal,
            shlex.quote(archive.uri),
        )
        return Recipe(method)
    return Recipe(method, model.name, model.sha256)


def models_for(recipe: Recipe, folder: Path | None) -> Models:
    if recipe.method != _DEFAULT_METHOD:
        return Models()
    return Models(hub.fetch(hub.SPEECH, folder), _voice_model(recipe, folder))


def _voice_model(recipe: Recipe, folder: Path | None) -> Model | None:
    if not recipe.voice_path:
        return hub.fetch(hub.VOICE, folder) if recipe.voice_sha256 else None
    path = Path(recipe.voice_path)
    if not path.is_file() or (model := hub.from_file(path)).sha256 != recipe.voice_sha256:
        raise UsageError(f"This archive's voice model is no longer at {path}; give its place with --voice-model PATH")
    return model


def shared_through(archive: Location, models: Models) -> Models:
    """The same models, copied into the archive, where a cluster's workers can read them without the hub."""

    def shared(model: Model) -> Model:
        copy = archive / f"state/models/{model.sha256}.onnx"
        if not copy.exists():
            copy.write(model.location.read())
        return replace(model, location=copy)

    return Models(models.speech and shared(models.speech), models.voice and shared(models.voice))


def check_models(models: Models) -> None:
    """A task: fail before any session depends on a model that does not load."""
    from hemicycle.audio.segments import try_models  # only workers need the decoders that this brings in

    if models.speech:
        try_models(models.speech, models.voice)
