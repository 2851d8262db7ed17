"""One FLAC file for each turn, and a manifest of them."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.archive.by_session import StoredSession
from hemicycle.archive.labels import TURN_COLUMNS
from hemicycle.archive.reader import Archive, in_sessions
from hemicycle.archive.sound import cut, entry_of, is_erased
from hemicycle.core.rows import Array, Rows
from hemicycle.core.storage import Location
from hemicycle.errors import BadInput, StorageFault, TransientError, UsageError
from hemicycle.exports.tabular import csv_bytes, from_csv_bytes
from hemicycle.media.encoding import encoded

MANIFEST = "manifest.csv"
_COLUMNS = pa.schema([("path", pa.string()), *TURN_COLUMNS, ("overlapped", pa.bool_())])
_CLIP_NAME = re.compile(r"\d{9}-\d{9}-\d+\.flac")


def write_clips(archive: Archive, sessions: Iterable[tuple[StoredSession, pa.Table]], folder: Location) -> list[str]:
    """Returns the recordings that could not be read. The manifest keeps the sessions of earlier exports."""
    earlier = _read_manifest(folder / MANIFEST)
    written: dict[str, pa.Table] = {}
    failures = []
    try:
        for session, turns in sessions:
            try:
                written[session.id] = _write_session(archive, session.id, turns, folder)
            except StorageFault:
                raise  # a full disk or an outage would fail every session
            except (BadInput, TransientError) as error:
                failures.append(f"{session.facts['source']}: {error}")
    finally:
        kept = earlier.filter(pc.invert(in_sessions(earlier, written)))
        (folder / MANIFEST).write(csv_bytes(pa.concat_tables([kept, *written.values()]).sort_by("path")))
    return failures


def _write_session(archive: Archive, session: str, turns: pa.Table, folder: Location) -> pa.Table:
    entry = entry_of(archive, session)
    spans = Rows(turns["start"].to_numpy(), turns["end"].to_numpy())
    clips = turns.append_column("overlapped", pa.array(_overlapped(spans), pa.bool_()))
    clips = clips.filter(pa.array(~is_erased(entry, spans) & bool(entry.recording.sound), pa.bool_()))
    rows = clips.to_pylist()
    names = [f"{row['start'] * 1000:09.0f}-{row['end'] * 1000:09.0f}-{row['speaker']}.flac" for row in rows]
    own = folder / f"clips/{session}"
    if rows:
        for name, samples in zip(names, cut(entry, [(row["start"], row["end"]) for row in rows]), strict=True):
            (own / name).write(encoded([samples], "flac"))
    for stale in filter(_CLIP_NAME.fullmatch, set(own.names()).difference(names)):
        (own / stale).delete()
    return clips.add_column(0, "path", pa.array([f"clips/{session}/{name}" for name in names], pa.string()))


def _overlapped(turns: Rows) -> Array:
    """Whether another turn shares time with each, for turns in order of their start."""
    reach = np.maximum.accumulate(np.r_[-np.inf, turns.end])[:-1]
    return (turns.start < reach) | (turns.end > np.r_[turns.start, np.inf][1:])


def _read_manifest(file: Location) -> pa.Table:
    if not file.exists():
        return _COLUMNS.empty_table()
    data = file.read()
    if not data.startswith(csv_bytes(_COLUMNS.empty_table())):
        raise UsageError(f"{file} is not a manifest of clips, and would be overwritten; choose another folder")
    return from_csv_bytes(data, _COLUMNS)
