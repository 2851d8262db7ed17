"""Reading an official speaker list, with its times as offsets or by the clock."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from hemicycle.archive.entry import Entry
from hemicycle.archive.reader import Archive
from hemicycle.core.progress import log
from hemicycle.core.rows import Array
from hemicycle.core.spreadsheet.dates import read_time_of_day
from hemicycle.core.spreadsheet.tables import Row, read_rows
from hemicycle.core.wording import counted
from hemicycle.errors import UsageError
from hemicycle.identity.decisions.facts import Identity, name_key
from hemicycle.identity.sources.cells import HEADINGS, Days, identity_in, party_in, sessions_in, with_official_ids
from hemicycle.identity.sources.lists.listing import Listing

_HEADINGS = {
    **HEADINGS,
    "name": [*HEADINGS["name"], "speaker"],
    "start": ["start_time", "started_at", "time", "begin", "from", "offset", "rough_start"],
    "end": ["end_time", "ended_at", "to", "stop"],
}
_DAY = 86400
_LONGEST_LIST = 3 * _DAY
_HOURS_AND_MINUTES = re.compile(r"(\d\d?) ?[:.h] ?(\d\d)")
_MERIDIEM = re.compile(r"(\d\d?)(?:[:.](\d\d))?(?::(\d\d))? ?([ap])\.?m\.?", re.IGNORECASE)
_DATE = re.compile(r"\d[-/.] ?\d\d?[-/.] ?\d|[^\W\d]{3}.*\d{4}|\d{4}.*[^\W\d]{3}")


@dataclass(frozen=True)
class Sitting:
    identities: list[Identity]  # in the order of the readings' names
    parties: dict[Identity, str]
    readings: list[Listing]  # the ways to read its times
    duration: float


def read_list(path: str, session: str | None, archive: Archive) -> dict[str, Sitting]:
    """By session. `session` limits the list to one, and is that of the rows that name none."""
    rows = _rows_by_session(path, session, archive.days())
    identities = _identities([row for own in rows.values() for row in own])
    return {name: _sitting(archive.catalog[name], own, identities) for name, own in rows.items()}


def _rows_by_session(path: str, only: str | None, days: Days) -> dict[str, list[Row]]:
    if only is not None and only not in days:
        raise UsageError(f"The archive has no finished session {only!r}")
    # Rows without a name or a time are headings of the agenda, votes and the like.
    rows = read_rows(path, _HEADINGS, ["name", "start"], may_be_empty=["name", "start"])
    rows = with_official_ids([row for row in rows if "name" in row.cells and "start" in row.cells])
    default = only or (next(iter(days)) if len(days) == 1 else None)
    by_session, strange = defaultdict(list), {}
    for row, found in zip(rows, sessions_in(rows, days), strict=True):
        if not (session := found if "session" in row.cells else default):
            if "session" not in row.cells:
                raise row.error("it names no session; add that column, or give --session")
            strange[row.cells["session"]] = row
        elif only in (None, session):
            by_session[session].append(row)
    if not by_session and strange:
        raise next(iter(strange.values())).error(f"the archive has no finished session {next(iter(strange))!r}")
    if not by_session:
        raise UsageError(f"{path} has no rows with a name and a start" + (f" for {only}" if only else ""))
    if strange:
        log.warning(
            "Skipped %s that the archive lacks, such as %r", counted(len(strange), "session"), next(iter(strange))
        )
    return by_session


def _identities(rows: Sequence[Row]) -> dict[str, Identity]:
    """By each row's place; one for all the rows of a person, of which only some may have the official id."""
    given = [identity_in(row, "list") for row in rows]
    ids = defaultdict(set)
    for identity in given:
        if identity.official_id:
            ids[name_key(identity.name)].add(identity.official_id)
    first: dict[str, Identity] = {}
    identities = {}
    for row, identity in zip(rows, given, strict=True):
        if len(only := ids[name_key(identity.name)]) == 1:
            identity = identity.with_id(min(only))
        identities[row.place] = first.setdefault(identity.key, identity)
    return identities


def _sitting(entry: Entry, rows: Sequence[Row], identities: Mapping[str, Identity]) -> Sitting:
    numbers = {identity: n for n, identity in enumerate(dict.fromkeys(identities[row.place] for row in rows))}
    names = np.array([numbers[identities[row.place]] for row in rows])
    parties = {identities[row.place]: party for row in rows if (party := party_in(row))}
    began = entry.start
    origins = (0.0, _time_of_day(began)) if began else (0.0,)
    readings = []
    # 14:32 may be a time of day or an offset, in hours and minutes or in minutes and seconds: the recording will tell.
    is_ambiguous = all(_HOURS_AND_MINUTES.fullmatch(row.cells["start"].removeprefix("-")) for row in rows)
    for in_hours in (False, True) if is_ambiguous else (False,):
        start, end = (np.array([_time(row, column, in_hours, began) for row in rows]) for column in ("start", "end"))
        if 0 < np.ptp(start) < 1:  # not seconds, but a spreadsheet's days
            start, end = np.round(start * _DAY) % _DAY, np.round(end * _DAY)
        start = _through_midnight(start)
        if np.ptp(start) > _LONGEST_LIST:
            raise rows[np.abs(start - np.median(start)).argmax()].error(
                "its start is days away from the session's others"
            )
        resolution = 1.0 if (start % 60).any() else 60.0
        readings.append(Listing(start, start + (end - start) % _DAY, names, resolution, origins))
    return Sitting(list(numbers), parties, readings, entry.recording.duration)


def _time(row: Row, column: str, in_hours: bool, began: datetime | None) -> float:
    """An offset, or the time of day where the sitting was held, in seconds. NaN if the cell is empty."""
    if (text := row.cells.get(column)) is None:
        return np.nan
    if _DATE.search(text):
        moment = datetime.combine(began or datetime.min, read_time_of_day(row, column))
        return _time_of_day(moment.astimezone(began.tzinfo) if moment.tzinfo and began else moment)
    if text.startswith("-"):  # before the list's own zero
        return -_time(replace(row, cells={column: text[1:]}), column, in_hours, began)
    if match := _MERIDIEM.fullmatch(" ".join(text.split())):
        hour, minute, second = (int(part or 0) for part in match.groups()[:3])
        return 3600.0 * (hour % 12 + 12 * (match[4].lower() == "p")) + 60 * minute + second
    if (match := _HOURS_AND_MINUTES.fullmatch(text)) and (in_hours or "h" in text):
        return 3600.0 * int(match[1]) + 60 * int(match[2])
    return row.seconds(column)


def _time_of_day(moment: datetime) -> float:
    return 3600.0 * moment.hour + 60 * moment.minute + moment.second


def _through_midnight(times: Array) -> Array:
    """Times of day as they follow each other: the sitting begins after the longest gap on the clock."""
    ordered = np.sort(times)
    if np.ptp(times) >= _DAY:
        return times
    return times + _DAY * (times < ordered[np.diff(ordered, prepend=ordered[-1] - _DAY).argmax()])
