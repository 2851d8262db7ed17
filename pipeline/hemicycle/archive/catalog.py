"""Every recording that an archive has been given, finished or not."""

import re
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct

from hemicycle.archive.damage import Damaged
from hemicycle.archive.entry import Entry
from hemicycle.archive.migrations import entry_from_format_1
from hemicycle.archive.schemas import FORMAT_VERSION
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError

SESSIONS_PER_PART = 100  # ten thousand sessions make a hundred files a table
RUN_METRICS, SCORE_METRICS = "run", "scores"  # the parts of `metrics` that speak of the whole archive

_PART = re.compile(rf"part-\d{{5,}}|{RUN_METRICS}|{SCORE_METRICS}")


class _CatalogFile(Struct):
    format: int
    entries: list[Entry]


class Catalog:
    def __init__(self, root: Location) -> None:
        self._folder = root / "state/catalog"
        self._unsaved: set[str] = set()
        files = (self._folder / f"{part}.json" for part in parts_in(self._folder, ".json"))
        self._entries = {entry.session: entry for file in files for entry in _read(file)}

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
        return [entry for entry in self if not entry.erasure.whole]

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
                stored = _CatalogFile(FORMAT_VERSION, [self[session] for session in sessions])
                (self._folder / f"{part}.json").write(msgspec.json.encode(stored))
        self._unsaved.clear()


def part_name(number: int) -> str:
    return f"part-{number:05}"


FIRST_PART = part_name(0)  # also the only part of a table that has no sessions


def parts_in(folder: Location, suffix: str) -> list[str]:
    """The parts whose files a folder holds. Raises for any other file of their kind, whose rows would count twice."""
    parts = [name.removesuffix(suffix) for name in folder.names() if name.endswith(suffix)]
    if strays := [part for part in parts if not _PART.fullmatch(part)]:
        raise UsageError(
            f"{folder / (strays[0] + suffix)} is not one of the archive's own files, and may be a copy that a sync "
            "service made. Move it out of the archive"
        )
    return parts


def _read(file: Location) -> list[Entry]:
    try:
        stored = msgspec.json.decode(file.read(), type=_CatalogFile | list[dict])
        if isinstance(stored, list):
            return msgspec.convert([entry_from_format_1(entry) for entry in stored], list[Entry])
    except (msgspec.DecodeError, KeyError) as error:
        raise Damaged(file, error) from error
    return stored.entries
