"""Taking what the log has forgotten out of the catalog and of every store that is not rebuilt by a replay."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from hemicycle.archive.entry import Entry, Erasure
from hemicycle.archive.failures import read_failures, write_failures
from hemicycle.archive.schemas import REPORT_FOLDER
from hemicycle.archive.writer import Writer
from hemicycle.core.intervals import Intervals, less
from hemicycle.identity.decisions.claims import ErasedSpeaker, overlapped
from hemicycle.identity.decisions.facts import Identity
from hemicycle.identity.decisions.log import Log
from hemicycle.identity.decisions.reference_voices import read_reference_voices, write_reference_voices
from hemicycle.identity.decisions.replay import Replay
from hemicycle.identity.decisions.state import write_links
from hemicycle.identity.sources.captions.table import erase_mentions
from hemicycle.identity.sources.portraits.store import erase_portraits


@dataclass(frozen=True)
class Erasing:
    """What is to go. Any of it may be empty."""

    people: set[int]  # all the ids that they ever had
    identities: Sequence[Identity]  # their names and official ids
    heard: Mapping[str, Intervals]  # by session
    sessions: Sequence[str]  # that are forgotten whole


def _stores() -> list[Callable[[Writer, Erasing], None]]:
    """Every store of personal data has a function here, which must be safe to call again."""
    return [_report, _tracebacks, _references, _optional_tables, _captions, _portraits, _whole_sessions]


def erase_from_stores(archive: Writer, log: Log) -> None:
    """Sessions whose features must be erased too are left with `Erasure.is_pending`."""
    pending = [one.forgetting for one in log.decisions if one.forgetting and not one.forgetting.is_done]
    kept = (entry for entry in map(archive.catalog.get, log.sessions()) if entry and not entry.erasure.whole)
    entries = [new for entry in kept if (new := log.with_erasures(entry)) != entry]
    if not (pending or entries):
        return
    erasing = Erasing(
        {person for one in pending for person in one.people},
        [identity for one in pending for identity in one.identities],
        {entry.session: entry.erasure.heard for entry in entries},
        [session for one in pending for session in one.sessions],
    )
    for erase in _stores():
        erase(archive, erasing)
    archive.withdraw(erasing.heard.keys() - archive.finished_keys().keys())  # what an interrupted run left of them
    for entry in entries:
        archive.catalog.put(entry)
    archive.save_catalog()
    for forgetting in pending:
        forgetting.identities, forgetting.is_done = [], True
    if pending:
        log.save()


def erase_more(archive: Writer, log: Log, replays: Mapping[str, Replay]) -> None:
    """Erase time that a replay has found to be a forgotten person's, as when a shortened file is restored."""
    more = [
        (entry, ErasedSpeaker(speaker, spans, overlapped(replay.timeline, speaker), recording=entry.identity))
        for session, replay in replays.items()
        for entry in [archive.catalog[session]]
        for speaker, spans in replay.forgotten().items()
        if less(spans, entry.erasure.heard)
    ]
    extend_erasure(archive, log, more)


def extend_erasure(archive: Writer, log: Log, more: Sequence[tuple[Entry, ErasedSpeaker]]) -> None:
    """These join the latest erasure in the log, so that they too outlast any undo."""
    latest = next((one for one in reversed(log.decisions) if one.forgetting or one.erased), None)
    if latest and more:
        for entry, erased in more:
            latest.erased.setdefault(entry.session, []).append(erased)
            latest.recordings.setdefault(entry.session, entry.identity)
        log.save()
        log.refresh()
        erase_from_stores(archive, log)


def _report(archive: Writer, _: Erasing) -> None:
    (archive.root / REPORT_FOLDER).delete()


def _tracebacks(archive: Writer, _: Erasing) -> None:
    """An error's message may quote a path, a name or a word."""
    (archive.root / "state/tracebacks").delete()


def _references(archive: Writer, _: Erasing) -> None:
    """Only those of people who still have a name are read, and so written back."""
    write_reference_voices(archive, read_reference_voices(archive))


def _optional_tables(archive: Writer, erasing: Erasing) -> None:
    archive.erase_optional(erasing.heard)


def _captions(archive: Writer, erasing: Erasing) -> None:
    erase_mentions(archive, erasing.identities)


def _portraits(archive: Writer, erasing: Erasing) -> None:
    erase_portraits(archive, erasing.identities)


def _whole_sessions(archive: Writer, erasing: Erasing) -> None:
    """The catalog keeps each one's id and fingerprints, by which later runs pass it over."""
    if not erasing.sessions:
        return
    catalog = archive.catalog
    archive.remove(erasing.sessions)
    for part, sessions in catalog.by_part(erasing.sessions).items():
        write_links(archive, part, dict.fromkeys(sessions))
    entries = [catalog[session] for session in erasing.sessions]
    addresses = {address for entry in entries for address in (entry.file.address, *entry.file.copies)}
    write_failures(archive, {key: fault for key, fault in read_failures(archive).items() if key not in addresses})
    for entry in entries:
        file, recording = replace(entry.file, copies={}), replace(entry.recording, source="")
        erasure = Erasure(whole=True, is_pending=True)
        catalog.put(Entry(entry.session, entry.part, file, recording, entry.choices, erasure=erasure))
