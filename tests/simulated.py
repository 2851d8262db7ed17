"""Archives written straight from made-up turns, for measuring and testing what reads them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from hemicycle.archive.catalog import FIRST_PART, SESSIONS_PER_PART
from hemicycle.archive.entry import Entry, Erasure, SourceFile, digest
from hemicycle.archive.header import Recipe
from hemicycle.archive.schemas import SCHEMAS
from hemicycle.archive.writer import table_of, writing
from hemicycle.core.labelling import Turns
from hemicycle.core.storage import Place
from hemicycle.media.probe import probe
from hemicycle.media.recording import Recording
from hemicycle.media.source import fingerprint


@dataclass(frozen=True)
class Sitting:
    session: str
    turns: Turns
    duration: float
    people: Mapping[int, int] = field(default_factory=dict)  # by speaker
    day: date | None = None
    media: Path | None = None
    erased: list[tuple[float, float]] = field(default_factory=list)
    rows: Mapping[str, list[dict]] = field(default_factory=dict)  # of other tables, without `session`
    chair: int | None = None  # a speaker
    extra: Mapping[str, str] = field(default_factory=dict)


def random_turns(rng: np.random.Generator, count: int, speakers: int, duration: float) -> Turns:
    """Everybody speaks, a few far more than the rest."""
    edges = np.r_[0, np.cumsum(0.1 + rng.exponential(1, count))]
    edges *= duration / edges[-1]
    weights = 1 / np.arange(1, speakers + 1)
    who = np.r_[np.arange(speakers), rng.choice(speakers, count - speakers, p=weights / weights.sum())] + 1
    ends = edges[:-1] + 0.95 * np.diff(edges)
    return Turns(edges[:-1].round(3), ends.round(3), rng.permutation(who), rng.beta(8, 1, count))


def write_archive(
    place: Place, sittings: Iterable[Sitting], names: Mapping[int, str], parties: Mapping[int, str]
) -> None:
    """Names and parties are by person."""
    sittings = iter(sittings)
    with writing(place, create=True) as archive:
        archive.set_recipe(Recipe("fused"))
        while part := list(islice(sittings, SESSIONS_PER_PART)):
            for sitting in part:
                archive.catalog.put(_entry(sitting, archive.catalog.next_part()))
            archive.publish({one.session: tables_of(one, archive.catalog[one.session], parties) for one in part})
        archive.save_catalog()
        totals = archive.speakers.group_by("person").aggregate([("seconds", "sum"), ("session", "count_distinct")])
        people = [
            row
            | {
                "name": names.get(row["person"]),
                "sessions": row["session_count_distinct"],
                "seconds": row["seconds_sum"],
            }
            for row in totals.drop_null().to_pylist()
        ]
        archive.write_part("people", FIRST_PART, table_of("people", people))


def _entry(sitting: Sitting, part: str) -> Entry:
    source = str(sitting.media or f"/missing/{sitting.session}.mp4")
    recording = probe(source) if sitting.media else Recording(source, sitting.duration, 0, None, None)
    content = fingerprint(source) if sitting.media else ""
    return Entry(
        sitting.session, part, SourceFile(digest(source), "", content), recording, erasure=Erasure(sitting.erased)
    )


def tables_of(sitting: Sitting, entry: Entry, parties: Mapping[int, str]) -> dict[str, pa.Table]:
    turns = sitting.turns
    seconds, counts = np.bincount(turns.speaker, turns.seconds), np.bincount(turns.speaker)
    speakers = [
        {
            "speaker": number,
            "person": person,
            "party": parties.get(person or 0),
            "seconds": seconds[number],
            "turns": counts[number],
            "role": "chair" if number == sitting.chair else None,
        }
        for number in np.flatnonzero(counts).tolist()
        for person in [sitting.people.get(number)]
    ]
    summary = {
        "source": entry.recording.source,
        "date": sitting.day,
        "duration": sitting.duration,
        "speech_seconds": float(seconds.sum()),
        "speakers": len(speakers),
        "method": "fused",
        "modality": "both",
        "voice_model": "mfcc",
        "extra": list(sitting.extra.items()),
        "key": entry.labels_key,
    }
    rows = {**sitting.rows, "speakers": speakers, "sessions": [summary]}
    tables = {name: table_of(name, (row | {"session": sitting.session} for row in own)) for name, own in rows.items()}
    columns = {"session": pa.repeat(sitting.session, len(turns)), "on_screen": pa.nulls(len(turns), pa.bool_())}
    return tables | {"turns": pa.table(columns | turns.columns()).select(SCHEMAS["turns"].names)}
