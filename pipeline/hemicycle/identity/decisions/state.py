"""The files in which an archive remembers people: the log, the links by voice, and how far the tables have got."""

from collections.abc import Mapping
from typing import TypeVar

import msgspec
from msgspec import Raw, Struct

from hemicycle.archive.catalog import FIRST_PART, parts_in
from hemicycle.archive.damage import Damaged, Missing
from hemicycle.archive.lease import Lease
from hemicycle.archive.migrations import FIRST_SPACE
from hemicycle.archive.reader import Archive
from hemicycle.archive.writer import Writer, refuse_copy
from hemicycle.core.intervals import Intervals
from hemicycle.core.progress import log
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


def read_log(archive: Archive, lock: Lease | None = None) -> Log:
    """Raises if the file is lost, damaged or older than the tables, since nothing else can replace it."""
    file, applied = archive.root / LOG_FILE, read_ledger(archive).decisions
    try:
        decisions = msgspec.json.decode(file.read(), type=list[Decision])
    except FileNotFoundError:
        from hemicycle.identity.decisions.format_1 import decisions_of

        decisions = decisions_of(archive)
        if not decisions and (applied or archive.read_part("people", FIRST_PART)["named_by"].drop_null()):
            refuse_copy(archive)
            raise Missing(file, "It holds every name, correction and erasure", _RESTORE) from None
    except msgspec.DecodeError as error:
        raise Damaged(file, error, _RESTORE) from error
    if len(decisions) < applied:
        log.warning("%s is an older copy: the last %d decisions are lost", file, applied - len(decisions))
    return Log(file, decisions, lock)


def read_ledger(archive: Archive) -> Ledger:
    return _read(archive, "ledger", Ledger) or Ledger()


def write_ledger(archive: Writer, ledger: Ledger) -> None:
    _write(archive, "ledger", ledger)


def read_links(archive: Archive, part: str) -> dict[str, Raw]:
    """By session, each an encoded SessionLinks."""
    return _read(archive, f"speakers/{part}", dict[str, Raw]) or {}


def linked_parts(archive: Archive) -> list[str]:
    return parts_in(archive.root / "state/people/speakers", ".json")


def write_links(archive: Writer, part: str, changes: Mapping[str, SessionLinks | None]) -> None:
    old = read_links(archive, part)
    new = old | {session: Raw(msgspec.json.encode(links)) for session, links in changes.items()}
    if (new := {session: raw for session, raw in sorted(new.items()) if changes.get(session, True)}) != old:
        _write(archive, f"speakers/{part}", new)


def voice_model_of(archive: Archive) -> str:
    """Equal for archives whose voiceprints can be compared."""
    if not (recipe := archive.recipe):
        return ""
    space = recipe.method_with({}).space("voice")
    return (recipe.voice_sha256 or recipe.method) + ("" if space == FIRST_SPACE else f"@{space}")


def _read(archive: Archive, name: str, kind: type[T]) -> T | None:
    """None if the file is missing or damaged, since these can be rebuilt from the tables."""
    try:
        return msgspec.json.decode((archive.root / f"state/people/{name}.json").read(), type=kind)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def _write(archive: Writer, name: str, value: object) -> None:
    archive.lease.confirm()
    (archive.root / f"state/people/{name}.json").write(msgspec.json.encode(value))
