"""Telling new recordings from known ones that have moved, been copied or been replaced."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from hemicycle.archive.catalog import Catalog
from hemicycle.archive.entry import Details, Entry, Erasure, SourceFile, digest
from hemicycle.core.addresses import redact
from hemicycle.core.progress import log
from hemicycle.core.settings import Choices
from hemicycle.core.time_maps import TimeMap
from hemicycle.core.wording import some
from hemicycle.errors import UsageError
from hemicycle.media.recording import Recording
from hemicycle.runs.inputs.manifest import Input
from hemicycle.runs.inputs.session_ids import new_session_ids
from hemicycle.runs.inputs.stamps import out_of_reach


@dataclass(frozen=True)
class ProbedInput:
    """An input as it is now."""

    input: Input
    stamp: str
    sample: str  # the fingerprint of samples of its content
    recording: Recording
    fingerprint: str  # equal only for the same sound, once `changes` has compared it
    replaces: str | None = None  # the session whose file it takes the place of, with these two for its entry
    earlier: dict[str, TimeMap] = field(default_factory=dict)
    erasure: Erasure = field(default_factory=Erasure)


def recognise(
    probed: Sequence[ProbedInput], catalog: Catalog, choices: Choices
) -> tuple[dict[str, str], dict[str, str]]:
    """Enter the inputs in the catalog. Returns each session's full source, and each duplicate's session."""
    forgotten = {
        key: one.session
        for one in catalog
        if one.erasure.whole
        for key in (one.file.fingerprint, one.file.address, *one.file.copies, one.session)
    }
    alike: dict[str, list[ProbedInput]] = {}
    for seen in probed:
        address = seen.input.address
        keys = seen.fingerprint, address, seen.input.session, seen.replaces
        if not (session := next((forgotten[key] for key in keys if key in forgotten), None)):
            alike.setdefault(seen.fingerprint, []).append(seen)
            continue
        log.info("Skipped %s, which this archive was told to forget", redact(seen.input.source))
        file = catalog[session].file  # it remembers the place, so that the file is passed over however it changes
        catalog.put(replace(catalog[session], file=replace(file, copies=file.copies | {address: seen.stamp})))
    for group in alike.values():
        group.sort(key=lambda seen: (not seen.input.session, not seen.replaces))
    session_of = _sessions_of(alike, catalog)
    here = {(seen.fingerprint, seen.input.address) for seen in probed}
    elsewhere = [
        one for one in catalog if one.file.fingerprint in alike and (one.file.fingerprint, one.file.address) not in here
    ]
    gone = {entry.session for entry in out_of_reach(elsewhere)}
    sources: dict[str, str] = {}
    duplicates: dict[str, str] = {}
    kept_ids: list[str] = []
    for content, group in alike.items():
        session = session_of[content]
        known = catalog.get(session)
        original = _original(group, known, gone)
        entry = _updated(known, session, catalog, original, choices) if original else catalog[session]
        if original:
            sources[session] = original.input.source
            if original.input.session not in (None, session):
                kept_ids.append(f"{session}, not {original.input.session}")
        copies = {copy.input.source: copy.stamp for copy in group if copy is not original}
        duplicates |= {redact(source): session for source in copies}
        stamped = entry.file.copies | {digest(source): now for source, now in copies.items()}
        stamped.pop(entry.file.address, None)
        catalog.put(replace(entry, file=replace(entry.file, copies=stamped)))
    if kept_ids:
        log.warning("A session's id never changes, so these keep theirs: %s", some(kept_ids))
    return sources, duplicates


def _sessions_of(alike: Mapping[str, Sequence[ProbedInput]], catalog: Catalog) -> dict[str, str]:
    """Content decides first, so a moved file keeps its session; then the manifest's id or the place, for a new take."""
    session_of = {entry.file.fingerprint: entry.session for entry in catalog if entry.file.fingerprint in alike}
    claimed = set(session_of.values())
    for content, group in alike.items():
        item = group[0].input
        if content not in session_of and (session := item.session or group[0].replaces):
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
    if same_place := [seen for seen in group if seen.input.address == known.file.address]:
        return same_place[0]
    return group[0] if known.session in gone else None


def _updated(known: Entry | None, session: str, catalog: Catalog, seen: ProbedInput, choices: Choices) -> Entry:
    item = seen.input
    recording = replace(seen.recording, source=redact(item.source))
    file = SourceFile(item.address, seen.stamp, seen.fingerprint, sample=seen.sample)
    if not known:
        entry = Entry(session, catalog.next_part(), file, recording)
    elif known.file.fingerprint == seen.fingerprint:
        entry = replace(known, file=replace(file, copies=known.file.copies), recording=recording)
    else:
        entry = known.replaced_by(file, recording, seen.earlier, seen.erasure)
    if item.listed:
        entry = replace(entry, details=Details(item.started_at, item.extra))
    return entry.with_choices(choices)
