"""Changing an archive's tables, under its lease."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hemicycle.archive.catalog import SCORE_METRICS
from hemicycle.archive.damage import Missing
from hemicycle.archive.header import Recipe, read_header, write_header
from hemicycle.archive.lease import Lease, Waiting
from hemicycle.archive.losses import mark_losses, refuse_losses
from hemicycle.archive.reader import Archive, in_sessions
from hemicycle.archive.schemas import (
    FOUND_TURNS,
    LABEL_TABLES,
    SCHEMAS,
    conformed,
    optional_tables,
    present_columns,
    sparse_tables,
)
from hemicycle.archive.word_index import INDEX_FOLDER, index_bytes
from hemicycle.archive.words import SPOKEN_TABLES, by_session, less_erased, turns_in, with_speakers
from hemicycle.core.intervals import Intervals
from hemicycle.core.labelling import Turns
from hemicycle.core.storage import Location, Place
from hemicycle.errors import UsageError

SessionRows = Mapping[str, pa.Table]
"""One session's rows in each table."""

_WORD_GROUP_ROWS = 1 << 14  # a search reads a whole row group to show one sentence


class Writer(Archive):
    _is_checked = True  # it rebuilds what is lost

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
        group = _WORD_GROUP_ROWS if table == "words" else None
        pq.write_table(conformed(table, rows).cast(SCHEMAS[table]), buffer, compression="zstd", row_group_size=group)
        self.lease.confirm()
        self.part_file(table, part).write(buffer.getvalue().to_pybytes())

    def replace_rows(self, table: str, rows: Mapping[str, pa.Table | None]) -> None:
        """Give each named session these rows in one table, and no others.

        Words and speeches take their speakers from the turns, now and whenever the turns are replaced, and those of
        forgotten voices are left out.
        """
        for part, sessions in self.catalog.by_part(rows).items():
            old = self.read_part(table, part)
            kept = old.filter(pc.invert(in_sessions(old, sessions)))
            added = {one: conformed(table, new).cast(old.schema) for one in sessions if (new := rows[one])}
            if table in SPOKEN_TABLES and added:
                turns = self._turns(part, added)
                for one, new in added.items():
                    spoken = less_erased(table, new, turns[one], self.catalog[one].erasure.heard)
                    added[one] = with_speakers(table, spoken, turns[one])
            # First, since turns that differ are the sign of an unfinished correction.
            if table == "turns" and (given := {one: new for one in sessions if (new := rows[one]) is not None}):
                self._follow_turns(part, given)
            if added or len(kept) < len(old):
                self.replace_part(table, part, pa.concat_tables([kept, *added.values()]).sort_by("session"))

    def index_words(self) -> None:
        """Write the search index of each part that lacks it, as after a run that was killed."""
        for part in set(self.parts("words")).difference(self.parts(INDEX_FOLDER)):
            if words := self.read_part("words", part):
                self.part_file(INDEX_FOLDER, part).write(index_bytes(words))

    def replace_part(self, table: str, part: str, rows: pa.Table) -> None:
        """`write_part`, with the search index of words, which is away while it would disagree with them."""
        if table == "words":
            self.lease.confirm()
            self.part_file(INDEX_FOLDER, part).delete()
        self.write_part(table, part, rows)
        if table == "words" and rows:
            self.part_file(INDEX_FOLDER, part).write(index_bytes(rows))

    def _follow_turns(self, part: str, turns: Mapping[str, pa.Table]) -> None:
        """Only the speakers change, so the index stays true."""
        for table in SPOKEN_TABLES:
            if old := self.read_part(table, part):
                new = pa.concat_tables(
                    with_speakers(table, own, turns_in(turns[session])) if session in turns else own
                    for session, own in by_session(old)
                )
                if new["speaker"] != old["speaker"]:
                    self.write_part(table, part, new)

    def _turns(self, part: str, sessions: Iterable[str]) -> dict[str, Turns]:
        turns = self.read_part("turns", part)
        return {session: turns_in(turns.filter(in_sessions(turns, [session]))) for session in sessions}

    def publish(self, results: Mapping[str, SessionRows]) -> None:
        """Replace the labels of sessions. A session is out of `sessions` for as long as its tables disagree."""
        self.replace_rows("sessions", dict.fromkeys(results))
        for part in self.catalog.by_part(results):
            if not self.part_file("sessions", part).exists():  # or its turns would seem to have lost their sessions
                self._begin_sparse_parts(part)
                self.write_part("sessions", part, SCHEMAS["sessions"].empty_table())
        self.part_file("metrics", SCORE_METRICS).delete()
        for table in LABEL_TABLES:
            given = "turns" if table == FOUND_TURNS else table
            self.replace_rows(table, {session: tables.get(given) for session, tables in results.items()})

    def _begin_sparse_parts(self, part: str) -> None:
        for table in sparse_tables():
            if not self.part_file(table, part).exists():
                self.write_part(table, part, SCHEMAS[table].empty_table())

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
                rows, turns, kept = self.read_part(table, part), self._turns(part, sessions), {}
                for session in sessions:
                    own = rows.filter(in_sessions(rows, [session]))
                    kept[session] = less_erased(table, own, turns[session], stretches[session])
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
        for part in self.parts("sessions"):
            self._begin_sparse_parts(part)
        write_header(self.root, self.recipe)


@contextmanager
def writing(
    place: Place, create: bool = False, waits: Waiting = "if dead", refills: Collection[str] = ()
) -> Iterator[Writer]:
    """`create` is for a run, which can also rebuild lost rows, and those of the extractors in `refills`."""
    root = Location.of(place)
    if create and not read_header(root):
        write_header(root, None)
    Archive(place)  # nothing, not even a lease, is written into a folder that is not ours
    with Lease(root, waits=waits) as lease:
        archive = Writer(place, lease)
        refuse_copy(archive)
        archive.upgrade()
        refuse_losses(archive, create, refills)
        mark_losses(archive)
        if create:
            archive.index_words()
        yield archive


def refuse_copy(archive: Archive) -> None:
    """Raise unless the catalog has every finished session."""
    known = {entry.part for entry in archive.catalog}
    for part in (part for part in archive.parts("sessions") if part not in known):
        if archive.read_part("sessions", part):
            if not {"catalog", "people", "decisions"}.intersection((archive.root / "state").names()):
                raise UsageError(f"{archive.root} is a copy without its `state` folder, so it can only be read")
            raise Missing(archive.root / f"state/catalog/{part}.json", "It says which recording each session is")


def table_of(name: str, rows: Iterable[Mapping[str, object]]) -> pa.Table:
    return pa.Table.from_pylist(list(rows), SCHEMAS[name])
