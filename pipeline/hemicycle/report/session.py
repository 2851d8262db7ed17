"""The data of a session's page."""

import math
import shlex
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

import numpy as np

from hemicycle.archive.by_session import Row, StoredSession
from hemicycle.core.addresses import is_web
from hemicycle.core.file_names import file_name
from hemicycle.report.people import People, Sample

TABLES_SHOWN = ("shots", "tracks", "metrics", "private/thumbnails", "private/points")

_MOST_POINTS = 5000
_CLOSE_FACE = 0.12  # of the picture's height; a shot with only smaller faces is of the room


def session_facts(session: StoredSession, data: Row, has_words: bool) -> dict[str, object]:
    """What the template needs, given the `session_data`."""
    source = session.facts["source"]
    return {
        "session": session.facts,
        "media": _playable_address(source),
        "shell_source": shlex.quote(source),
        "transcript": f"../transcripts/{quote(file_name(session.id), safe='')}.js" if has_words else None,
        "voice_problem": None,
        "data": data | {"shots": _shots(session), "points": _points(session)},
    }


def session_data(session: StoredSession, people: People, samples: Mapping[int, Sample]) -> Row:
    """The part of what `Session` in turns.js reads that edits change. `samples` are by speaker."""
    scores = {row["metric"]: row["value"] for row in session.table("metrics").drop_null().to_pylist()}
    return {
        "id": session.id,
        "labelling": session.facts["key"],
        "duration": session.facts["duration"],
        "der": scores["der"] if math.isfinite(scores.get("der", math.nan)) else None,
        "speakers": _cards(session, people, samples),
        "turns": [
            [turn["start"], turn["end"], turn["speaker"], round(turn["confidence"], 4)]
            for turn in session.turns
            if turn["speaker"] in session.speakers
        ],
    }


def _playable_address(source: str) -> str | None:
    if is_web(source):
        return source
    return Path(source).as_uri() if Path(source).is_absolute() else None


def _cards(session: StoredSession, people: People, samples: Mapping[int, Sample]) -> list[Row]:
    """One for each person, however many of the session's speakers they are, from the one who spoke longest."""
    groups: dict[tuple[str, int], list[Row]] = {}
    for row in sorted(session.speakers.values(), key=lambda row: -row["seconds"]):
        key = ("speaker", row["speaker"]) if row["person"] is None else ("person", row["person"])
        groups.setdefault(key, []).append(row)
    return sorted((_card(rows, people, samples) for rows in groups.values()), key=lambda card: -card["seconds"])


def _card(speakers: list[Row], people: People, samples: Mapping[int, Sample]) -> Row:
    first = speakers[0]
    who = people.describe(first["person"]) if first["person"] else {"label": f"Speaker {first['speaker']}"}
    sample = Sample.combined(samples.get(row["speaker"], Sample()) for row in speakers)
    return {
        **who,
        **vars(sample),
        "link": who.get("link") and f"../{who['link']}",
        "numbers": sorted(row["speaker"] for row in speakers),
        "party": first["party"],
        "in_chair": any(row["role"] == "chair" for row in speakers),
        "seconds": sum(row["seconds"] for row in speakers),
        "turns": sum(row["turns"] for row in speakers),
    }


def _shots(session: StoredSession) -> list[list[float | None]]:
    """Each shot with the speaker whom it shows: a speaking face before a silent one, then the largest."""
    shots = session.table("shots").sort_by("start").to_pylist()
    starts = np.array([shot["start"] for shot in shots])
    tracks = session.table("tracks").to_pylist()
    known = [track for track in tracks if track["speaker"] is not None and track["box"][3] >= _CLOSE_FACE]
    known.sort(key=lambda track: (track["speaking"], track["box"][3]))
    shown = {int(starts.searchsorted((track["start"] + track["end"]) / 2)) - 1: track["speaker"] for track in known}
    return [[round(shot["start"], 2), round(shot["end"], 2), shown.get(index)] for index, shot in enumerate(shots)]


def _points(session: StoredSession) -> list[tuple[float, ...]]:
    """Start, speaker, and a position between 0 and 1 on each axis."""
    table = session.table("private/points").drop_null()
    table = table.take(np.linspace(0, len(table), min(len(table), _MOST_POINTS), endpoint=False).astype(int))
    if not len(table):
        return []
    position = np.array([table["x"].to_numpy(), table["y"].to_numpy()], float)
    low, high = position.min(axis=1, keepdims=True), position.max(axis=1, keepdims=True)
    x, y = (0.5 + (position - (low + high) / 2) / np.maximum(high - low, 1e-9)).round(3).tolist()
    points = zip(table["start"].to_numpy().round(2).tolist(), table["speaker"].to_pylist(), x, y, strict=True)
    return [point for point in points if point[1] in session.speakers]
