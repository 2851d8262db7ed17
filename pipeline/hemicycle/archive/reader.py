"""Reading an archive's tables."""

from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hemicycle.archive.catalog import FIRST_PART, Catalog, parts_in
from hemicycle.archive.damage import REBUILD, Damaged, Missing
from hemicycle.archive.header import HEADER, Recipe, read_header
from hemicycle.archive.schemas import LABEL_TABLES, SCHEMAS, conformed, sparse_tables
from hemicycle.core.progress import log
from hemicycle.core.storage import Location, Place
from hemicycle.core.wording import counted, some
from hemicycle.errors import UsageError


class Archive:
    """The tables of an archive, as Arrow, showing finished sessions only."""

    _is_checked = False

    def __init__(self, place: Place) -> None:
        self.root = Location.of(place)
        if not (self.root / HEADER).exists() or not (header := read_header(self.root)):
            raise UsageError(f"{self.root} is not a Hemicycle archive; `hemicycle run INPUT --out ARCHIVE` makes one")
        self.header = header
        self.recipe: Recipe | None = header.recipe

    def __repr__(self) -> str:
        return f"Archive({self.root.uri!r})"

    if not TYPE_CHECKING:  # or a type checker would take any misspelt attribute for a table

        def __getattr__(self, name: str) -> pa.Table:
            if name not in SCHEMAS:
                raise AttributeError(f"An archive has no method or table {name!r}")
            return self.table(name)

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.root)

    def table(self, name: str, sessions: Iterable[str] | None = None) -> pa.Table:
        """A whole table, or the rows of some sessions. Each table is also an attribute: `archive.turns`."""
        if name not in SCHEMAS:
            raise UsageError(f"There is no table {name!r}; the tables are {', '.join(SCHEMAS)}")
        self.require_whole()
        if "session" not in SCHEMAS[name].names:
            return self._read(name, self.parts(name))
        if sessions is None:
            rows = self._read(name, self.parts(name))
            if name == "sessions":
                return rows
            finished = self.table("sessions")["session"]
            return rows.filter(pc.or_(pc.is_in(rows["session"], finished), pc.is_null(rows["session"])))
        wanted = [sessions] if isinstance(sessions, str) else list(sessions)
        parts = sorted(self.catalog.by_part(session for session in wanted if session in self.catalog))
        if not self.catalog:  # a published copy
            parts = self.parts("sessions")
        finished = self._read("sessions", parts)["session"].to_pylist()
        rows = self._read(name, parts)
        return rows.filter(in_sessions(rows, set(wanted).intersection(finished)))

    def lost_parts(self) -> list[tuple[str, str]]:
        """The table and part of each file of a public table that should be there and is not."""
        turns, speakers, people, sessions = map(self.parts, ("turns", "speakers", "people", "sessions"))
        lost = [("sessions", part) for part in turns if part not in sessions and self.read_part("turns", part)]
        stored = {"turns": turns, "speakers": speakers}
        stored |= {table: self.parts(table) for table in sparse_tables() if self.header.is_present}
        for part in sessions:
            absent = [(table, part) for table, own in stored.items() if part not in own]
            absent += [("people", part)] * (part == FIRST_PART and not people)
            if absent and any(self.read_part("sessions", part)["speakers"].to_pylist()):
                lost += [one for one in absent if not self.part_file(*one).exists()]  # a run may just have written it
        return lost

    def require_whole(self) -> None:
        """Raise if a file is lost, as the tables would otherwise give wrong answers without a sign."""
        if not self._is_checked:
            for table, part in self.lost_parts():
                if self.catalog or table in ("turns", "sessions"):  # a published copy may leave out who is who
                    remedy = REBUILD if self.catalog else "Copy it again"
                    raise Missing(self.part_file(table, part), f"It holds rows of `{table}`", remedy)
            self._is_checked = True

    def select(self, sessions: Sequence[str] = (), since: date | None = None, until: date | None = None) -> list[str]:
        """The finished sessions among those named (or all) that were held within the days given, both included."""
        days = self.days()
        if unknown := [session for session in sessions if session not in days]:
            raise UsageError(f"{self.root} has no finished session {unknown[0]!r}")
        named = list(dict.fromkeys(sessions) or sorted(days))
        if not (since or until):
            return named
        if undated := [session for session in named if not days[session]]:
            log.warning("Left out for lack of a date: %s (%s)", counted(len(undated), "session"), some(undated))
        return [one for one in named if (day := days[one]) and (since or date.min) <= day <= (until or date.max)]

    def require_known(self, sessions: Iterable[str]) -> None:
        """Raise unless the catalog has each of these, finished or not."""
        if unknown := [session for session in sessions if session not in self.catalog]:
            raise UsageError(f"{self.root} has no session {unknown[0]!r}")

    def days(self) -> dict[str, date | None]:
        """The finished sessions, and when each was held."""
        rows = self.table("sessions")
        return dict(zip(rows["session"].to_pylist(), rows["date"].to_pylist(), strict=True))

    def finished_keys(self) -> dict[str, str]:
        rows = self.table("sessions")
        return dict(zip(rows["session"].to_pylist(), rows["key"].to_pylist(), strict=True))

    def parts(self, table: str) -> list[str]:
        return parts_in(self.root / table, ".parquet")

    def part_file(self, table: str, part: str) -> Location:
        return self.root / f"{table}/{part}.parquet"

    def read_part(self, table: str, part: str, only: list[str] | None = None) -> pa.Table:
        """One file as it is, unfinished sessions included; empty if it is not there. Columns not in `only` are null."""
        file = self.part_file(table, part)
        try:
            return conformed(table, pq.ParquetFile(pa.BufferReader(file.read())).read(only, use_threads=False))
        except FileNotFoundError:
            return SCHEMAS[table].empty_table()
        except pa.ArrowInvalid as error:
            if table in (*LABEL_TABLES, "people", "failures"):
                raise Damaged(file, error, f"Delete it; then {REBUILD}") from error
            raise Damaged(file, error) from error

    def _read(self, table: str, parts: Sequence[str]) -> pa.Table:
        if not parts:
            return SCHEMAS[table].empty_table()
        return pa.concat_tables([self.read_part(table, part) for part in parts])


def without(rows: pa.Table, column: str, values: Iterable[object]) -> pa.Table:
    """The rows that have none of these values in a column."""
    return rows.filter(pc.invert(pc.is_in(rows[column], pa.array(list(values), rows[column].type))))


def in_sessions(rows: pa.Table, sessions: Iterable[str]) -> pa.ChunkedArray:
    return pc.is_in(rows["session"], pa.array(list(sessions), pa.string()))
