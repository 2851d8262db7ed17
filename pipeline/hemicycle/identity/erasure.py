"""Removing a session or a person for good.

What identifies the person goes last, so a command that was killed can be given again.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Protocol

from msgspec.structs import replace

from hemicycle.archive.entry import Entry, Erasure
from hemicycle.archive.failures import read_failures, write_failures
from hemicycle.archive.schemas import REPORT_FOLDER
from hemicycle.archive.writer import Writer, table_of
from hemicycle.core.intervals import Intervals, united
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.editor import Editor
from hemicycle.identity.decisions.records import ClaimStore, Page, Records, claims_on
from hemicycle.identity.decisions.roster import Roster
from hemicycle.identity.edit import editing
from hemicycle.identity.linking.stage import link

_STORES: tuple[ClaimStore, ...] = ("decisions", "links")
_FRAME_SECONDS = 0.05  # so that a track's first and last frames lie inside what is erased


class FeatureEraser(Protocol):
    """The part of forgetting that takes the stages of a run."""

    def erase(self, entries: Sequence[Entry]) -> None:
        """Write these sessions' features and scatters again, less what their entries say is erased."""

    def purge(self) -> None:
        """Delete all that was made from what the catalog no longer has, and fit the projection without it."""


def forget_person(archive: Writer, who: str, eraser: FeatureEraser) -> list[str]:
    """Their turns stay, as time that somebody spoke. Returns the sessions that they spoke in."""
    records = Records(archive)
    with editing(archive) as editor:
        person = editor.person(who)
        unlabelled = _unlabelled(person, editor.roster, records)
        heard, seen = _times_of(person, editor, archive, unlabelled)
        entries = [archive.catalog[session].erasing(heard[session], seen[session]) for session in heard]
        _erase_features(archive, entries, eraser)
        _purge(archive, eraser)
        editor.forget(person, unlabelled)
    for store, part, pages in _all_pages(records):
        for session, page in pages.items():
            claims = [claim for claim in editor.roster.resolved(page.claims) if claim.person != person]
            pages[session] = replace(page, claims=claims)
        records.write_pages(store, part, pages)
    _strike(records, {person})
    return sorted(heard)


def forget_sessions(archive: Writer, sessions: Sequence[str], eraser: FeatureEraser) -> None:
    """The catalog keeps each one's id and fingerprint, by which later runs pass it over."""
    link(archive)
    catalog, records = archive.catalog, Records(archive)
    if unknown := [session for session in sessions if session not in catalog]:
        raise UsageError(f"{archive.root} has no session {unknown[0]!r}")
    archive.remove(sessions)
    addresses = {
        address for session in sessions for address in (catalog[session].file.address, *catalog[session].file.copies)
    }
    write_failures(archive, {key: fault for key, fault in read_failures(archive).items() if key not in addresses})
    for entry in map(catalog.__getitem__, sessions):
        file, recording = replace(entry.file, copies={}), replace(entry.recording, source="")
        catalog.put(Entry(entry.session, entry.part, file, recording, entry.choices, erasure=Erasure(whole=True)))
    archive.save_catalog()
    _purge(archive, eraser)

    roster, here, elsewhere = records.roster(), set[int | None](), set[int | None](records.references())
    for _, _, pages in _all_pages(records):
        for session, page in pages.items():
            (here if session in sessions else elsewhere).update(claim.person for claim in roster.resolved(page.claims))
    for record in roster.people.values():
        for session in sessions:
            record.parties.pop(session, None)
            record.listed_parties.pop(session, None)
    records.write_roster(roster)
    _strike(records, here - elsewhere)
    for store in _STORES:
        for part, own in catalog.by_part(sessions).items():
            records.write_pages(store, part, dict.fromkeys(own))


def _times_of(
    person: int, editor: Editor, archive: Writer, unlabelled: Mapping[str, list[Intervals]]
) -> tuple[dict[str, Intervals], dict[str, Intervals]]:
    """By session, when the person is heard and when seen."""
    heard: dict[str, Intervals] = defaultdict(list)
    seen: dict[str, Intervals] = defaultdict(list)
    speakers = editor.speakers_of[person]
    for session, number in speakers:
        heard[session] += editor.timeline(session)[number]
    for sessions in archive.catalog.by_part(heard).values():
        for track in archive.table("tracks", sessions).select(["session", "speaker", "start", "end"]).to_pylist():
            if (track["session"], track["speaker"]) in speakers:
                seen[track["session"]].append((track["start"] - _FRAME_SECONDS, track["end"] + _FRAME_SECONDS))
    for session, claimed in unlabelled.items():
        heard[session] += chain(*claimed)
    return {session: united(spans) for session, spans in heard.items()}, seen


def _unlabelled(person: int, roster: Roster, records: Records) -> dict[str, list[Intervals]]:
    """The person's speakers in sessions whose labels a run has withdrawn, and not yet replaced."""
    found, finished = defaultdict[str, list[Intervals]](list), records.archive.finished_keys()
    for _, _, pages in _all_pages(records):
        for session in pages.keys() - finished.keys():
            for claim in claims_on(records.archive.catalog[session], pages, roster):
                if claim.person == person and claim.spans not in found[session]:
                    found[session].append(claim.spans)
    return found


def _erase_features(archive: Writer, entries: Sequence[Entry], eraser: FeatureEraser) -> None:
    """Rewrite their chunks and scatters. Labels that were up to date count as such still, so no run redoes them."""
    finished = archive.finished_keys()
    eraser.erase(entries)
    archive.erase_optional({entry.session: entry.erasure.heard for entry in entries})
    current = [entry for entry in entries if finished.get(entry.session) == archive.catalog[entry.session].labels_key]
    keys = {entry.session: entry.labels_key for entry in current}
    rows = archive.table("sessions", keys).to_pylist()
    for entry in entries:
        archive.catalog.put(entry)
    archive.save_catalog()
    archive.replace_rows(
        "sessions", {row["session"]: table_of("sessions", [row | {"key": keys[row["session"]]}]) for row in rows}
    )


def _purge(archive: Writer, eraser: FeatureEraser) -> None:
    (archive.root / REPORT_FOLDER).delete()
    eraser.purge()


def _all_pages(records: Records) -> Iterator[tuple[ClaimStore, str, dict[str, Page]]]:
    for store in _STORES:
        for part in sorted({entry.part for entry in records.archive.catalog}):
            yield store, part, records.pages(store, part)


def _strike(records: Records, people: set[int | None]) -> None:
    records.write_references({person: voice for person, voice in records.references().items() if person not in people})
    roster = records.roster()
    roster.people = {person: record for person, record in roster.people.items() if person not in people}
    records.write_roster(roster)
    link(records.archive)
