"""Filling optional extractors' tables from the user's own files, such as transcripts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote

from hemicycle.archive.entry import Entry
from hemicycle.archive.part import Part
from hemicycle.archive.words import turns_in
from hemicycle.archive.writer import Writer
from hemicycle.core.addresses import is_web
from hemicycle.core.progress import Progress, log
from hemicycle.core.storage import Location
from hemicycle.core.wording import counted, some
from hemicycle.errors import UsageError
from hemicycle.interfaces.extractor import OptionalExtractor
from hemicycle.interfaces.importer import Importer
from hemicycle.interfaces.registry import optional_kinds
from hemicycle.runs.driver.request import Request
from hemicycle.runs.stages.plan import Plan
from hemicycle.runs.stages.tabulate import session_table


@dataclass(frozen=True)
class Import:
    """The user's files that stand in for one optional extractor."""

    kind: type[OptionalExtractor]
    importer: Importer
    files: Mapping[str, Location]  # by session

    def attach(self, archive: Writer, progress: Progress) -> list[str]:
        """Returns the sessions whose rows changed. The key is recorded last, so a killed run attaches them again."""
        attached: list[str] = []
        finished = archive.finished_keys()
        if self.files:
            progress.begin(f"Attaching {counted(len(self.files), self.importer.noun)}", len(self.files))
        for name, sessions in archive.catalog.by_part(one for one in self.files if one in finished).items():
            part, tables, entries = Part(archive, name), defaultdict[str, dict](dict), []
            for session in sessions:
                entry, data = archive.catalog[session], self.files[session].read()
                if not entry.has_imported(self.kind.name, data):
                    turns = turns_in(part.rows("turns", session))
                    found = self.importer.tabulate(self.files[session], data, turns, entry.recording.duration)
                    for table, columns in found.items():
                        tables[table][session] = session_table(table, session, columns)
                    attached.append(session)
                    entry = entry.with_keys(published=entry.keys.published | {self.kind.name: entry.import_key(data)})
                entries.append(entry)
                progress.advance()
            for table, by_session in tables.items():
                archive.replace_rows(table, by_session)
            for entry in entries:
                archive.catalog.put(entry.with_choices({self.importer.replaces: False}))
            archive.save_catalog()
        return attached


def asked_for(request: Request) -> list[str]:
    """Of the extractors whose rows may be the user's own, those that the request turns on or gives files for."""
    return [
        kind.name
        for kind in optional_kinds()
        if (one := kind.importer) and (request.choices.get(one.replaces) or getattr(request, one.option) is not None)
    ]


def find_imports(request: Request, planned: Plan, archive: Writer) -> Iterator[Import]:
    """Every new file is read, so that a bad one stops the run early."""
    for kind in optional_kinds():
        if not kind.importer or (place := getattr(request, kind.importer.option)) is None:
            continue
        importer = kind.importer(Location.of(place))
        found = dict(_matches(importer, archive.catalog.kept()))
        used = {file for files in found.values() for file in files}
        if strays := [file.name for file in importer.files if file not in used]:
            unused = counted(len(strays), importer.noun)
            log.warning("No session has the id or the file name of %s: %s", unused, some(strays))
        if not found:
            raise UsageError(f"Name each {importer.noun} in {place} after its session's id or its recording")
        wanted = (one for one in found if one in planned.sources or not request.inputs)
        chosen = Import(kind, importer, {one: importer.preferred(found[one], one) for one in wanted})
        for session, file in chosen.files.items():
            if not archive.catalog[session].has_imported(kind.name, data := file.read()):
                importer.check(file, data)
        yield chosen


def _matches(folder: Importer, entries: Collection[Entry]) -> Iterator[tuple[str, list[Location]]]:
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
