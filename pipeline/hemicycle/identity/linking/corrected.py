"""Writing replayed turns into the tables. The session stays in `sessions` throughout, so it is never lost from view."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from hemicycle.archive.catalog import SCORE_METRICS
from hemicycle.archive.reader import without
from hemicycle.archive.schemas import FOUND_TURNS, SCHEMAS, speaker_tables
from hemicycle.archive.timelines import totals
from hemicycle.archive.writer import Writer, table_of
from hemicycle.core.intervals import as_rows, seconds
from hemicycle.core.rows import touches
from hemicycle.identity.decisions.claims import Speaker
from hemicycle.identity.decisions.replay import Replay, ReplayedTurn
from hemicycle.identity.decisions.sessions import StoredPart
from hemicycle.scoring.tally import HEADINGS

SpeakerRows = dict[Speaker, dict[str, Any]]
"""Rows of the `speakers` table, with people under their ids from before any merge."""


def speaker_rows(session: str, replay: Replay) -> SpeakerRows:
    turns = Counter(turn.speaker for turn in replay.turns)
    return {
        (session, speaker): {"session": session, "speaker": speaker, "person": person, "linked_by": basis}
        | {"seconds": round(seconds(spans), 3), "turns": turns[speaker]}
        for speaker, spans in replay.timeline.items()
        for person, basis in [replay.known.get(speaker, (None, None))]
    }


def write_corrections(archive: Writer, stored: StoredPart, replays: Mapping[str, Replay]) -> None:
    """Give these sessions of one part their turns and totals, and drop what is personal to forgotten speakers."""
    part = stored.part
    changed = {one: replay for one, replay in replays.items() if set(replay.turns) != set(stored.turns(one))}
    # The turns as found are kept before they are first changed. Every turn has a row in `speakers` at all times.
    changes: dict[str, dict[str, pa.Table]] = {name: {} for name in (FOUND_TURNS, "metrics", "speakers", "turns")}
    for session, replay in changed.items():
        if not part.rows(FOUND_TURNS, session) and replay.found:
            changes[FOUND_TURNS][session] = part.rows("turns", session)
        if len(unscored := without(rows := part.rows("metrics", session), "metric", HEADINGS)) < len(rows):
            changes["metrics"][session] = unscored
        speakers = {(session, row["speaker"]): row for row in part.rows("speakers", session).to_pylist()}
        if len(all_speakers := speaker_rows(session, replay) | speakers) > len(speakers):
            changes["speakers"][session] = table_of("speakers", all_speakers.values())
        changes["turns"][session] = turns_table(session, replay.turns)
    for session, replay in replays.items():
        [facts] = part.rows("sessions", session).to_pylist()
        if (current := facts | totals(replay.timeline)) != facts:
            changes.setdefault("sessions", {})[session] = table_of("sessions", [current])
        for table in speaker_tables() if replay.forgotten() else ():
            if len(kept := _less_forgotten(table, rows := part.rows(table, session), replay)) < len(rows):
                changes.setdefault(table, {})[session] = kept
    if changed:
        archive.part_file("metrics", SCORE_METRICS).delete()
    for table, by_session in changes.items():
        archive.replace_rows(table, by_session)


def turns_table(session: str, turns: Iterable[ReplayedTurn]) -> pa.Table:
    columns = dict(zip(ReplayedTurn._fields, zip(*turns, strict=True), strict=False))
    count = len(columns.get("start", ()))
    columns["session"] = (session,) * count
    schema = SCHEMAS["turns"]
    return pa.table([pa.array(columns.get(field.name, [None] * count), field.type) for field in schema], schema)


def _less_forgotten(table: str, rows: pa.Table, replay: Replay) -> pa.Table:
    rows = without(rows, "speaker", replay.found_as_forgotten())
    if table != "private/points":
        return rows
    spans = as_rows(zip(rows["start"].to_pylist(), rows["end"].to_pylist(), strict=True))
    heard = as_rows(span for own in replay.forgotten().values() for span in own)
    return rows.filter(pa.array(~touches(spans, heard), pa.bool_()))
