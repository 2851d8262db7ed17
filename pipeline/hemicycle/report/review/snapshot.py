"""The archive as the pages show it at one moment. What is read is kept until the archive changes."""

import threading
from functools import cached_property, lru_cache
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc
from werkzeug.exceptions import NotFound

from hemicycle.archive.by_session import Row, StoredSession, sessions_by_part
from hemicycle.archive.entry import digest
from hemicycle.archive.reader import Archive
from hemicycle.core.file_names import file_name
from hemicycle.core.storage import Location
from hemicycle.identity.decisions.log import LOG_FILE
from hemicycle.identity.decisions.roster import Roster
from hemicycle.identity.decisions.state import read_log
from hemicycle.identity.suggestions import Suggestion, suggestions
from hemicycle.report.people import People, Sample, Voice
from hemicycle.report.review.preview import with_pending_decisions
from hemicycle.report.session import TABLES_SHOWN, session_data
from hemicycle.report.voices import CLIP_SECONDS

_SESSIONS_KEPT = 8
_WATCHED = ("sessions", "speakers", "people", "turns", "words", "captions", LOG_FILE.rpartition("/")[0])


class Snapshot:
    def __init__(self, root: Location, version: str) -> None:
        self.archive, self.version = with_pending_decisions(Archive(root.uri)), version
        self.session = lru_cache(_SESSIONS_KEPT)(self._session)

    @cached_property
    def people(self) -> People:
        return People(self.archive)

    @cached_property
    def speakers(self) -> pa.Table:
        return self.archive.table("speakers")

    @cached_property
    def roster(self) -> Roster:
        return read_log(self.archive).roster

    @cached_property
    def suggestions(self) -> list[Suggestion]:
        return suggestions(self.archive)

    def session_named(self, name: str) -> str:
        """The id of a session from the name of its page, which may be the id itself."""
        return next((entry.session for entry in self.archive.catalog if file_name(entry.session) == name), name)

    def words(self, session: str) -> pa.Table:
        return self.archive.table("words", [self.session(session).id])

    def session_data(self, session: str) -> Row:
        stored = self.session(session)
        return session_data(stored, self.people, self.samples(stored))

    def samples(self, session: StoredSession) -> dict[int, Sample]:
        """By speaker. A voice is cut when it is played."""
        own = quote(session.id, safe="")
        seen = set(session.table("private/thumbnails").drop_null()["speaker"].to_pylist())
        is_heard = session.facts["modality"] != "video"
        return {
            speaker: Sample(
                f"../faces/{own}/{speaker}.jpg" if speaker in seen else None,
                Voice(src=f"../voices/{own}/{speaker}.mp3", start=0, end=CLIP_SECONDS) if is_heard else None,
            )
            for speaker in session.speakers
        }

    def longest_speakers(self, person: int) -> list[Row]:
        """The person's rows in `speakers`, the longest first."""
        rows = self.speakers.filter(pc.field("person") == person).sort_by([("seconds", "descending")]).to_pylist()
        if not rows:
            raise NotFound(f"Nobody who speaks in the archive is person {person}; they may have been merged")
        return list(rows)

    def _session(self, session: str) -> StoredSession:
        for [found] in sessions_by_part(self.archive, [session], also=TABLES_SHOWN):
            return found
        raise NotFound(f"The archive has no finished session {session!r}")


class Snapshots:
    """Notices changes by anyone: another tab, a command or a run."""

    def __init__(self, root: Location) -> None:
        self.root = root
        self.editing = threading.Lock()  # held during an edit, so that no snapshot begins in the middle of one
        self._latest: Snapshot | None = None

    def current(self) -> Snapshot:
        with self.editing:
            version = version_of(self.root, *_WATCHED)
            if not self._latest or self._latest.version != version:
                self._latest = Snapshot(self.root, version)
            return self._latest


def version_of(root: Location, *folders: str) -> str:
    """A token that changes whenever a file in one of the folders does."""
    files = (file for folder in folders for file in (root / folder).entries() if file.is_file)
    return digest([(file.path, file.size, file.mtime_ns) for file in files if not file.base_name.startswith(".")])
