"""What a user asks of a run, and what the run answers."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from hemicycle.archive.failures import Failure
from hemicycle.core.settings import MODEL_SETTINGS, Choices, Settings, merged, plain, read_config, settings_from
from hemicycle.core.storage import Location, Place, local_path
from hemicycle.errors import UsageError
from hemicycle.interfaces.registry import check_switches, labelling_choices, method_named, spelt_in_full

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
    drop_failures: bool = False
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
        choices = spelt_in_full(merged(read_config(config) if config else {}, plain(settings)))
        return Request(tuple(inputs), Location.of(out), choices, models_folder(models), **flags)

    def __post_init__(self) -> None:
        method_named(self.settings.method)
        if (self.sessions or self.since or self.until) and not self.relabel:
            raise UsageError("--session, --since and --until limit --relabel, and need it")
        check_switches(self.choices)
        if not self.inputs and self.choices.keys() & {"modality", "audio_track", "audio_channel"}:
            raise UsageError(
                "--modality, --audio-track and --audio-channel choose what to decode, so name the recordings as inputs"
            )
        has_sessions = self.inputs or self.relabel or self.reextract or self.retry_failed
        if labelling_choices(self.session_choices) and not has_sessions:
            raise UsageError("Name the recordings that these settings are for, or add --relabel to apply them to all")

    @property
    def settings(self) -> Settings:
        return settings_from(self.choices)

    @property
    def session_choices(self) -> Choices:
        """The choices that a session remembers, and whose change makes it be done again."""
        return {name: value for name, value in self.choices.items() if name not in _RUN_WIDE}


def models_folder(given: Place | None) -> Path | None:
    """That of `--models`, or else of HEMICYCLE_MODELS."""
    folder = given or os.environ.get("HEMICYCLE_MODELS")
    return local_path(folder) if folder else None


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
