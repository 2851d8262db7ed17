"""Attaching the user's transcripts to finished sessions."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePosixPath
from urllib.parse import unquote

from hemicycle.archive.entry import Entry
from hemicycle.archive.part import Part
from hemicycle.archive.words import turns_in
from hemicycle.archive.writer import Writer
from hemicycle.core.addresses import is_web
from hemicycle.core.progress import Progress, clock, counted, log, some
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError
from hemicycle.runs.driver.request import Request
from hemicycle.runs.stages.plan import Plan
from hemicycle.runs.stages.tabulate import session_table
from hemicycle.text.transcripts.cues import timed_words
from hemicycle.text.transcripts.files import TranscriptFolder, read_transcript

_SPARE_SECONDS = 5  # how far past the end of its recording a transcript may run without a warning


def find_transcripts(request: Request, planned: Plan, archive: Writer) -> dict[str, Location]:
    """The transcript of each session that has one. All are read, so that a bad one stops the run early."""
    if request.transcripts is None:
        return {}
    folder = TranscriptFolder(Location.of(request.transcripts))
    found = dict(_matches(folder, archive.catalog.kept()))
    used = {file for files in found.values() for file in files}
    if strays := [file.name for file in folder.files if file not in used]:
        log.warning(
            "No session has the id or the file name of %s: %s", counted(len(strays), "transcript"), some(strays)
        )
    if not found:
        raise UsageError(f"Name each transcript in {request.transcripts} after its session's id or its recording")
    chosen = {
        one: folder.preferred(files, one)
        for one, files in found.items()
        if one in planned.sources or not request.inputs
    }
    for session, file in chosen.items():
        if not _is_attached(archive.catalog[session], data := file.read()):
            read_transcript(file, data)
    return chosen


def attach_transcripts(files: Mapping[str, Location], archive: Writer, progress: Progress) -> list[str]:
    """Returns the sessions whose words changed. The key is recorded last, so a killed run attaches them again."""
    attached: list[str] = []
    finished = archive.finished_keys()
    if files:
        progress.begin(f"Attaching {counted(len(files), 'transcript')}", len(files))
    for name, sessions in archive.catalog.by_part(session for session in files if session in finished).items():
        part, tables, entries = Part(archive, name), {}, []
        for session in sessions:
            entry, data = archive.catalog[session], files[session].read()
            if not _is_attached(entry, data):
                words = timed_words(read_transcript(files[session], data), turns_in(part.rows("turns", session)))
                if len(words) and words.start.max() > entry.recording.duration + _SPARE_SECONDS:
                    ends = clock(words.end.max()), clock(entry.recording.duration)
                    log.warning("%s runs to %s, but its recording ends at %s", files[session], *ends)
                tables[session] = session_table("words", session, words.table_columns())
            entries.append(entry.with_keys(published=entry.keys.published | {"words": _key(entry, data)}))
            progress.advance()
        archive.replace_rows("words", tables)
        for entry in entries:
            archive.catalog.put(entry.with_choices({"transcribe": False}))
        archive.save_catalog()
        attached += tables
    return attached


def _matches(folder: TranscriptFolder, entries: Collection[Entry]) -> Iterator[tuple[str, list[Location]]]:
    """By id, or else by the recording's file name. Where recordings share a name, their folders tell them apart."""
    paths = {entry.session: _path(entry) for entry in entries}
    uses = Counter(name.casefold() for session, path in paths.items() for name in {session, path.stem})
    for session, path in paths.items():
        by_id, by_name = folder.named(session), [*folder.named(path.stem), *folder.named(path.name)]
        if uses[path.stem.casefold()] > 1 and session != path.stem:
            by_name = _beside(path, by_name)
        if files := by_id or by_name:
            yield session, _beside(path, files) or files


def _beside(recording: PurePosixPath, files: list[Location]) -> list[Location]:
    return [file for file in files if PurePosixPath(file.uri).parent.name == recording.parent.name]


def _path(entry: Entry) -> PurePosixPath:
    source = entry.recording.source
    return PurePosixPath(unquote(source) if is_web(source) else source.replace("\\", "/"))


def _is_attached(entry: Entry, data: bytes) -> bool:
    return entry.keys.published.get("words") == _key(entry, data)


def _key(entry: Entry, data: bytes) -> str:
    return hashlib.sha256(entry.file.fingerprint.encode() + data).hexdigest()[:24]
