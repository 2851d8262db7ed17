"""Naming from files, as methods. Each loads what it needs when it is first called."""

import os
from typing import TYPE_CHECKING

from hemicycle.api.arguments import Person, ProgressCallback, Sessions, progress_to, session_ids, text_of
from hemicycle.archive.reader import Archive
from hemicycle.core.settings import plain
from hemicycle.core.storage import Place

if TYPE_CHECKING:
    from hemicycle.identity.decisions.change import Change
    from hemicycle.identity.members import PortraitResult, RegisterResult
    from hemicycle.identity.sources.clips import ClipResult
    from hemicycle.identity.sources.lists.naming import ListOutcome
    from hemicycle.identity.sources.records.naming import RecordResult
    from hemicycle.identity.suggestions import Suggestion


class NameSources(Archive):
    """`name_from_x` is `hemicycle name --x`. Each call is one decision, which `undo` takes back whole."""

    def name_from_csv(self, path: Place, session: str | None = None) -> "Change":
        """Assignments: a name, with a person, a speaker or times. A workbook serves too."""
        from hemicycle.identity.sources.assignments import name_from_assignments

        return name_from_assignments(self.root.uri, os.fspath(path), plain(session))

    def name_from_list(
        self, path: Place, session: str | None = None, progress: ProgressCallback | None = None
    ) -> "ListOutcome":
        """An official speaker list: session, name and start."""
        from hemicycle.identity.sources.lists.naming import name_from_list

        return name_from_list(self.root.uri, os.fspath(path), plain(session), progress_to(progress))

    def name_from_clips(
        self, folder: Place, models: Place | None = None, progress: ProgressCallback | None = None
    ) -> "ClipResult":
        """Reference recordings, in one subfolder for each person."""
        from hemicycle.archive.writer import writing
        from hemicycle.engines import open_engine
        from hemicycle.runs.driver.request import models_folder
        from hemicycle.runs.reference_clips import name_from_clips

        with writing(self.root.uri) as archive, open_engine() as engine:
            return name_from_clips(archive, os.fspath(folder), models_folder(models), engine, progress_to(progress))

    def name_from_register(self, path: Place) -> "RegisterResult":
        """The members: id, name, party with optional dates, and any other columns."""
        from hemicycle.identity.members import name_from_register

        return name_from_register(self.root.uri, path)

    def name_from_portraits(
        self, folder: Place, models: Place | None = None, progress: ProgressCallback | None = None
    ) -> "PortraitResult":
        """Photographs, filed by name or official id."""
        from hemicycle.identity.members import name_from_portraits
        from hemicycle.runs.driver.request import models_folder

        return name_from_portraits(self.root.uri, folder, models_folder(models), progress_to(progress))

    def name_from_record(
        self, path: Place, sessions: Sessions = (), progress: ProgressCallback | None = None
    ) -> "RecordResult":
        """The verbatim report, or a folder of them: CSV, ParlaMint TEI or Akoma Ntoso."""
        from hemicycle.identity.sources.records.naming import name_from_records

        return name_from_records(self.root.uri, path, session_ids(sessions), progress_to(progress))

    def suggestions(self) -> "list[Suggestion]":
        """The likely names of unnamed people, from captions and portraits."""
        from hemicycle.identity.suggestions import suggestions

        return suggestions(Archive(self.root.uri))

    def accept(self, person: Person | None = None) -> "Change":
        """Give everyone their clear suggestion, or one person their first."""
        from hemicycle.archive.writer import writing
        from hemicycle.identity.suggestions import accept_suggestions

        with writing(self.root.uri) as archive:
            return accept_suggestions(archive, None if person is None else text_of(person))
