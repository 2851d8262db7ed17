"""Speakers whom corrections have left under half of their speech, so that their voice and face may be another's.

Their rows are left out when read, and not deleted, so that an undo brings them back.
"""

from collections.abc import Collection

import pyarrow as pa

from hemicycle.archive.part import Part
from hemicycle.archive.reader import Archive
from hemicycle.archive.schemas import FOUND_TURNS
from hemicycle.archive.timelines import timeline_of
from hemicycle.core.intervals import common, seconds


def moved_in(found: pa.Table, turns: pa.Table) -> set[int]:
    """Of one session, given its turns before and after the corrections."""
    if found == turns:
        return set()
    now = timeline_of(turns)
    before = timeline_of(found).items()
    return {speaker for speaker, spans in before if seconds(common(spans, now.get(speaker, []))) < seconds(spans) / 2}


def mostly_moved(archive: Archive, sessions: Collection[str]) -> set[tuple[str, int]]:
    """By session and speaker, those of these sessions."""
    moved = set()
    for name, own in archive.catalog.by_part(one for one in sessions if one in archive.catalog).items():
        part = Part(archive, name)
        for session in own if part.table(FOUND_TURNS) != part.table("turns") else ():
            found, turns = part.rows(FOUND_TURNS, session), part.rows("turns", session)
            moved |= {(session, speaker) for speaker in moved_in(found, turns)}
    return moved
