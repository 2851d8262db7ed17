"""Writing the chosen sessions into a folder."""

from collections.abc import Collection, Iterator

import pyarrow as pa

from hemicycle.archive.by_session import StoredSession, person_names, sessions_by_part
from hemicycle.archive.labels import labelled_turns, person_labels
from hemicycle.archive.reader import Archive
from hemicycle.core.progress import Progress
from hemicycle.core.storage import Location
from hemicycle.exports.formats import FORMATS


def export(
    archive: Archive, sessions: Collection[str], kind: str, folder: Location, by_person: bool, progress: Progress
) -> list[str]:
    """Returns what went wrong with each session that had to be left out."""
    people = person_labels(person_names(archive)) if by_person else None
    progress.begin("Exporting", len(sessions))

    def labelled() -> Iterator[tuple[StoredSession, pa.Table]]:
        for part in sessions_by_part(archive, sessions):
            for session in part:
                yield session, labelled_turns(session, people)
                progress.advance()

    if kind == "clips":
        from hemicycle.exports.clips import write_clips  # the other formats need no decoder

        return write_clips(archive, labelled(), folder)
    extension, encode = FORMATS[kind]
    for session, turns in labelled():
        (folder / f"{session.id}.{extension}").write(encode(turns, session.facts["duration"]))
    return []
