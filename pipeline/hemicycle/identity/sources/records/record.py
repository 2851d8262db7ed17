"""A record as its readers give it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple


class RecordedSpeech(NamedTuple):
    name: str  # as the record has it, which may be an office; empty if it has none
    text: str
    place: str  # for messages
    is_chair: bool = False
    party: str | None = None
    official_id: str | None = None


@dataclass(frozen=True)
class Record:
    name: str  # of its file
    speeches: list[RecordedSpeech]
    day: date | None = None
    unlisted: Sequence[str] = ()  # the ids of speakers whom no list of persons describes
