"""Bringing the tables in line with recordings that were replaced.

Labels and captions go. Words and speeches may come from the user's files, so they move with their sound.
"""

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from hemicycle.archive.entry import Entry, digest
from hemicycle.archive.part import Part
from hemicycle.archive.schemas import optional_tables
from hemicycle.archive.words import SPOKEN_TABLES, by_session, spans_in
from hemicycle.archive.writer import Writer
from hemicycle.core.intervals import united
from hemicycle.core.progress import log
from hemicycle.core.time_maps import SLACK_SECONDS, TimeMap

_REMEDIES = {"words": "`run --transcripts` or `run --transcribe`", "speeches": "`name --record`"}


def follow_replacements(archive: Writer) -> None:
    """Finish every `Entry.replacement`. Nothing else may change a session's rows until this is done.

    The rows' times are noted in the catalog before they move, so that a killed run does not move them twice.
    """
    waiting = {entry.session: entry.replacement for entry in archive.catalog if entry.replacement}
    for name, sessions in archive.catalog.by_part(waiting).items():
        part = Part(archive, name)
        for session in sessions:
            times = waiting[session].times or {table: _times(part.rows(table, session)) for table in SPOKEN_TABLES}
            archive.catalog.put(replace(archive.catalog[session], replacement=replace(waiting[session], times=times)))
        archive.save_catalog()
        archive.withdraw(sessions)
        for table in optional_tables():
            if table not in SPOKEN_TABLES:
                archive.replace_rows(table, dict.fromkeys(sessions))
            elif old := part.table(table):
                new = pa.concat_tables(_followed(table, rows, archive.catalog[one]) for one, rows in by_session(old))
                if new != old:
                    archive.replace_part(table, name, new)
        for session in sessions:
            archive.catalog.put(replace(archive.catalog[session], replacement=None))
        archive.save_catalog()


def _followed(table: str, rows: pa.Table, entry: Entry) -> pa.Table:
    """One session's rows in the times of its present recording."""
    if not entry.replacement or entry.replacement.times[table] != _times(rows):
        return rows
    moved = _moved(rows, entry.shared_with(entry.replacement.former))
    if len(moved) < len(rows) and table in _REMEDIES and not (table == "words" and entry.choices.get("transcribe")):
        counts = len(rows) - len(moved), len(rows), table, _REMEDIES[table]
        log.warning("Session %s has changed, and lost %d of its %d %s, until %s", entry.session, *counts)
    return moved


def _moved(rows: pa.Table, same: TimeMap) -> pa.Table:
    """The rows that lie within a shared stretch, at their new times and in their new order."""
    spans = spans_in(rows)
    shifts, stretch_starts = np.zeros(len(rows)), np.full(len(rows), np.inf)
    for shift in {shift for _, _, shift in same}:
        for start, end in united(stretch[:2] for stretch in same if stretch[2] == shift):
            inside = (spans.start >= start - SLACK_SECONDS) & (spans.end <= end + SLACK_SECONDS)
            shifts[inside], stretch_starts[inside] = shift, start + shift
    for column, times in (("start", spans.start), ("end", spans.end)):
        rows = rows.set_column(rows.column_names.index(column), column, pa.array((times + shifts).clip(0).round(3)))
    return rows.take(np.argsort(stretch_starts, kind="stable")[: np.isfinite(stretch_starts).sum()])


def _times(rows: pa.Table) -> str:
    return digest(rows["start"].to_pylist())
