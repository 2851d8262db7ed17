"""An extractor turns a chunk of a recording into named tables of features."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Literal, Self

from hemicycle.core.intervals import Intervals
from hemicycle.core.labelling import Turns
from hemicycle.core.needs import Needs
from hemicycle.core.rows import Array, Features, Rows
from hemicycle.core.settings import Settings
from hemicycle.interfaces.importer import Importer
from hemicycle.media.recording import Chunk, Recording
from hemicycle.models.files import ModelFiles, ModelSource

Stream = Literal["sound", "picture"]

_MEMORY = 3 << 29
_START_UP_SECONDS = 60
_SLOWEST_PACE = 3  # seconds of work per second of media, past which the decoder counts as hung


@dataclass
class ChunkInput:
    """What the extractors of one task share."""

    chunk: Chunk
    models: ModelFiles
    stored: Callable[[], Features] = Features  # reads what earlier tasks extracted from this chunk
    fresh: list[Rows] = field(default_factory=list)  # what this task has extracted so far
    turns: Turns = field(default_factory=Turns.empty)  # in and near the chunk; only optional extractors get them
    erased: Intervals = field(default_factory=list)  # when forgotten people speak; rows there are never stored
    cores: int = 1  # more where workers would be idle. The features must not depend on it

    @cached_property
    def samples(self) -> Array:
        """The chunk's sound in mono at 16 kHz, decoded once for all extractors."""
        from hemicycle.media.audio import read_sound  # only workers need the decoders

        return read_sound(self.chunk.recording, self.chunk.start, self.chunk.end)

    def features(self, kind: type[Rows]) -> Features:
        """Features that hold this table, if an extractor earlier in the method's list makes it."""
        fresh = Features(*self.fresh)
        return fresh if kind in fresh else self.stored()


class Extractor(ABC):
    """Its features are stored under a key of its name, version, settings and models, and of the streams that it reads.

    Changing any of those redoes this extractor's work and no other's. Instances are sent to workers, so they are small.
    """

    name: ClassVar[str]
    version: ClassVar[int]  # raise it whenever the stored features would differ
    streams: ClassVar[tuple[Stream, ...]]  # it needs the first, and uses the others if they are there

    def settings_key(self) -> tuple[object, ...]:
        """The values of the settings that `extract` reads."""
        return ()

    def models(self) -> Sequence[ModelSource]:
        """The files that `extract` finds in `ChunkInput.models`."""
        return ()

    def needs(self, seconds: float) -> Needs:
        """The memory and time that a chunk of this length may take."""
        return Needs(_MEMORY, _START_UP_SECONDS + _SLOWEST_PACE * seconds)

    def check(self, models: ModelFiles) -> None:
        """Load the models, and raise a UsageError if one is unusable."""
        return

    @abstractmethod
    def extract(self, source: ChunkInput) -> Sequence[Rows]:
        """The chunk's tables. Each has a `stored_as` name that no other extractor of the method uses."""

    def applies_to(self, recording: Recording) -> bool:
        return getattr(recording, self.streams[0]) is not None

    def signature(self) -> tuple[object, ...]:
        """All that decides its features, apart from the recording."""
        return self.name, self.version, self.settings_key(), [model.sha256 for model in self.models()]


class OptionalExtractor(Extractor):
    """An extractor that fills archive tables of its own, whatever the method, and leaves the labels alone."""

    keeps_features: ClassVar[bool] = True  # if not, they are deleted once its tables hold them
    importer: ClassVar[type[Importer] | None] = None  # reads the user's own files into the same tables

    def pace(self) -> float:
        """Roughly the core-seconds that it takes for each second of a recording, for `--dry-run`."""
        return 0.0

    def prepare(self, folder: Path | None) -> None:
        """Before a run does any work, raise a UsageError if it could not extract. `folder` is that of `--models`."""
        for model in self.models():
            model.fetch(folder)

    @classmethod
    def spelt_in_full(cls, setting: str, value: str) -> str | None:
        """One of its settings as a session is to remember it, so that a path means the same in any later command."""
        return value

    @classmethod
    @abstractmethod
    def wanted_by(cls, settings: Settings) -> Self | None:
        """The extractor that a session with these settings asks for, if any."""

    @abstractmethod
    def tabulate(self, features: Features) -> Mapping[str, Mapping[str, object]]:
        """For each of its archive tables, the columns of one whole session, less `session`."""


def extract_all(extractors: Sequence[Extractor], source: ChunkInput) -> Features:
    """The features of one chunk, without storing them."""
    for extractor in extractors:
        if extractor.applies_to(source.chunk.recording):
            source.fresh += extractor.extract(source)
    return Features(*source.fresh)
