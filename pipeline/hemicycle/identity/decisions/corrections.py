"""A session's rows after a correction."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.archive.part import Part
from hemicycle.archive.schemas import LABEL_TABLES
from hemicycle.archive.timelines import speakers_table, totals
from hemicycle.archive.writer import SessionRows, table_of
from hemicycle.core.intervals import Timeline, as_rows, less, seconds
from hemicycle.core.rows import Rows, touches
from hemicycle.scoring.tally import HEADINGS

_OF_THE_PERSON = ("private/prints", "private/thumbnails", "private/points")
_MOSTLY_MOVED = 0.5  # a speaker who loses this share of their time may have had another's voiceprint and face


def corrected(part: Part, session: str, timeline: Timeline, forgotten: Collection[int]) -> SessionRows | None:
    """The session with these turns, less what is personal to forgotten speakers. None if it is so already."""
    before = part.timeline(session)
    if before == timeline and not forgotten:
        return None
    old = {name: part.rows(name, session) for name in LABEL_TABLES}
    moved = {speaker: less(spans, timeline.get(speaker, [])) for speaker, spans in before.items()}
    gone = {*forgotten, *(one for one in before if seconds(moved[one]) > _MOSTLY_MOVED * seconds(before[one]))}
    new = old | {name: _without(old[name], "speaker", gone) for name in _OF_THE_PERSON}
    new["tracks"] = _without(old["tracks"], "speaker", forgotten)
    if before == timeline:
        return new if any(len(new[name]) < len(old[name]) for name in old) else None
    points = Rows(*(np.array(new["private/points"][edge].to_pylist()) for edge in ("start", "end")))
    [facts], tracks = old["sessions"].to_pylist(), new["tracks"].to_pylist()
    return new | {
        "turns": _turns(session, timeline, old["turns"]),
        "speakers": speakers_table(session, timeline),
        "tracks": table_of("tracks", (row | {"speaker": None} if row["speaker"] in gone else row for row in tracks)),
        "sessions": table_of("sessions", [facts | totals(timeline)]),
        "metrics": _without(old["metrics"], "metric", HEADINGS),  # scores of the old turns
        "private/points": new["private/points"].filter(~touches(points, as_rows(chain(*moved.values())))),
    }


def _without(rows: pa.Table, column: str, values: Iterable[object]) -> pa.Table:
    return rows.filter(pc.invert(pc.is_in(rows[column], pa.array(list(values), rows[column].type))))


def _turns(session: str, timeline: Timeline, old: pa.Table) -> pa.Table:
    """A turn keeps what was measured of the one that it came from. A user's own is certain."""
    measured = defaultdict(list)
    for turn in old.to_pylist():
        measured[turn["speaker"]].append(turn)
    rows = []
    for speaker, spans in timeline.items():
        for start, end in spans:
            sources = (turn for turn in measured[speaker] if turn["start"] < end and start < turn["end"])
            rows.append(
                next(sources, {"session": session, "speaker": speaker, "confidence": 1.0})
                | {"start": start, "end": end}
            )
    return table_of("turns", sorted(rows, key=lambda turn: (turn["start"], turn["speaker"])))
