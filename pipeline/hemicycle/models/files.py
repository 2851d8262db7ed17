"""The pretrained models, and where their files are."""

from dataclasses import dataclass

from hemicycle.core.storage import Location


@dataclass(frozen=True)
class Model:
    name: str
    sha256: str
    location: Location


@dataclass(frozen=True)
class Models:
    speech: Model | None = None  # None where a method needs none
    voice: Model | None = None  # None means the built-in MFCC features
