"""The files in which an archive remembers people: the log, the links by voice, and how far the tables have got."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

import msgspec
import numpy as np
from msgspec import Raw, Struct

from hemicycle.archive.catalog import FIRST_PART
from hemicycle.archive.damage import Damaged, Missing
from hemicycle.archive.lease import Lease
from hemicycle.archive.migrations import FIRST_SPACE
from hemicycle.archive.reader import Archive
from hemicycle.archive.store import UNREADABLE
from hemicycle.archive.writer import Writer, refuse_copy
from hemicycle.core.intervals import Intervals
from hemicycle.core.progress import log
from hemicycle.core.rows import Array, pack, unpack
from hemicycle.core.storage import Location
from hemicycle.identity.decisions.log import LOG_FILE, Decision, Log

T = TypeVar("T")

_RESTORE = "Restore it from a backup; or, to go on without names and corrections, make it a file that holds just []"


class Link(Struct, frozen=True, omit_defaults=True):
    """A speaker as the method found them."""

    speaker: int
    person: int | None  # by voice, whatever was decided since; None if a decision came first
    spans: Intervals
    seen: Intervals = []  # when their face is on screen


class SessionLinks(Struct, frozen=True):
    """A session's speakers as last linked. Later labels take their numbers and people from these."""

    recording: str  # the `identity` of its entry
    labels: str  # a digest of the turns
    links: list[Link]
    voice_model: str  # that made the links
    highest: int  # of all the numbers that its speakers ever had


class Ledger(Struct):
    """How far the tables are up to date. It is written last, so whatever a killed writer left undone shows here."""

    linked: dict[str, str] = {}  # by session, the versions of its labels and of its decisions
    tabulated: str = ""
    highest_id: int = 0
    decisions: int = 0  # how many the log had
    merged: dict[int, int] = {}  # as in the roster


@dataclass(frozen=True)
class Records:
    archive: Archive  # a Writer, for the methods that write

    def log(self, lock: Lease | None = None) -> Log:
        """Raises if the file is lost, damaged or older than the tables, since nothing else can replace it."""
        file, applied = self.archive.root / LOG_FILE, self.ledger().decisions
        try:
            decisions = msgspec.json.decode(file.read(), type=list[Decision])
        except FileNotFoundError:
            from hemicycle.identity.decisions.format_1 import decisions_of

            decisions = decisions_of(self.archive)
            if not decisions and (applied or self.archive.read_part("people", FIRST_PART)["named_by"].drop_null()):
                refuse_copy(self.archive)
                raise Missing(file, "It holds every name, correction and erasure", _RESTORE) from None
        except msgspec.DecodeError as error:
            raise Damaged(file, error, _RESTORE) from error
        if len(decisions) < applied:
            log.warning("%s is an older copy: the last %d decisions are lost", file, applied - len(decisions))
        return Log(file, decisions, lock)

    def ledger(self) -> Ledger:
        return self._read("ledger", Ledger) or Ledger()

    def write_ledger(self, ledger: Ledger) -> None:
        self._write("ledger", ledger)

    def links(self, part: str) -> dict[str, Raw]:
        """By session, each an encoded SessionLinks."""
        return self._read(f"speakers/{part}", dict[str, Raw]) or {}

    def linked_parts(self) -> list[str]:
        return [name.removesuffix(".json") for name in (self.archive.root / "state/people/speakers").names()]

    def write_links(self, part: str, changes: Mapping[str, SessionLinks | None]) -> None:
        old = self.links(part)
        new = old | {session: Raw(msgspec.json.encode(links)) for session, links in changes.items()}
        if (new := {session: raw for session, raw in sorted(new.items()) if changes.get(session, True)}) != old:
            self._write(f"speakers/{part}", new)

    def references(self) -> dict[int, Array]:
        """By person, the voiceprint of their reference clips, if the archive's present voice model made it."""
        if not self._references.exists():
            return {}
        try:
            arrays, roster = unpack(self._references.read()), self.log().roster
        except UNREADABLE as error:
            raise Damaged(self._references, error, "Delete it, and give `name --clips` again") from error
        if arrays["voice_model"] != self.voice_model:
            return {}
        people = map(roster.resolve, arrays["people"].tolist())
        return {one: voice for one, voice in zip(people, arrays["voiceprints"], strict=True) if roster.identity(one)}

    def write_references(self, voiceprints: Mapping[int, Array]) -> None:
        self._confirm()
        if not voiceprints:
            self._references.delete()
            return
        arrays = {
            "people": list(voiceprints),
            "voiceprints": list(voiceprints.values()),
            "voice_model": self.voice_model,
        }
        self._references.write(pack({name: np.array(values) for name, values in arrays.items()}))

    @property
    def voice_model(self) -> str:
        """Equal for voiceprints that can be compared."""
        if not (recipe := self.archive.recipe):
            return ""
        space = recipe.method_with({}).space("voice")
        return (recipe.voice_sha256 or recipe.method) + ("" if space == FIRST_SPACE else f"@{space}")

    @property
    def _references(self) -> Location:
        return self.archive.root / "private/references.npz"

    def _read(self, name: str, kind: type[T]) -> T | None:
        """None if the file is missing or damaged, since these can be rebuilt from the tables."""
        try:
            return msgspec.json.decode((self.archive.root / f"state/people/{name}.json").read(), type=kind)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def _write(self, name: str, value: object) -> None:
        self._confirm()
        (self.archive.root / f"state/people/{name}.json").write(msgspec.json.encode(value))

    def _confirm(self) -> None:
        if not isinstance(self.archive, Writer):
            raise RuntimeError("Records are written only under the archive's lease")
        self.archive.lease.confirm()
