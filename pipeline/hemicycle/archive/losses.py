"""What a writer does about files that an archive has lost."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from hemicycle.archive.catalog import FIRST_PART
from hemicycle.archive.damage import REBUILD, Missing
from hemicycle.archive.schemas import FOUND_TURNS, PUBLIC_TABLES, SCHEMAS, optional_tables, sparse_tables
from hemicycle.core.progress import log

if TYPE_CHECKING:
    from hemicycle.archive.writer import Writer


def refuse_losses(archive: "Writer", is_run: bool, refills: Collection[str]) -> None:
    """Raise for a lost file that this writer would leave empty."""
    for table, part in archive.lost_parts():
        file = archive.part_file(table, part)
        own = (entry for entry in archive.catalog.kept() if entry.part == part and "words" in entry.keys.published)
        if table == "words" and table not in refills and any(not entry.choices.get("transcribe") for entry in own):
            remedy = "Restore it from a backup, or give `hemicycle run` --transcripts again, or --transcribe"
            raise Missing(file, "It holds words that a run cannot make again by itself", remedy)
        if table in sparse_tables() and not is_run:
            raise Missing(file, f"It holds rows of `{table}`", REBUILD)


def mark_losses(archive: "Writer") -> None:
    """Have the next run label again the sessions that have lost rows which the link stage cannot rebuild."""
    lost = archive.lost_parts()
    absent = [table for table in PUBLIC_TABLES if not archive.part_file(table, FIRST_PART).exists()]
    gone = [(table, FIRST_PART) for table in absent if archive.header.is_present]
    if (archive.root / "private/features").exists():
        voiceprints = archive.parts("private/prints")
        gone += [("private/prints", part) for part in archive.parts("speakers") if part not in voiceprints]
    for table, part in dict.fromkeys([*lost, *gone]):
        rows = archive.read_part("sessions", part).select(["session", "speakers"]).to_pylist()
        entries = [archive.catalog[row["session"]] for row in rows if row["speakers"]]
        if entries or (table, part) in lost:
            log.warning("%s is missing; `hemicycle run` rebuilds what it can of it", archive.part_file(table, part))
        if table == "sessions":
            archive.write_part(table, part, SCHEMAS[table].empty_table())
        elif table == "turns" and not archive.part_file(FOUND_TURNS, part).exists():
            archive.replace_rows("sessions", {entry.session: None for entry in entries})
        finished = archive.finished_keys()
        for entry in entries:
            if table in optional_tables():
                others = set(optional_tables()) - {table}
                published = {name: key for name, key in entry.keys.published.items() if name in others}
                archive.catalog.put(entry.with_keys(published=published))
            elif entry.is_finished(finished) and (
                table == "private/prints" or (table in ("shots", "tracks") and entry.recording.picture)
            ):
                archive.catalog.put(entry.with_keys(generation=entry.keys.generation + 1))
    if lost or gone:
        archive.save_catalog()
    for table, part in lost:
        if table in sparse_tables():  # the catalog now says what is left to do
            archive.write_part(table, part, SCHEMAS[table].empty_table())
    for table in absent:  # readers need a file to learn the columns from
        if (table, FIRST_PART) not in lost:
            archive.write_part(table, FIRST_PART, SCHEMAS[table].empty_table())
