"""Everything that decides a run's results. Where it runs is the engine's business."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, ValidationError, convert

from hemicycle.core.setting_mistakes import mistake_in
from hemicycle.errors import UsageError

MAX_SPEAKERS = 300
# The settings that choose a model for a whole archive, each with the values that name no file.
MODEL_SETTINGS = {"voice_model": ("auto", "mfcc"), "face_model": ("auto", "builtin")}


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A group of settings; one table of the TOML file."""


SpeakerCount = Annotated[int, Meta(ge=1, le=MAX_SPEAKERS)]
FrameRate = Annotated[int, Meta(ge=2, le=60)]


class FlsdSettings(Section, frozen=True):
    """The method of Sarafianos et al. docs/papers.md explains each setting."""

    frame_rate: FrameRate = 5
    scope: Literal["session", "archive"] = "session"
    most_speakers: Annotated[int, Meta(ge=2, le=MAX_SPEAKERS)] = 20
    thread_seconds: Annotated[float, Meta(ge=0.2)] = 1
    voice_dimensions: Annotated[int, Meta(ge=1)] = 10
    face_features: Literal["gabor", "pixels"] = "gabor"
    face_reduction: Literal["flsd", "pca", "none"] = "flsd"
    face_dimensions: Annotated[int, Meta(ge=1)] = 4
    lip_threshold: Annotated[float, Meta(ge=0)] = 0.08
    cluster_weight: Annotated[float, Meta(ge=0, le=1)] | None = None  # None: from the fitted regression
    pre_fusion: bool = True
    core_fusion: bool = True


class ReidSettings(Section, frozen=True):
    """The method of Marín-Reyes et al. docs/papers.md explains each setting."""

    frame_rate: FrameRate = 5
    pattern: Literal["face", "head-shoulder"] = "head-shoulder"
    grid: Literal[3, 5] = 3
    descriptor: Literal["HOG", "LBP", "LBPu2", "NILBP", "LGP", "LPQ", "LSP0", "LTP", "LTPh", "LTPl", "LOSIB", "WLD"] = (
        "WLD"
    )
    distance: Literal["canberra", "chebyshev", "cosine", "euclidean", "kl"] = "canberra"
    threshold: Annotated[float, Meta(ge=0)] | None = None  # None: the one fitted for the four settings above
    strategy: Literal["FA", "MF", "GL", "GTL"] = "MF"
    pause_seconds: Annotated[float, Meta(ge=0.1)] = 0.5


class Settings(Section, frozen=True):
    method: str = "fused"  # a name in interfaces.registry
    modality: Literal["both", "audio", "video"] = "both"
    voice_model: str = "auto"
    face_model: str = "auto"
    speakers: SpeakerCount | None = None
    min_speakers: SpeakerCount | None = None
    max_speakers: SpeakerCount | None = None
    audio_track: int | str | None = None
    audio_channel: Annotated[int, Meta(ge=0)] | Literal["mix"] | None = None
    chunk_seconds: Annotated[float, Meta(ge=10, le=3600)] = 300
    projection: bool = True
    batch_hours: Annotated[float, Meta(gt=0)] = 100
    captions: bool = False
    caption_model: str | None = None  # None: the recogniser that RapidOCR ships
    transcribe: bool = False
    whisper_model: str = "openai/whisper-small"
    language: str | None = None  # None: detected for each speech
    device: Literal["cpu", "cuda"] = "cpu"  # for transcription
    flsd: FlsdSettings = FlsdSettings()
    reid: ReidSettings = ReidSettings()

    def __post_init__(self) -> None:
        counts = [count for count in (self.min_speakers, self.speakers, self.max_speakers) if count]
        if counts != sorted(counts):
            raise ValueError("min_speakers, speakers and max_speakers contradict each other; `auto` clears any of them")
        if self.method == "reid" and self.modality == "audio":
            raise ValueError("the reid method tells speakers apart by their faces, so it cannot use the sound alone")


Choices = dict[str, Any]
"""The settings that a user spelt out, nested as in the TOML file."""


def merged(base: Choices, changes: Choices) -> Choices:
    """The base with the changes on top, table by table."""
    return base | {
        name: merged(base[name], value) if isinstance(value, dict) and isinstance(base.get(name), dict) else value
        for name, value in changes.items()
    }


def without_defaults(choices: Choices, defaults: Struct | None = None) -> Choices:
    """The choices that differ from the defaults, so that spelling out a default changes nothing."""
    defaults = defaults or Settings()
    differing = {
        name: without_defaults(value, getattr(defaults, name)) if isinstance(value, dict) else value
        for name, value in choices.items()
        if value != getattr(defaults, name)
    }
    return {name: value for name, value in differing.items() if value != {}}


def settings_from(choices: Choices, origin: str = "the settings") -> Settings:
    """Raises a UsageError that begins with `origin`, if a name or a value is wrong."""
    try:
        return convert(choices, Settings)
    except ValidationError as error:
        raise UsageError(f"{origin}: {mistake_in(choices, Settings) or error}") from None


def plain(value: Any) -> Any:
    """Paths as text, and NumPy's and Arrow's scalars as Python's own, at any depth."""
    if isinstance(value, Mapping):
        return {name: plain(inner) for name, inner in value.items()}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "as_py"):
        return value.as_py()
    return value.item() if getattr(value, "ndim", None) == 0 else value


def read_config(path: str | os.PathLike[str]) -> Choices:
    """The checked choices in a TOML file."""
    try:
        choices = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: {error}") from error
    settings_from(choices, str(path))
    return choices
