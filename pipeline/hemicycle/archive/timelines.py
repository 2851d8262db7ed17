"""A session's turns by speaker, and the rows that follow from them."""

from itertools import chain

import pyarrow as pa

from hemicycle.archive.writer import table_of
from hemicycle.core.intervals import Timeline, by_speaker, seconds, united


def timeline_of(turns: pa.Table) -> Timeline:
    return by_speaker(zip(*turns.select(["start", "end", "speaker"]).to_pydict().values(), strict=True))


def totals(timeline: Timeline) -> dict[str, float]:
    """Its columns of `sessions`."""
    return {"speech_seconds": round(seconds(united(chain(*timeline.values()))), 3), "speakers": len(timeline)}


def speakers_table(session: str, timeline: Timeline) -> pa.Table:
    return table_of(
        "speakers",
        (
            {"session": session, "speaker": speaker, "seconds": round(seconds(spans), 3), "turns": len(spans)}
            for speaker, spans in sorted(timeline.items())
        ),
    )
