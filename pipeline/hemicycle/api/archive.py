"""`hemicycle.open_archive`"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, SupportsIndex, Unpack

import pyarrow as pa

from hemicycle.api.arguments import (
    Day,
    Person,
    ProgressCallback,
    Sessions,
    check_choice,
    day_of,
    progress_to,
    session_ids,
    text_of,
    whole,
)
from hemicycle.api.editing import EditableArchive
from hemicycle.api.naming import NameSources
from hemicycle.api.settings import ClipKeywords
from hemicycle.archive.publishing import write_public_copy
from hemicycle.archive.reader import Archive
from hemicycle.archive.schemas import PUBLIC_TABLES
from hemicycle.core.storage import Location, Place
from hemicycle.runs.status import Status, status_of

if TYPE_CHECKING:
    from hemicycle.archive.search import Hit


def open_archive(uri: Place) -> "OpenArchive":
    """An archive's finished sessions: its tables as Arrow, such as `archive.turns`, and the commands as methods."""
    return OpenArchive(uri)


class OpenArchive(EditableArchive, NameSources):
    """Each call sees the archive as it is then, so one object serves a whole notebook."""

    sessions: pa.Table
    turns: pa.Table
    speakers: pa.Table
    people: pa.Table
    shots: pa.Table
    tracks: pa.Table
    captions: pa.Table
    words: pa.Table
    speeches: pa.Table
    metrics: pa.Table
    failures: pa.Table

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *PUBLIC_TABLES]

    @property
    def _now(self) -> Archive:
        return Archive(self.root.uri)

    def table(self, name: str, sessions: Iterable[str] | None = None) -> pa.Table:
        """A whole table, or the rows of some sessions. Each table is also an attribute: `archive.turns`."""
        archive, wanted = self._now, _named(sessions)
        return archive.table(name, archive.select(wanted) if wanted else wanted)

    def query(self, sql: str) -> pa.Table:
        """The answer to SQL over the tables and views, as `hemicycle query` gives it."""
        from hemicycle.archive.queries import query

        return query(self._now, sql)

    def search(
        self,
        phrase: str,
        *,
        person: Person | None = None,
        party: str | None = None,
        sessions: Sessions | None = None,
        since: Day = None,
        until: Day = None,
        limit: SupportsIndex | None = None,
    ) -> "list[Hit]":
        """Who said these words, and when. Case, accents and punctuation do not count."""
        from hemicycle.archive.search import search

        if (wanted := _named(sessions)) == ():
            return []
        return search(
            self._now,
            phrase,
            person=None if person is None else text_of(person),
            party=party,
            sessions=wanted or (),
            since=day_of(since),
            until=day_of(until),
            limit=whole(limit) or None,
        ).hits

    def export(
        self,
        format: str,
        to: Place,
        *,
        label: Literal["speaker", "person"] = "speaker",
        official: bool = False,
        sessions: Sessions | None = None,
        since: Day = None,
        until: Day = None,
        progress: ProgressCallback | None = None,
        **limits: Unpack[ClipKeywords],
    ) -> list[str]:
        """Write the sessions into a folder. Returns what went wrong with each one that had to be left out."""
        from hemicycle.exports.export import CORPORA, FORMATS, ClipLimits, export

        check_choice("format", format := format.lower(), [*FORMATS, "clips", *CORPORA])
        check_choice("label", label, ["speaker", "person"])
        for name in limits:
            check_choice("limit on clips", name, ClipKeywords.__annotations__)
        archive, wanted = self._now, _named(sessions)
        chosen = [] if wanted == () else archive.select(wanted or (), day_of(since), day_of(until))
        clips = ClipLimits(**limits) if limits else None
        return export(
            archive, chosen, format, Location.of(to), label == "person", progress_to(progress), official, clips
        )

    def status(self) -> Status:
        return status_of(self._now)

    def publish(self, to: Place) -> dict[str, int]:
        """Write the tables without biometric data or paths. Returns each table's count of rows."""
        from hemicycle.runs.revoking import refuse_half_erased

        refuse_half_erased(archive := self._now)
        return write_public_copy(archive, Location.of(to))


def _named(sessions: Sessions | None) -> tuple[str, ...] | None:
    """None stands for all. An empty list, as from a filter that matched nothing, stands for no session."""
    return None if sessions is None else session_ids(sessions)
