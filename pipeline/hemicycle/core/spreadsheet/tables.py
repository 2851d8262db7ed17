"""Reading rows by their headings, from the tables that people and spreadsheets save."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from hemicycle.core.spreadsheet.formulas import UNGUARD
from hemicycle.core.spreadsheet.sheets import WORKBOOK_SUFFIXES, Lines, decoded, separated, sheets
from hemicycle.core.storage import Location, Place
from hemicycle.errors import UsageError

Headings = Mapping[str, Sequence[str]]
"""Each column that the caller knows, with its other spellings."""

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30  # how far down the header may be
_NO_VALUE = re.compile(r"#(N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!)|(?i:n/a)|NaN|NULL|[-\u2013\u2014]")
_NOT_DATA = re.compile(r"```\w*|(?i:(grand |sub)?totals?:?)")  # as the first cell of a row with gaps
_UNIT = re.compile(r"\(.*\)|\[.*\]|(?i:s|secs?|seconds|[hms:]{3,})")

_OFFSET = re.compile(r"(?:(?:(\d+):)?(\d+):)?((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d\d?)?)s?")
_IN_UNITS = re.compile(r"(?=.)(?:(\d+)h)?(?:(\d+)m(?:in)?)?(?:(\d+\.?\d*)s)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,'])\d{3}(?:(?!\1)[.,]\d+)?")  # 1,234.5, or perhaps 1,234
_DECIMAL = re.compile(r"[\d:]+([.,])\d+")
_LEGACY_CSV = (
    "Excel's plain CSV is in a legacy code page and does not say which, so its letters would be a guess. "
    'Give the workbook itself (.xlsx or .ods), or save as "CSV UTF-8"'
)


class NoHeader(UsageError):
    """No row of a file names all the columns that are required."""


@dataclass(frozen=True)
class Row:
    place: str  # file and line, for messages
    cells: dict[str, str]  # the known columns, by their proper names; empty cells are left out
    extra: dict[str, str]  # the others, by their headings in lower case
    decimal_mark: str | None = None  # what the file's other numbers show it to be

    def error(self, cause: str) -> UsageError:
        return UsageError(f"{self.place}: {cause}")

    def seconds(self, column: str) -> float:
        return seconds_in(self.cells.get(column, ""), f"{self.place}: {column}", self.decimal_mark)

    def whole_number(self, column: str) -> int | None:
        """Such as 7, 7.0 or "Speaker 7" in the column `speaker`."""
        if column not in self.cells:
            return None
        if not (match := re.fullmatch(rf"(?:{column})?[ _]?(\d+)(?:[.,]0*)?", self.cells[column], re.IGNORECASE)):
            raise self.error(f"{column} is {self.cells[column]!r}; write its number")
        return int(match[1])


def seconds_in(text: str, what: str, decimal_mark: str | None = None) -> float:
    """An offset such as 75.5, 75,5, 1:15.5, 0:01:15.5 or 1m15s. `what` names it in messages."""
    plain = "".join(unicodedata.normalize("NFKC", text).split())
    if grouped := _GROUPED.fullmatch(plain):
        mark = grouped[1]
        if not _DECIMAL.fullmatch(plain) or decimal_mark not in (None, mark):
            plain = plain.replace(mark, "")
        elif mark == "," and not decimal_mark:
            raise UsageError(f"{what} is {text!r}; write {plain.replace(',', '')} or {plain.replace(',', '.')}")
    plain = plain.replace(",", ".")
    if not (match := _OFFSET.fullmatch(plain) or _IN_UNITS.fullmatch(plain)):
        raise UsageError(f"{what} is {repr(text) if text else 'empty'}; write seconds, or hours:minutes:seconds")
    hours, minutes, seconds = map(float, match.groups("0"))
    return 3600 * hours + 60 * minutes + seconds


def read_rows(path: Place, headings: Headings, required: Sequence[str], may_be_empty: Sequence[str] = ()) -> list[Row]:
    """The filled rows below the first line that names every required column. Others may be empty in any row.

    Of a workbook, each visible sheet that has such a line is read.
    """
    name, filled = str(path), [column for column in required if column not in may_be_empty]

    def rows_in(lines: Lines) -> list[Row] | None:
        for _, header in islice(lines, _TITLE_ROWS):
            if set(required) <= set(_proper_names(header, headings)):
                return rows_below(header, lines, headings, filled)
        return None

    try:
        data = Location.of(path).read()
        if name.lower().endswith(WORKBOOK_SUFFIXES):
            if tables := [rows for rows in map(rows_in, sheets(data, name)) if rows is not None]:
                return [row for rows in tables for row in rows]
        else:
            text = decoded(data, name, _LEGACY_CSV)
            for separator in _SEPARATORS:
                if (rows := rows_in(separated(text, separator, name))) is not None:
                    mark = _decimal_mark(rows, separator)
                    return [replace(row, decimal_mark=mark) for row in rows]
    except FileNotFoundError as error:
        raise UsageError(f"{path} does not exist") from error
    except (OSError, csv.Error) as error:
        raise UsageError(f"{path} cannot be read: {error}") from error
    raise NoHeader(f"{path} has no header row with the columns: {', '.join(required)}")


def rows_below(
    header: Sequence[str], lines: Iterable[tuple[str, Sequence[str]]], headings: Headings, required: Sequence[str]
) -> list[Row]:
    """The rows of data, less empty ones, repeated headers, a row of units and totals.

    Raises if one lacks a required cell, or has more cells than the header.
    """
    names, plain_header = _proper_names(header, headings), list(map(_plain, header))
    rows: list[Row] = []
    for place, cells in lines:
        values = ["" if _NO_VALUE.fullmatch(cell) else re.sub(*UNGUARD, cell) for cell in map(str.strip, cells)]
        filled = list(filter(None, values))
        is_header = all(_plain(value) == heading for value, heading in zip(values, plain_header, strict=False))
        is_header |= not rows and _continues_header(values, plain_header, names)
        is_units = not rows and all(map(_UNIT.fullmatch, filled))
        is_footer = filled and _NOT_DATA.fullmatch(filled[0]) and len(filled) < max(len(header), 2)
        if not filled or is_header or is_units or is_footer:
            continue
        row = Row(place, {}, {})
        if any(values[len(header) :]):
            raise row.error("it has more cells than the header; put quotes around text that holds a separator")
        for heading, name, value in zip(header, names, values, strict=False):
            if value and (name or heading.strip()):
                (row.cells if name else row.extra)[name or heading.strip().lower()] = value
        if missing := [column for column in required if column not in row.cells]:
            raise row.error(f"{missing[0]} is empty")
        rows.append(row)
    return rows


def _continues_header(values: Sequence[str], plain_header: Sequence[str], names: Sequence[str | None]) -> bool:
    """Whether the known columns hold only headings that are merged down into this row, and units."""
    known = [(value, heading) for value, heading, name in zip(values, plain_header, names, strict=False) if name]
    others = [value for value, heading in known if _plain(value) != heading]
    return len(others) < len(known) and all(map(_UNIT.fullmatch, filter(None, others)))


def _decimal_mark(rows: Sequence[Row], separator: str) -> str | None:
    """From the numbers that can be read only one way. Semicolons are what spreadsheets with a decimal comma save."""
    numbers = [number for row in rows for cell in row.cells.values() if (number := _DECIMAL.fullmatch(cell))]
    marks = {number[1] for number in numbers if not _GROUPED.fullmatch(number[0])}
    if not marks and separator == ";" and any(number[1] == "," for number in numbers):
        return ","
    return marks.pop() if len(marks) == 1 else None


def _proper_names(header: Sequence[str], headings: Headings) -> list[str | None]:
    """Each heading's known name. Of two spellings of one column, the earlier listed wins."""
    plain = [_plain(heading) for heading in header]
    names: list[str | None] = [None] * len(header)
    for name, others in headings.items():
        if found := [plain.index(spelling) for spelling in map(_plain, (name, *others)) if spelling in plain]:
            names[found[0]] = name
    return names


def _plain(heading: str) -> str:
    return re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", heading.casefold())
