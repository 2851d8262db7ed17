"""The file that marks a folder as an archive, and says its format and what made its features."""

import msgspec
from msgspec import Struct

from hemicycle.archive.migrations import recipe_from_format_1
from hemicycle.archive.schemas import FORMAT_VERSION, present_columns
from hemicycle.core.settings import Choices, settings_from
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError
from hemicycle.interfaces.method import Method
from hemicycle.interfaces.registry import method_named
from hemicycle.models.files import ModelChoice

HEADER = "hemicycle.json"


class Recipe(Struct, frozen=True):
    """What every session of an archive has in common."""

    method: str
    models: dict[str, ModelChoice] = {}  # by role

    @property
    def voice_model(self) -> str:
        """For the `sessions` table. A method without a voice model computes cepstra of its own."""
        return self.models["voice"].name if "voice" in self.models else "mfcc"

    @property
    def voice_sha256(self) -> str | None:
        return self.models["voice"].sha256 if "voice" in self.models else None

    @property
    def face_model(self) -> str | None:
        """For the `sessions` table. It changes with either of the face model's files."""
        return "+".join(self.models[role].name for role in ("face_detector", "face") if role in self.models) or None

    @property
    def checksums(self) -> set[str]:
        """Of the files of its models."""
        return {model.sha256 for model in self.models.values() if model.sha256}

    def matches(self, other: "Recipe") -> bool:
        """Whether the sessions of both can share an archive, which takes comparable voiceprints."""
        return (self.method, self.voice_sha256) == (other.method, other.voice_sha256)

    def method_with(self, choices: Choices, origin: str = "the settings") -> Method:
        """The method, with these settings and the archive's models."""
        return method_named(self.method)(settings_from(choices | {"method": self.method}, origin), self.models)

    def __str__(self) -> str:
        """What `matches` compares."""
        return f"method {self.method}" + (f" with voice model {self.models['voice']}" if "voice" in self.models else "")


class Header(Struct, frozen=True):
    format: int
    recipe: Recipe | None = None  # None until the first run has checked its models
    columns: dict[str, list[str]] = {}  # by table, those that all of its files have

    @property
    def is_present(self) -> bool:
        return (self.format, self.columns) == (FORMAT_VERSION, present_columns())


class _FormatNumber(Struct):
    format: int


def read_header(root: Location) -> Header | None:
    """None if nothing is there yet."""
    if not (root / HEADER).exists():
        if root.info().is_file or root.names():
            raise UsageError(f"{root} holds other files and is not a Hemicycle archive; choose a new or empty folder")
        return None
    try:
        stored = msgspec.json.decode((root / HEADER).read())
        if (version := msgspec.convert(stored, _FormatNumber).format) > FORMAT_VERSION:
            raise UsageError(
                f"{root} has format {version}, and this Hemicycle reads up to {FORMAT_VERSION}; upgrade it"
            )
        if version == 1 and stored.get("recipe"):
            stored["recipe"] = recipe_from_format_1(stored["recipe"])
        return msgspec.convert(stored, Header)
    except (msgspec.DecodeError, KeyError) as error:
        raise UsageError(f"{root / HEADER} is damaged: {error}") from error


def write_header(root: Location, recipe: Recipe | None, columns: dict[str, list[str]] | None = None) -> None:
    header = Header(FORMAT_VERSION, recipe, present_columns() if columns is None else columns)
    (root / HEADER).write(msgspec.json.format(msgspec.json.encode(header)) + b"\n")
