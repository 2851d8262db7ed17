"""What a user asks of a run, and what the run answers."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from hemicycle.archive.failures import Failure
from hemicycle.core.settings import MODEL_SETTINGS, Choices, Settings, merged, plain, read_config, settings_from
from hemicycle.core.storage import Location, Place
from hemicycle.errors import UsageError
from hemicycle.interfaces.registry import labelling_choices, method_named
from hemicycle.text.whisper.models import full_name

_RUN_WIDE = ("method", *MODEL_SETTINGS, "chunk_seconds", "batch_hours")


@dataclass(frozen=True)
class Request:
    inputs: tuple[Place, ...]  # none: the archive's own sessions
    out: Location
    choices: Choices
    models_folder: Path | None = None
    relabel: bool = False
    reextract: bool = False
    retry_failed: bool = False
    same_recording: tuple[str, ...] = ()  # sessions whose changed file is, or is not, the recording that it was
    new_recording: tuple[str, ...] = ()
    sessions: tuple[str, ...] = ()  # these three limit `relabel`
    since: date | None = None
    until: date | None = None
    transcripts: Place | None = None
    is_temporary: bool = False  # the archive is deleted afterwards, so nothing is kept in it for the user

    @staticmethod
    def of(
        inputs: Iterable[Place], out: Place, settings: Choices, config: Place | None, models: Place | None, **flags: Any
    ) -> "Request":
        """Settings given directly win over those in the `config` file."""
        choices = _spelt_in_full(merged(read_config(config) if config else {}, plain(settings)))
        return Request(tuple(inputs), Location.of(out), choices, models_folder(models), **flags)

    def __post_init__(self) -> None:
        method_named(self.settings.method)
        if (self.sessions or self.since or self.until) and not self.relabel:
            raise UsageError("--session, --since and --until limit --relabel, and need it")
        if "captions" not in self.choices and "caption_model" in self.choices:
            raise UsageError("--caption-model is for --captions, and needs it")
        if "transcribe" not in self.choices and self.choices.keys() & {"whisper_model", "language", "device"}:
            raise UsageError("--whisper-model, --language and --device are for --transcribe, and need it")
        if not self.inputs and self.choices.keys() & {"modality", "audio_track", "audio_channel"}:
            raise UsageError(
                "--modality, --audio-track and --audio-channel choose what to decode, so name the recordings as inputs"
            )
        if not (self.inputs or self.relabel or self.reextract or self.retry_failed) and labelling_choices(
            self.session_choices
        ):
            raise UsageError("Name the recordings that these settings are for, or add --relabel to apply them to all")

    @property
    def settings(self) -> Settings:
        return settings_from(self.choices)

    @property
    def session_choices(self) -> Choices:
        """The choices that a session remembers, and whose change makes it be done again."""
        return {name: value for name, value in self.choices.items() if name not in _RUN_WIDE}


def _spelt_in_full(choices: Choices) -> Choices:
    """Sessions remember their choices, so a folder must not depend on where the command was given."""
    if isinstance(model := choices.get("whisper_model"), str):
        choices = choices | {"whisper_model": full_name(model)}
    if isinstance(model := choices.get("caption_model"), str):
        choices = choices | {"caption_model": None if model == "auto" else str(Path(model).expanduser().absolute())}
    if isinstance(language := choices.get("language"), str):
        choices = choices | {"language": None if language == "auto" else language.lower().partition("-")[0]}
    return choices


def models_folder(given: Place | None) -> Path | None:
    """That of `--models`, or else of HEMICYCLE_MODELS."""
    folder = given or os.environ.get("HEMICYCLE_MODELS")
    return Path(folder).expanduser() if folder else None


@dataclass
class Summary:
    archive: str
    done: list[str] = field(default_factory=list)  # sessions labelled by this run
    extended: dict[str, list[str]] = field(default_factory=dict)  # by optional extractor, the sessions that it did
    unchanged: list[str] = field(default_factory=list)  # inputs that were finished already
    duplicates: dict[str, str] = field(default_factory=dict)  # source -> the session that it repeats
    failures: list[Failure] = field(default_factory=list)
    media_seconds: float = 0.0
    seconds: float = 0.0
    undated: list[str] = field(default_factory=list)  # the archive's sessions that have no date
    named: list[str] = field(default_factory=list)  # what captions and portraits did, in words
