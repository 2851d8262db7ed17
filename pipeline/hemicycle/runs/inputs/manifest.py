"""A list of recordings with what is known of each, as a spreadsheet or Parquet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path, PurePosixPath, PureWindowsPath
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import pyarrow as pa
import pyarrow.parquet as pq

from hemicycle.archive.entry import digest
from hemicycle.archive.links import without_secrets
from hemicycle.core.addresses import is_web, redact
from hemicycle.core.spreadsheet.dates import read_moments
from hemicycle.core.spreadsheet.sheets import TABLE_SUFFIXES, cell_text
from hemicycle.core.spreadsheet.tables import Row, read_rows, rows_below
from hemicycle.core.storage import Location, local_path
from hemicycle.errors import UsageError
from hemicycle.runs.inputs.session_ids import LONGEST_ID

MANIFEST_SUFFIXES = (*TABLE_SUFFIXES, ".parquet")
_HEADINGS = {
    "source": ["path", "file", "filename", "url", "uri"],
    "session": ["session_id"],
    "started_at": ["datetime", "date"],
    "time": ["start_time", "start"],
    "timezone": ["tz"],
}
_UNFIT_FOR_FILE_NAME = re.compile(r"[/\\\x00-\x1f]|^\.")


@dataclass(frozen=True)
class Input:
    source: str
    session: str | None = None
    started_at: datetime | None = None
    extra: dict[str, str] = field(default_factory=dict)
    listed: bool = False  # by a manifest, whose details then replace the stored ones
    found_in: str | None = None  # a digest of the folder or manifest that led to it

    @property
    def address(self) -> str:
        """As `SourceFile.address`."""
        return digest(self.source)

    @property
    def stem(self) -> str:
        return PurePosixPath(redact(self.source)).stem


def read_manifest(manifest: Location) -> list[Input]:
    """One input for each row. Raises a UsageError that names the row, if one is unclear or contradicts another."""
    is_parquet = manifest.name.lower().endswith(".parquet")
    rows = _parquet_rows(manifest) if is_parquet else read_rows(manifest.uri, _HEADINGS, ["source"])
    for row in rows:
        row.cells["source"] = _resolved(row.cells["source"], manifest)
        if "time" in row.cells:
            row.cells["started_at"] = f"{row.cells.get('started_at', '')} {row.cells['time']}".strip()
    _check_sessions([row for row in rows if "session" in row.cells])
    return [
        Input(
            row.cells["source"],
            row.cells.get("session"),
            moment and moment.replace(tzinfo=moment.tzinfo or _zone(row)),
            {heading: without_secrets(value) for heading, value in row.extra.items()},
            listed=True,
        )
        for row, moment in zip(rows, read_moments(rows, "started_at"), strict=True)
    ]


def _check_sessions(rows: Sequence[Row]) -> None:
    """Each id must be fit for a file's name, and belong to one recording, which has no other."""
    by_session: dict[str, Row] = {}
    by_source: dict[str, Row] = {}
    for row in rows:
        session, source = row.cells["session"], row.cells["source"]
        if _UNFIT_FOR_FILE_NAME.search(session):
            raise row.error(
                f"the session {session!r} names exported files, so it cannot hold /, \\, a tab or "
                "another control character, or begin with ."
            )
        if len(session.encode()) > LONGEST_ID:
            raise row.error(
                f"the session {session[:20]!r}... names exported files, so it cannot exceed {LONGEST_ID} bytes"
            )
        if (first := by_session.setdefault(session.casefold(), row)).cells["source"] != source:
            raise row.error(f"the session {session!r} is already another recording's ({first.place})")
        if (first := by_source.setdefault(source, row)).cells["session"] != session:
            raise row.error(f"this recording is listed already ({first.place}), and can be only one session")


def _parquet_rows(manifest: Location) -> list[Row]:
    try:
        table = pq.ParquetFile(pa.BufferReader(manifest.read())).read()
    except pa.ArrowInvalid as error:
        raise UsageError(f"{manifest} is not a Parquet file: {error}") from error
    lines = (
        (f"{manifest}, row {number}", list(map(cell_text, row.values())))
        for number, row in enumerate(table.to_pylist(), 1)
    )
    return rows_below(table.column_names, lines, _HEADINGS, ["source"])


def _resolved(source: str, manifest: Location) -> str:
    """Relative paths start from the manifest's folder."""
    source = re.sub(r'^"(.+)"$', r"\1", source)  # as Windows's "Copy as path" gives it
    if is_web(source):
        return source
    if "://" in source:
        return Location.of(source).uri
    folder = "" if local_path(source).is_absolute() else manifest.uri.removesuffix(manifest.name)
    if "\\" in source and not (manifest.is_local and Path(folder + source).exists()):
        source = source.replace("\\", "/")  # it was written on Windows
    if folder and PureWindowsPath(source).is_absolute():
        return source  # a drive that this system does not have, which fails under its own name
    return Location.of(folder + source).uri


def _zone(row: Row) -> tzinfo:
    try:
        return ZoneInfo(row.cells["timezone"]) if "timezone" in row.cells else UTC
    except (ZoneInfoNotFoundError, ValueError) as error:
        raise row.error(f"the time zone {row.cells['timezone']!r} is unknown; write one like Europe/Madrid") from error
