"""Changing an archive's tables, under its lease."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hemicycle.archive.catalog import part_name
from hemicycle.archive.header import Recipe, read_header, write_header
from hemicycle.archive.lease import Lease
from hemicycle.archive.reader import Archive, in_sessions
from hemicycle.archive.schemas import (
    LABEL_TABLES,
    PUBLIC_TABLES,
    SCHEMAS,
    conformed,
    optional_tables,
    present_columns,
)
from hemicycle.core.intervals import Intervals, as_rows
from hemicycle.core.rows import touches
from hemicycle.core.storage import Location, Place
from hemicycle.errors import UsageError

SessionRows = Mapping[str, pa.Table]
"""One session's rows in each table."""

FIRST_PART = part_name(0)  # also the only part of a table that has no sessions
RUN_METRICS, SCORE_METRICS = "run", "scores"  # the parts of `metrics` that speak of the whole archive


class Writer(Archive):
    def __init__(self, place: Place, lease: Lease) -> None:
        super().__init__(place)
        self.lease = lease

    def set_recipe(self, recipe: Recipe) -> None:
        self.lease.confirm()
        write_header(self.root, recipe)
        self.recipe = recipe

    def save_catalog(self) -> None:
        self.lease.confirm()
        self.catalog.save()

    def write_part(self, table: str, part: str, rows: pa.Table) -> None:
        buffer = pa.BufferOutputStream()
        pq.write_table(conformed(table, rows).cast(SCHEMAS[table]), buffer, compression="zstd")
        self.lease.confirm()
        self.part_file(table, part).write(buffer.getvalue().to_pybytes())

    def replace_rows(self, table: str, rows: Mapping[str, pa.Table | None]) -> None:
        """Give each named session these rows in one table, and no others."""
        for part, sessions in self.catalog.by_part(rows).items():
            old = self.read_part(table, part)
            kept = old.filter(pc.invert(in_sessions(old, sessions)))
            added = [conformed(table, new).cast(old.schema) for session in sessions if (new := rows[session])]
            if added or len(kept) < len(old):
                self.write_part(table, part, pa.concat_tables([kept, *added]).sort_by("session"))

    def publish(self, results: Mapping[str, SessionRows]) -> None:
        """Replace the labels of sessions. A session is out of `sessions` for as long as its tables disagree."""
        self.replace_rows("sessions", dict.fromkeys(results))
        self.part_file("metrics", SCORE_METRICS).delete()
        for table in LABEL_TABLES:
            self.replace_rows(table, {session: tables.get(table) for session, tables in results.items()})

    def withdraw(self, sessions: Iterable[str]) -> None:
        """Take out their labels, and leave what optional extractors found."""
        self.publish({session: {} for session in sessions})

    def remove(self, sessions: Iterable[str]) -> None:
        """Take them out of every table."""
        nothing = dict.fromkeys(sessions)
        for table in optional_tables():
            self.replace_rows(table, nothing)
        self.withdraw(nothing)

    def erase_optional(self, stretches: Mapping[str, Intervals]) -> None:
        """Delete what optional extractors found within these stretches of each session."""
        for table in optional_tables():
            for part, sessions in self.catalog.by_part(stretches).items():
                rows, kept = self.read_part(table, part), {}
                for session in sessions:
                    own = rows.filter(in_sessions(rows, [session]))
                    spans = as_rows(zip(own["start"].to_pylist(), own["end"].to_pylist(), strict=True))
                    kept[session] = own.filter(pa.array(~touches(spans, as_rows(stretches[session])), pa.bool_()))
                self.replace_rows(table, kept)

    def upgrade(self) -> None:
        """Give every file the present columns, since other programs read a table's files as one."""
        if self.header.is_present:
            return
        present, stored = present_columns(), self.header.columns
        if any(set(columns).difference(present.get(table, ())) for table, columns in stored.items()):
            raise UsageError(f"{self.root} has columns from a newer Hemicycle, which this one would lose; upgrade it")
        write_header(self.root, self.recipe, stored)  # from now on, releases that know only the old format refuse it
        for table in (table for table in SCHEMAS if stored.get(table) != present[table]):
            for part in self.parts(table):
                self.write_part(table, part, self.read_part(table, part))
        write_header(self.root, self.recipe)


@contextmanager
def writing(place: Place, create: bool = False) -> Iterator[Writer]:
    root = Location.of(place)
    if create and not read_header(root):
        write_header(root, None)
    Archive(place)  # nothing, not even a lease, is written into a folder that is not ours
    with Lease(root) as lease:
        archive = Writer(place, lease)
        if not archive.catalog and archive.finished_keys():
            raise UsageError(f"{root} is a copy without its `state` folder, so it can only be read")
        archive.upgrade()
        for table in PUBLIC_TABLES:
            if not archive.part_file(table, FIRST_PART).exists():  # readers need a file to learn the columns from
                archive.write_part(table, FIRST_PART, SCHEMAS[table].empty_table())
        yield archive


def table_of(name: str, rows: Iterable[Mapping[str, object]]) -> pa.Table:
    return pa.Table.from_pylist(list(rows), SCHEMAS[name])
