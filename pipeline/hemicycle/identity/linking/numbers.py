"""Giving new labels the speaker numbers of the old, so that a file of names or a bookmark stays right."""

from collections.abc import Mapping
from itertools import chain, count

import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.archive.entry import Entry
from hemicycle.archive.reader import Archive
from hemicycle.archive.timelines import speakers_table, timeline_of, totals
from hemicycle.archive.writer import SessionRows, table_of
from hemicycle.core.intervals import Timeline, common, less, united
from hemicycle.identity.decisions.claims import SpeakerClaim, TurnEdit
from hemicycle.identity.decisions.log import Log
from hemicycle.identity.decisions.matching import successors
from hemicycle.identity.decisions.sessions import StoredPart, links_within
from hemicycle.identity.decisions.state import Link, read_log

_LONGEST_SEGMENT = 4.0  # erasing a stretch takes with it the features that reach this far into the turns around
_SHORTEST_TURN = 0.2


def carried_over(archive: Archive, results: Mapping[str, SessionRows]) -> dict[str, SessionRows]:
    """New labels in which each speaker has the number of the one whom they succeed, or one that was never used."""
    log, carried = read_log(archive), dict[str, SessionRows]()
    for part, sessions in archive.catalog.by_part(results).items():
        stored = StoredPart(archive, part)
        carried |= {one: _carried(results[one], archive.catalog[one], stored, log) for one in sessions}
    return carried


def _carried(tables: SessionRows, entry: Entry, stored: StoredPart, log: Log) -> SessionRows:
    earlier = stored.earlier(entry)
    links, scope = links_within(earlier, entry)
    old = [(one.speaker, one.spans) for one in links]
    for claim in log.claims(entry):
        if isinstance(claim, SpeakerClaim):
            old.append((claim.speaker, claim.spans))
        elif isinstance(claim, TurnEdit) and claim.speaker and all(claim.speaker != one.speaker for one in links):
            old.append((claim.speaker, [claim.span]))
    old += [(one.speaker, one.spans) for one in log.erased(entry)]
    if not (earlier and old):
        return tables
    found, speaker_with = timeline_of(tables["turns"]), dict[int, int]()
    for speaker, number in successors(old, found, scope).items():
        speaker_with.setdefault(number, speaker)
    kept = {speaker: number for number, speaker in speaker_with.items() if number}
    unused = count(max(earlier.highest, *(number for number, _ in old)) + 1)
    numbers = {speaker: kept.get(speaker) or next(unused) for speaker in found}
    new = {name: _renumbered(rows, numbers) for name, rows in tables.items()}
    lost = table_of("turns", _beside_erasures(entry, links, found))
    turns = pa.concat_tables([new["turns"], lost]).sort_by([("start", "ascending"), ("speaker", "ascending")])
    timeline, [facts] = timeline_of(turns), new["sessions"].to_pylist()
    sessions = table_of("sessions", [facts | totals(timeline)])
    return new | {"turns": turns, "speakers": speakers_table(entry.session, timeline), "sessions": sessions}


def _renumbered(rows: pa.Table, numbers: Mapping[int, int]) -> pa.Table:
    if "speaker" not in rows.schema.names:
        return rows
    old, new = (pa.array(list(side), pa.int32()) for side in (numbers.keys(), numbers.values()))
    column = rows.schema.get_field_index("speaker")
    return rows.set_column(column, rows.schema.field(column), new.take(pc.index_in(rows["speaker"], old)))


def _beside_erasures(entry: Entry, links: list[Link], found: Timeline) -> list[dict[str, object]]:
    """The earlier turns during and right beside a forgotten person's, which no labelling can find again."""
    blind = united((start - _LONGEST_SEGMENT, end + _LONGEST_SEGMENT) for start, end in entry.erasure.heard)
    holes = less(blind, united(chain(*found.values())))
    return [
        {"session": entry.session, "start": start, "end": end, "speaker": one.speaker, "confidence": 1.0}
        for one in links
        for start, end in common(one.spans, holes)
        if end - start >= _SHORTEST_TURN
    ]
