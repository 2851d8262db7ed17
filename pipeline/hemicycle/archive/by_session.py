"""An archive read session by session, with one part of each table in memory at a time."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa

from hemicycle.archive.moved import moved_in
from hemicycle.archive.part import Part
from hemicycle.archive.reader import Archive, in_sessions, without
from hemicycle.archive.schemas import FOUND_TURNS

Row = dict[str, Any]

_THUMBNAILS = "private/thumbnails"


@dataclass(frozen=True)
class StoredSession:
    facts: Row  # its row in `sessions`
    _part: Part
    _names: dict[int, str | None]

    @property
    def id(self) -> str:
        return str(self.facts["session"])

    def table(self, name: str) -> pa.Table:
        rows = self._part.rows(name, self.id)
        if name == _THUMBNAILS and rows:
            return without(rows, "speaker", moved_in(self.table(FOUND_TURNS), self.table("turns")))
        return rows

    @cached_property
    def turns(self) -> list[Row]:
        return list(self.table("turns").sort_by([("start", "ascending"), ("speaker", "ascending")]).to_pylist())

    @cached_property
    def speakers(self) -> dict[int, Row]:
        """By number, each with its person's `name`."""
        rows = self.table("speakers").to_pylist()
        return {row["speaker"]: row | {"name": self._names.get(row["person"])} for row in rows}


def person_names(archive: Archive) -> dict[int, str | None]:
    people = archive.table("people")
    return dict(zip(people["person"].to_pylist(), people["name"].to_pylist(), strict=True))


def sessions_by_part(
    archive: Archive, sessions: Collection[str], also: Collection[str] = ()
) -> Iterator[list[StoredSession]]:
    """With their turns and speakers, and their rows in the tables that `also` names."""
    names = person_names(archive)
    also = [*also, FOUND_TURNS] if _THUMBNAILS in also else also
    for part in archive.parts("sessions"):
        rows = archive.read_part("sessions", part)
        while wanted := rows.filter(in_sessions(rows, sessions)).to_pylist():
            tables = Part(archive, part)
            for table in ("turns", "speakers", *also):
                tables.table(table)
            before, rows = rows, archive.read_part("sessions", part)
            if rows == before:  # or else a run wrote meanwhile, and the tables may disagree
                yield [StoredSession(row, tables, names) for row in wanted]
                break
