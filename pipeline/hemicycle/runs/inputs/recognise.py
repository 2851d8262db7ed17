"""Telling new recordings from known ones that have moved, been copied or been replaced."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from hemicycle.archive.catalog import Catalog
from hemicycle.archive.entry import Details, Entry, Replacement, SourceFile, digest
from hemicycle.core.addresses import redact
from hemicycle.core.progress import log
from hemicycle.core.settings import Choices
from hemicycle.errors import UsageError
from hemicycle.media.recording import Recording
from hemicycle.runs.inputs.manifest import Input
from hemicycle.runs.inputs.session_ids import new_session_ids
from hemicycle.runs.inputs.stamps import out_of_reach

_SAME_LENGTH_SECONDS = 1.0


@dataclass(frozen=True)
class ProbedInput:
    """An input as it is now."""

    input: Input
    stamp: str
    fingerprint: str
    recording: Recording


def recognise(
    probed: Sequence[ProbedInput], catalog: Catalog, choices: Choices
) -> tuple[dict[str, str], dict[str, str]]:
    """Enter the inputs in the catalog. Returns each session's full source, and each duplicate's session."""
    forgotten = {
        key for one in catalog if one.erasure.whole for key in (one.file.fingerprint, one.file.address, one.session)
    }
    alike: dict[str, list[ProbedInput]] = {}
    for seen in probed:
        if forgotten.isdisjoint((seen.fingerprint, digest(seen.input.source), seen.input.session)):
            alike.setdefault(seen.fingerprint, []).append(seen)
        else:
            log.info("Skipped %s, which this archive was told to forget", redact(seen.input.source))
    for group in alike.values():
        group.sort(key=lambda seen: not seen.input.session)
    session_of = _sessions_of(alike, catalog)
    here = {(seen.fingerprint, digest(seen.input.source)) for seen in probed}
    elsewhere = [
        one for one in catalog if one.file.fingerprint in alike and (one.file.fingerprint, one.file.address) not in here
    ]
    gone = {entry.session for entry in out_of_reach(elsewhere)}
    sources: dict[str, str] = {}
    duplicates: dict[str, str] = {}
    for content, group in alike.items():
        session = session_of[content]
        known = catalog.get(session)
        original = _original(group, known, gone)
        entry = _updated(known, session, catalog, original, choices) if original else catalog[session]
        if original:
            sources[session] = original.input.source
        copies = {copy.input.source: copy.stamp for copy in group if copy is not original}
        duplicates |= {redact(source): session for source in copies}
        stamped = entry.file.copies | {digest(source): now for source, now in copies.items()}
        stamped.pop(entry.file.address, None)
        catalog.put(replace(entry, file=replace(entry.file, copies=stamped)))
    return sources, duplicates


def _sessions_of(alike: Mapping[str, Sequence[ProbedInput]], catalog: Catalog) -> dict[str, str]:
    """Content decides first, so a moved file keeps its session; then the manifest's id or the place, for a new take."""
    session_of = {entry.file.fingerprint: entry.session for entry in catalog if entry.file.fingerprint in alike}
    replaceable = {entry.file.address: entry.session for entry in catalog.kept() if entry.file.fingerprint not in alike}
    claimed = set(session_of.values())
    for content, group in alike.items():
        item = group[0].input
        if content not in session_of and (session := item.session or replaceable.get(digest(item.source))):
            if session in claimed:
                raise UsageError(f"{redact(item.source)}: the session id {session!r} belongs to another recording")
            session_of[content] = session
            claimed.add(session)
    unnamed = {content: group[0].input.source for content, group in alike.items() if content not in session_of}
    return session_of | new_session_ids(unnamed, claimed | {entry.session for entry in catalog})


def _original(group: Sequence[ProbedInput], known: Entry | None, gone: set[str]) -> ProbedInput | None:
    """Which of the identical files is the session's source. None if that is still where it was, outside this run."""
    if not known or known.file.fingerprint != group[0].fingerprint:
        return group[0]
    if same_place := [seen for seen in group if digest(seen.input.source) == known.file.address]:
        return same_place[0]
    return group[0] if known.session in gone else None


def _updated(known: Entry | None, session: str, catalog: Catalog, seen: ProbedInput, choices: Choices) -> Entry:
    item = seen.input
    recording = replace(seen.recording, source=redact(item.source))
    file = SourceFile(digest(item.source), seen.stamp, seen.fingerprint)
    if not known:
        entry = Entry(session, catalog.next_part(), file, recording)
    elif known.file.fingerprint == seen.fingerprint:
        entry = replace(known, file=replace(file, copies=known.file.copies), recording=recording)
    else:
        entry = _replacing(known, Entry(session, known.part, file, recording, known.choices, known.details))
    if item.listed:
        entry = replace(entry, details=Details(item.started_at, item.extra))
    return entry.with_choices(choices)


def _replacing(old: Entry, new: Entry) -> Entry:
    """A file that was retagged, or whose download was completed, must not bring back the people who were forgotten.

    Names need more proof than its length: they wait for `identity.replacements`.
    """
    if old.recording.incomplete or abs(old.recording.duration - new.recording.duration) < _SAME_LENGTH_SECONDS:
        return replace(new, erasure=old.erasure, replacement=Replacement(old.replacement.previous or old))
    log.warning("Session %s has a new recording, so it is labelled and named afresh", old.session)
    return new
