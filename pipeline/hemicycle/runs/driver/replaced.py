"""Taking sessions whose recording was replaced out of the tables."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from hemicycle.archive.entry import Entry
from hemicycle.archive.part import Part
from hemicycle.archive.schemas import optional_tables
from hemicycle.archive.words import SPOKEN_TABLES, spans_in
from hemicycle.archive.writer import Writer
from hemicycle.core.intervals import united
from hemicycle.core.progress import log

_SLACK_SECONDS = 0.15  # outlines place the sound to a tenth of a second
_REMEDIES = {"words": "`run --transcripts` or `run --transcribe`", "speeches": "`name --record`"}


def take_out_replaced(archive: Writer, keys: Mapping[str, str]) -> None:
    """`keys` has the key of each session's old labels.

    Words and speeches may come from the user's files, so those whose sound is still in its place stay. None is moved,
    which makes this safe to repeat.
    """
    for name, sessions in archive.catalog.by_part(keys).items():
        part = Part(archive, name)
        for table in optional_tables():
            kept: dict[str, pa.Table | None] = dict.fromkeys(sessions)
            for session in sessions if table in SPOKEN_TABLES else ():
                if rows := part.rows(table, session):
                    entry = archive.catalog[session]
                    kept[session] = left = _in_place(rows, entry, keys[session])
                    if len(left) < len(rows) and not (table == "words" and entry.choices.get("transcribe")):
                        counts = len(rows) - len(left), len(rows), table, _REMEDIES[table]
                        log.warning("Session %s has changed, and lost %d of its %d %s, until %s", session, *counts)
            archive.replace_rows(table, kept)
    archive.withdraw(keys)


def _in_place(rows: pa.Table, entry: Entry, key: str) -> pa.Table:
    """The rows whose sound the entry's recording has at the same times as the one that was labelled under the key."""
    same = next((same for identity, same in entry.earlier.items() if key.startswith(identity[:8])), [])
    spans, stays = spans_in(rows), np.zeros(len(rows), bool)
    for start, end in united((start, end) for start, end, shift in same if abs(shift) < _SLACK_SECONDS):
        stays |= (spans.start >= start - _SLACK_SECONDS) & (spans.end <= end + _SLACK_SECONDS)
    return rows.filter(pa.array(stays))
