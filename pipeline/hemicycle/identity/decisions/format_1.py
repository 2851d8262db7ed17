"""Decisions as format 1 kept them: a roster, and for each session the claims that were in force."""

from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Raw, Struct

from hemicycle.archive.damage import Damaged, Missing
from hemicycle.archive.part import Part
from hemicycle.archive.reader import Archive
from hemicycle.archive.writer import Writer
from hemicycle.core.intervals import Interval, Intervals, Timeline
from hemicycle.core.storage import Location
from hemicycle.identity.decisions.claims import Claim, ErasedSpeaker, SpeakerClaim, TurnEdit, holder
from hemicycle.identity.decisions.facts import Apart, Fact, Identity, Merged, Named, Party
from hemicycle.identity.decisions.log import Decision, Log
from hemicycle.identity.decisions.matching import successors
from hemicycle.identity.decisions.state import Link, SessionLinks, write_links

_FOLDER = "state/people"


class _OldPerson(Struct):
    identity: Identity | None = None
    parties: dict[str, str] = {}
    listed_parties: dict[str, str] = {}
    apart_from: list[int] = []


class _OldRoster(Struct):
    people: dict[int, _OldPerson] = {}
    merged: dict[int, int] = {}
    highest_id: int = 0


class _OldClaim(Struct):
    person: int | None
    basis: Any
    spans: Intervals
    overlapped: Intervals = []
    exact: bool = False
    pointed_at: Interval | None = None


class _OldPage(Struct):
    recording: str
    claims: list[_OldClaim]
    voice_model: str = ""


def decisions_of(archive: Archive) -> list[Decision]:
    """All of them as one decision, or none if the archive has no such files. Nothing is written."""
    folder = archive.root / _FOLDER
    file, parts = folder / "roster.json", (folder / "decisions").names()
    if not file.exists():
        if parts:
            raise Missing(file, "It holds every name")
        return []
    roster: _OldRoster = _read(file, _OldRoster)
    time = datetime.fromtimestamp(file.info().mtime_ns // 10**9, UTC)
    wording: list[str | int] = ["The decisions that were made before this archive had a history"]
    decision = Decision(1, time, "user", wording, _facts(roster), highest_id=roster.highest_id)
    for name in parts:
        part = Part(archive, name.removesuffix(".json"))
        for session, page in _read(folder / f"decisions/{name}", dict[str, _OldPage]).items():
            claims, erased = _claims(page, roster, part.timeline(session), archive.catalog[session].erasure.seen)
            decision.recordings[session], decision.claims[session] = page.recording, Raw(msgspec.json.encode(claims))
            if erased:
                decision.erased[session] = erased
    return [decision]


def migrate(archive: Writer, log: Log) -> None:
    """Save the log, and then delete the old files. Finished sessions get their links from the `speakers` table."""
    folder = archive.root / _FOLDER
    if not (old := {"links", "decisions", "roster.json"}.intersection(folder.names())):
        return
    log.save()
    rows = archive.table("speakers")
    linked = set(rows["session"].filter(rows["linked_by"].is_valid()).to_pylist())
    for name in (folder / "links").names():
        waiting = {
            session: SessionLinks(page.recording, "", links, page.voice_model, 0)
            for session, page in _read(folder / f"links/{name}", dict[str, _OldPage]).items()
            if session not in linked
            for links in [[Link(number, one.person, one.spans) for number, one in enumerate(page.claims, 1)]]
        }
        write_links(archive, name.removesuffix(".json"), waiting)
    for name in sorted(old):
        (folder / name).delete()


def _facts(roster: _OldRoster) -> list[Fact]:
    facts: list[Fact] = [Merged(kept, other) for other, kept in roster.merged.items()]
    for person, record in roster.people.items():
        facts += [Named(person, record.identity)] if record.identity else []
        facts += [Party(person, session, party, True) for session, party in sorted(record.parties.items())]
        facts += [Party(person, session, party, False) for session, party in record.listed_parties.items()]
        facts += [Apart(person, other) for other in record.apart_from]
    return facts


def _claims(
    page: _OldPage, roster: _OldRoster, timeline: Timeline, seen: Intervals
) -> tuple[list[Claim], list[ErasedSpeaker]]:
    """Old claims have no speaker numbers, so they take those of the session's present turns."""
    matched = successors([(index, old.spans) for index, old in enumerate(page.claims)], timeline, [])
    numbers = {index: speaker for speaker, index in matched.items()}
    claims, erased = list[Claim](), list[ErasedSpeaker]()
    for index, old in sorted(enumerate(page.claims), key=lambda pair: pair[1].exact):
        speaker = numbers.get(index) or holder(timeline, *old.spans[0]) or 0
        if old.person is None:
            erased.append(ErasedSpeaker(speaker, old.spans, old.overlapped, seen))
            continue
        person = roster.merged.get(old.person, old.person)
        if old.exact:
            claims += [TurnEdit(span, speaker, person) for span in old.spans]
        else:
            claims.append(SpeakerClaim(speaker, person, old.basis, old.spans, old.overlapped, old.pointed_at))
    return claims, erased


def _read(file: Location, kind: Any) -> Any:
    try:
        return msgspec.json.decode(file.read(), type=kind)
    except msgspec.DecodeError as error:
        raise Damaged(file, error) from error
