"""One part of an archive's tables, read once for many sessions."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.archive.migrations import FIRST_SPACE
from hemicycle.archive.reader import Archive
from hemicycle.archive.timelines import timeline_of
from hemicycle.archive.words import by_session
from hemicycle.core.intervals import Timeline
from hemicycle.core.rows import Array


class Part:
    """Each file is read when it is first needed, and once."""

    def __init__(self, archive: Archive, name: str) -> None:
        self._archive, self._name = archive, name
        self._tables: dict[str, pa.Table] = {}
        self._sessions: dict[str, dict[str, pa.Table]] = {}

    def table(self, name: str) -> pa.Table:
        if name not in self._tables:
            self._tables[name] = self._archive.read_part(name, self._name)
        return self._tables[name]

    def rows(self, name: str, session: str) -> pa.Table:
        if name not in self._sessions:
            self._sessions[name] = dict(by_session(self.table(name)))
        return self._sessions[name].get(session) or self.table(name).slice(0, 0)

    def timeline(self, session: str) -> Timeline:
        return timeline_of(self.rows("turns", session))

    def voiceprints(self, space: str) -> dict[str, tuple[list[int], Array]]:
        """By session, the speakers that have one of this space, and their (n, d) voiceprints."""
        rows = self.table("private/prints")
        rows = rows.filter(
            pc.and_(pc.is_valid(rows["voiceprint"]), pc.equal(pc.fill_null(rows["space"], FIRST_SPACE), space))
        ).combine_chunks()
        return {session: (own["speaker"].to_pylist(), _matrix(own["voiceprint"])) for session, own in by_session(rows)}


def _matrix(vectors: pa.ChunkedArray) -> Array:
    return np.from_dlpack(vectors.chunk(0).flatten()).reshape(len(vectors), -1)  # `to_numpy` would import pandas
