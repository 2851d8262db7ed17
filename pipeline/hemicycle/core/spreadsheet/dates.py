"""Dates and times as people and spreadsheets write them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo

from dateutil import parser as dates

from hemicycle.core.spreadsheet.tables import Row

_SERIAL = re.compile(r"[1-6]\d{4}([.,]\d+)?")  # a spreadsheet's count of days, from 1927 to 2091
_SERIAL_EPOCH = datetime(1899, 12, 30)


def read_moments(rows: Sequence[Row], column: str) -> list[datetime | None]:
    """A column of dates, with or without times. Where 01/02/2024 is ambiguous, the column's other rows decide."""
    readings = [_readings(row, column) if column in row.cells else None for row in rows]
    orders = {"day", "month"}.intersection(*(reading for reading in readings if reading))
    moments: list[datetime | None] = []
    for row, reading in zip(rows, readings, strict=True):
        if reading is None:
            moments.append(None)
            continue
        possible = {reading[order] for order in orders or reading}
        if len(possible) > 1:
            raise row.error(f"{row.cells[column]!r} may be day first or month first; write it as year-month-day")
        moments.append(possible.pop())
    return moments


def read_time_of_day(row: Row, column: str) -> time:
    """From a cell that has a date too, whose order of day and month then does not matter."""
    return next(iter(_readings(row, column).values())).timetz()


def _readings(row: Row, column: str) -> dict[str, datetime]:
    """The moment under each order of day and month that can explain the text."""
    # The parser would read UTC+1 as POSIX does, an hour behind, and would take 14.30 for a date.
    text = re.sub(r"(UTC|GMT) ?(?=[+-]\d)", "", row.cells[column])
    text = re.sub(r"(?<=\s)(\d\d?)[.h](\d\d)$", r"\1:\2", text)
    if serial := _SERIAL.fullmatch(days := text.partition(" ")[0]):
        moment = _SERIAL_EPOCH + timedelta(seconds=round(float(days.replace(",", ".")) * 86400))
        text = text.replace(days, str(moment if serial[1] else moment.date()))
    numbers = re.match(r"\D*(\d{1,2})([./-]) ?(\d{1,2})\2 ?\d", text)

    def zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is None and name:
            raise row.error(f"the time zone {name} is ambiguous; write its offset, such as +01:00")
        return None if offset is None else timezone(timedelta(seconds=offset)) if offset else UTC

    try:
        # Two defaults expose a missing year, month or day, which the parser would fill in silently.
        first, second = (
            dates.parse(text, default=datetime(2000 + n, n, n), dayfirst=bool(numbers), tzinfos=zone) for n in (1, 3)
        )
        if first != second:
            raise ValueError(text)
        if not numbers:
            return {"day": first, "month": first}
        readings = {"day": first} if int(numbers[3]) <= 12 else {}
        if int(numbers[1]) <= 12 and not (numbers[2] == "." and readings):  # dots are written day first
            readings["month"] = dates.parse(text, tzinfos=zone)
        return readings
    except (ValueError, OverflowError) as error:
        raise row.error(f"{column} is {row.cells[column]!r}; write a date such as 2024-03-31 14:30") from error
