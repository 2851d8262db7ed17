"""The tables as they will be, for decisions that were saved while a run held the archive."""

import pyarrow as pa

from hemicycle.archive.reader import Archive, without
from hemicycle.identity.decisions.state import read_ledger, read_log
from hemicycle.identity.edit import reading
from hemicycle.identity.linking.corrected import speaker_rows, turns_table
from hemicycle.identity.linking.tables import write_people


class Preview(Archive):
    """What is written to it stays in memory."""

    def __init__(self, archive: Archive) -> None:
        super().__init__(archive.root.uri)
        self.written: dict[tuple[str, str], pa.Table] = {}

    def write_part(self, table: str, part: str, rows: pa.Table) -> None:
        self.written[table, part] = rows

    def read_part(self, table: str, part: str, only: list[str] | None = None) -> pa.Table:
        return self.written[table, part] if (table, part) in self.written else super().read_part(table, part, only)


def with_pending_decisions(archive: Archive) -> Archive:
    """The archive itself if its tables are up to date with the log."""
    applied = read_ledger(archive).decisions
    if len(read_log(archive).decisions) <= applied:
        return archive
    editor, preview = reading(archive), Preview(archive)
    sessions = {session for decision in editor.log.decisions[applied:] for session in editor.sessions_of(decision)}
    replays = {session: editor.replay(session) for session in sessions if session in editor.finished}
    for part, own in archive.catalog.by_part(replays).items():
        old = archive.read_part("turns", part)
        new = [turns_table(session, replays[session].turns) for session in own]
        preview.write_part("turns", part, pa.concat_tables([without(old, "session", own), *new]))
    speakers = {key: row for session, one in replays.items() for key, row in speaker_rows(session, one).items()}
    write_people(preview, replays, speakers, editor.roster, archive.days())  # type: ignore[arg-type]
    return preview
