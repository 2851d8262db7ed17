"""An importer fills an optional extractor's tables from the user's own files, in place of extracting them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar

from hemicycle.core.labelling import Turns
from hemicycle.core.storage import Location


class Importer(ABC):
    """An instance stands for the folder that the user named. It raises a UsageError if that holds no such file."""

    option: ClassVar[str]  # the field of a run's request that names the folder
    replaces: ClassVar[str]  # the setting that turns the extractor on, which a session with such a file loses
    noun: ClassVar[str]  # for one file, in messages

    files: Sequence[Location]

    @abstractmethod
    def __init__(self, place: Location) -> None: ...

    @abstractmethod
    def named(self, name: str) -> list[Location]:
        """The files that are named after this session id or recording."""

    @abstractmethod
    def preferred(self, files: Collection[Location], session: str) -> Location:
        """The one to use, of several that fit a session."""

    @abstractmethod
    def check(self, file: Location, data: bytes) -> None:
        """Raise a UsageError that names the file and the place, if its bytes are malformed."""

    @abstractmethod
    def tabulate(self, file: Location, data: bytes, turns: Turns, seconds: float) -> Mapping[str, Mapping[str, object]]:
        """As `OptionalExtractor.tabulate`, for a session that has these turns and this length."""
