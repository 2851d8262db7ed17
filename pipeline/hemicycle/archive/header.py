"""The file that marks a folder as an archive, and says what made its features."""

import msgspec
from msgspec import Struct

from hemicycle.archive.schemas import FORMAT_VERSION
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError

HEADER = "hemicycle.json"
MFCC = "mfcc"


class Recipe(Struct, frozen=True):
    """What every session of an archive has in common."""

    method: str
    voice_model: str = MFCC
    voice_sha256: str | None = None
    voice_path: str | None = None  # where a model that the user supplied was last seen

    def matches(self, other: "Recipe") -> bool:
        return (self.method, self.voice_sha256) == (other.method, other.voice_sha256)

    def __str__(self) -> str:
        checksum = f" ({self.voice_sha256[:8]})" if self.voice_sha256 else ""
        return f"method {self.method} with voice model {self.voice_model}{checksum}"


class _FormatNumber(Struct):
    format: int


class Header(_FormatNumber):
    recipe: Recipe | None = None  # None until the first run has checked its models


def read_header(root: Location) -> Header | None:
    """None if nothing is there yet."""
    if not (root / HEADER).exists():
        if root.info().is_file or root.names():
            raise UsageError(f"{root} holds other files and is not a Hemicycle archive; choose a new or empty folder")
        return None
    data = (root / HEADER).read()
    try:
        if (version := msgspec.json.decode(data, type=_FormatNumber).format) > FORMAT_VERSION:
            raise UsageError(
                f"{root} has format {version}, and this Hemicycle reads up to {FORMAT_VERSION}; upgrade it"
            )
        return msgspec.json.decode(data, type=Header)
    except msgspec.DecodeError as error:
        raise UsageError(f"{root / HEADER} is damaged: {error}") from error


def write_header(root: Location, recipe: Recipe | None) -> None:
    (root / HEADER).write(msgspec.json.format(msgspec.json.encode(Header(FORMAT_VERSION, recipe))) + b"\n")
