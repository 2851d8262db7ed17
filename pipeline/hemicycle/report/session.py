"""What a session's page shows."""

import base64
import shlex
from pathlib import Path

import numpy as np

from hemicycle.archive.by_session import Row, StoredSession
from hemicycle.core.addresses import is_web
from hemicycle.report.charts import Share, colour, leading, seating
from hemicycle.report.voices import VoiceClips, clearest_stretches

TABLES_SHOWN = ("shots", "tracks", "metrics", "private/thumbnails", "private/points")

_DOUBTFUL_TURNS = 9
_MOST_POINTS = 5000
_CLOSE_FACE = 0.12  # of the picture's height; a shot with only smaller faces is of the room
_CARD_DATA = ("number", "label", "party", "colour", "anchor")  # what the scripts need


def describe_session(session: StoredSession, voices: VoiceClips) -> dict[str, object]:
    cards = _cards(session, voices)
    shares = leading([Share(card["label"], card["seconds"], card["colour"], speaker=card["number"]) for card in cards])
    source = session.facts["source"]
    return {
        "session": session.facts,
        "media": _playable_address(source),
        "shell_source": shlex.quote(source),
        "shell_names": shlex.quote(f"names-{session.id}.csv"),
        "voices": voices,
        "cards": {card["number"]: card for card in cards},
        "seating": seating(shares),
        "doubtful": sorted(session.turns, key=lambda turn: turn["confidence"])[:_DOUBTFUL_TURNS],
        "scores": {row["metric"]: row["value"] for row in session.table("metrics").drop_null().to_pylist()},
        "data": {
            "id": session.id,
            "key": session.facts["key"],
            "duration": session.facts["duration"],
            "speakers": [{key: card[key] for key in _CARD_DATA} for card in cards],
            "turns": [[turn["start"], turn["end"], turn["speaker"]] for turn in session.turns],
            "shots": _shots(session),
            "points": _points(session),
        },
    }


def _playable_address(source: str) -> str | None:
    if is_web(source):
        return source
    return Path(source).as_uri() if Path(source).is_absolute() else None


def _cards(session: StoredSession, voices: VoiceClips) -> list[Row]:
    """The speakers, from the one who spoke longest."""
    anchors = clearest_stretches(session.turns)
    speakers = sorted((session.speakers[number] for number in anchors), key=lambda row: -row["seconds"])
    total = sum(row["seconds"] for row in speakers)
    thumbnails = {row["speaker"]: row["jpeg"] for row in session.table("private/thumbnails").to_pylist()}
    return [
        row
        | {
            "number": row["speaker"],
            "label": row["name"] or f"Speaker {row['speaker']}",
            "colour": colour(rank),
            "share": row["seconds"] / total,
            "anchor": anchors[row["speaker"]],
            "clip": voices.clips.get(row["speaker"]),
            "thumbnail": base64.b64encode(thumbnails.get(row["speaker"], b"")).decode(),
        }
        for rank, row in enumerate(speakers)
    ]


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
