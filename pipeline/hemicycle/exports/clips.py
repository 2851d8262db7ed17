"""One FLAC file for each turn, and a manifest of them."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.archive.labels import TURN_COLUMNS
from hemicycle.archive.reader import Archive, in_sessions
from hemicycle.archive.sound import cut, entry_of, is_erased
from hemicycle.core.file_names import file_name
from hemicycle.core.rows import Array, Rows
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError
from hemicycle.exports.files import clip_name, delete_other_clips, write_each
from hemicycle.exports.labelled import LabelledSession
from hemicycle.exports.tabular import csv_bytes, from_csv_bytes
from hemicycle.media.encoding import encoded

MANIFEST = "manifest.csv"
_COLUMNS = pa.schema([("path", pa.string()), *TURN_COLUMNS, ("overlapped", pa.bool_())])


def write_clips(archive: Archive, sessions: Iterable[LabelledSession], folder: Location) -> list[str]:
    """Returns the recordings that could not be read. The manifest keeps the sessions of earlier exports."""
    earlier = _read_manifest(folder / MANIFEST)
    written: dict[str, pa.Table] = {}
    try:
        return write_each(sessions, lambda one: _write_session(archive, one.stored.id, one.turns, folder), written)
    finally:
        kept = earlier.filter(pc.invert(in_sessions(earlier, written)))
        (folder / MANIFEST).write(csv_bytes(pa.concat_tables([kept, *written.values()]).sort_by("path")))


def _write_session(archive: Archive, session: str, turns: pa.Table, folder: Location) -> pa.Table:
    entry = entry_of(archive, session)
    spans = Rows(turns["start"].to_numpy(), turns["end"].to_numpy())
    clips = turns.append_column("overlapped", pa.array(_overlapped(spans), pa.bool_()))
    clips = clips.filter(pa.array(~is_erased(entry, spans) & bool(entry.recording.sound), pa.bool_()))
    rows = clips.to_pylist()
    names = [clip_name(row["start"], row["end"], row["speaker"]) for row in rows]
    own = f"clips/{file_name(session)}"
    if rows:
        for name, samples in zip(names, cut(entry, [(row["start"], row["end"]) for row in rows]), strict=True):
            (folder / own / name).write(encoded([samples], "flac"))
    delete_other_clips(folder / own, names)
    return clips.add_column(0, "path", pa.array([f"{own}/{name}" for name in names], pa.string()))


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
