"""Model files: how they are asked for, recorded in an archive, and located."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from hemicycle.core.storage import Location
from hemicycle.errors import UsageError


@dataclass(frozen=True)
class ModelFile:
    """A model's file, where a worker can read it."""

    name: str
    sha256: str
    location: Location


class ModelSource(Protocol):
    """A model's file before it has been looked for: a pin on the hub, or a file of the user's."""

    @property
    def sha256(self) -> str: ...

    def fetch(self, folder: Path | None) -> ModelFile:
        """Find the file and check it. `folder` is that of `--models`."""


ModelFiles = Mapping[str, ModelFile]
"""By SHA-256."""


class ModelChoice(Struct, frozen=True, omit_defaults=True):
    """What an archive records of a model, from which its method makes the model's object again."""

    kind: str
    name: str
    sha256: str | None = None  # None for a model that has no file
    path: str | None = None  # where a file that the user supplied was last seen

    def __str__(self) -> str:
        return f"{self.name} ({self.sha256[:8]})" if self.sha256 else self.name


@dataclass(frozen=True)
class ModelRequest:
    """What the user asked for."""

    settings: Mapping[str, str] = field(default_factory=dict)  # only those given, such as `voice_model`
    folder: Path | None = None
    reextract: bool = False
    dry_run: bool = False  # nothing may be downloaded
    has_pictures: bool = True  # without any, face models are not looked for


@dataclass(frozen=True)
class UserFile:
    """A model that the user supplied, by the option that is named."""

    path: str
    sha256: str
    option: str

    def fetch(self, folder: Path | None) -> ModelFile:
        if not Path(self.path).is_file() or (found := from_file(Path(self.path))).sha256 != self.sha256:
            raise UsageError(f"This archive's model is no longer at {self.path}; give its place with {self.option}")
        return found


def from_file(path: Path, name: str | None = None) -> ModelFile:
    try:
        sha256 = _checksum(path.resolve(), path.stat().st_mtime_ns)
    except OSError as error:
        raise UsageError(f"The model {path} cannot be read: {error.strerror}") from error
    return ModelFile(name or path.stem, sha256, Location.of(path))


@cache
def _checksum(path: Path, _modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
