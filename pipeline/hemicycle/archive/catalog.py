"""Every recording that an archive has been given, finished or not."""

import hashlib
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime

import msgspec
from msgspec import Struct

from hemicycle.core.intervals import Intervals, united
from hemicycle.core.recording import GRID_SECONDS, Recording
from hemicycle.core.settings import Choices, Settings, merged, without_defaults
from hemicycle.core.storage import Location

SESSIONS_PER_PART = 100  # ten thousand sessions make a hundred files a table


class Entry(Struct, frozen=True):
    session: str
    part: str  # the file of each table that holds its rows
    address: str  # a digest of the full source, whose query string is never stored
    stamp: str
    fingerprint: str
    recording: Recording  # with its source redacted
    choices: Choices  # the settings that the user gave it, which last until given again
    started_at: datetime | None = None  # as the manifest gave it
    extra: dict[str, str] = {}
    copies: dict[str, str] = {}  # the address and stamp of each duplicate
    erased: Intervals = []  # stretches of which no features may be kept
    unseen: Intervals = []  # and those of which no faces may be; it grows only when `erased` does
    forgotten: bool = False
    generation: int = 0  # counts requests to relabel
    chunk_seconds: float = Settings().chunk_seconds
    features_key: str = ""
    settings_key: str = ""
    replaced: "Entry | None" = None  # the file that it may be a retagged copy of, until their features are compared
    same_as: str = ""  # that file's identity, if it proved to be

    @property
    def identity(self) -> str:
        """What names and corrections are filed under: the fingerprint of the first file that held this recording."""
        return self.replaced.identity if self.replaced else self.same_as or self.fingerprint

    @property
    def versions(self) -> list["Entry"]:
        """The entries whose features are kept for this session."""
        return [self, self.replaced] if self.replaced else [self]

    @property
    def is_reachable(self) -> bool:
        """Whether the stored source is the whole address, with nothing redacted."""
        return digest(self.recording.source) == self.address

    @property
    def start(self) -> datetime | None:
        """A file's own tag often tells when it was digitised, so it counts only if nothing contradicts it."""
        if self.started_at or not self.recording.started_at:
            return self.started_at
        tagged = datetime.fromisoformat(self.recording.started_at)
        return tagged if _date_in(self.session) in (None, tagged.date()) else None

    @property
    def day(self) -> date | None:
        return self.start.date() if self.start else _date_in(self.session)

    @property
    def scatter_key(self) -> str:
        return digest(self.features_key, self.settings_key, self.erased)

    @property
    def labels_key(self) -> str:
        """Stored in the session's row of `sessions`."""
        return f"{self.fingerprint[:8]}-{digest(self.scatter_key, self.generation)}"

    def with_choices(self, changes: Choices) -> "Entry":
        return msgspec.structs.replace(self, choices=without_defaults(merged(self.choices, changes)))

    def erasing(self, heard: Intervals, seen: Intervals) -> "Entry":
        erased, unseen = united(self.erased + heard), united(self.unseen + seen)
        replaced = self.replaced and self.replaced.erasing(heard, seen)
        return msgspec.structs.replace(self, erased=erased, unseen=unseen, replaced=replaced)

    def had_labels(self, key: str) -> bool:
        """Whether the key is of this recording, perhaps under other settings, and not of one that it replaced."""
        return key.startswith(self.fingerprint[:8])

    def is_finished(self, finished_keys: Mapping[str, str]) -> bool:
        return finished_keys.get(self.session) == self.labels_key and self.settings_key == digest(self.choices)

    def spans(self) -> Intervals:
        """Its chunks: on the grid, and of nearly equal length so that workers finish together."""
        duration = self.recording.duration
        steps = max(math.ceil(duration / GRID_SECONDS), 1)
        count = math.ceil(steps / (self.chunk_seconds // GRID_SECONDS))
        starts = [float(steps * index // count * GRID_SECONDS) for index in range(count)]
        return list(zip(starts, [*starts[1:], duration], strict=True))


class Catalog:
    def __init__(self, root: Location) -> None:
        self._folder = root / "state/catalog"
        self._unsaved: set[str] = set()
        self._entries = {
            entry.session: entry
            for name in self._folder.names()
            for entry in msgspec.json.decode((self._folder / name).read(), type=list[Entry])
        }

    def __iter__(self) -> Iterator[Entry]:
        return iter(list(self._entries.values()))

    def __contains__(self, session: str) -> bool:
        return session in self._entries

    def __getitem__(self, session: str) -> Entry:
        return self._entries[session]

    def __len__(self) -> int:
        return len(self._entries)

    def get(self, session: str) -> Entry | None:
        return self._entries.get(session)

    def kept(self) -> list[Entry]:
        return [entry for entry in self if not entry.forgotten]

    def next_part(self) -> str:
        return part_name(len(self._entries) // SESSIONS_PER_PART)

    def put(self, entry: Entry) -> None:
        if self._entries.get(entry.session) != entry:
            self._entries[entry.session] = entry
            self._unsaved.add(entry.part)

    def by_part(self, sessions: Iterable[str]) -> dict[str, list[str]]:
        parts: dict[str, list[str]] = {}
        for session in sessions:
            parts.setdefault(self[session].part, []).append(session)
        return parts

    def save(self) -> None:
        for part, sessions in self.by_part(self._entries).items():
            if part in self._unsaved:
                (self._folder / f"{part}.json").write(msgspec.json.encode([self[session] for session in sessions]))
        self._unsaved.clear()


def _date_in(name: str) -> date | None:
    with suppress(ValueError):
        if match := re.search(r"(?<!\d)(?:19|20)\d\d-\d\d-\d\d(?!\d)", name):
            return date.fromisoformat(match[0])
    return None


def part_name(number: int) -> str:
    return f"part-{number:05}"


def digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values, order="sorted")).hexdigest()[:24]
