"""A file's cells as text, from a workbook or from separated values."""

import codecs
import csv
import io
from collections.abc import Iterator
from datetime import timedelta
from typing import TYPE_CHECKING

from hemicycle.errors import UsageError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)

Lines = Iterator[tuple[str, list[str]]]
"""Each row's place, for messages, and its cells."""


def decoded(data: bytes, name: str, advice: str = "Save it as UTF-8") -> str:
    """UTF-8, or the UTF-16 of Excel's "Unicode text". A legacy code page does not say which it is, so it is refused."""
    try:
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{name}, line {line}: it is not UTF-8 text. {advice}") from error


def separated(text: str, separator: str, name: str) -> Lines:
    """The rows of CSV text. `name` names the file in their places."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return ((f"{name}, line {reader.line_num}", cells) for cells in reader)


def sheets(data: bytes, name: str) -> list[Lines]:
    """The visible sheets of a workbook. A formula gives the value that was last saved with it."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        tells_merges = not name.lower().endswith(".ods")
        shown = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=tells_merges)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
        return [_lines(_cells(sheet, tells_merges), f"{name}, sheet {sheet.name}") for sheet in shown]
    except CalamineError as error:
        raise UsageError(f"{name} is damaged, has a password, or is not a workbook: {error}") from error


def cell_text(value: object) -> str:
    """A typed cell, spelt so that it has one reading: dates year first, and durations as hours:minutes:seconds."""
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").rstrip(".")
    if isinstance(value, float):
        return f"{value:.15g}"  # as spreadsheets show it: 7 for 7.0, and 0.3 for 0.1 + 0.2
    return "" if value is None else str(value)


def _cells(sheet: "CalamineSheet", tells_merges: bool) -> list[list]:
    """A cell that is merged down several rows, as a day or a party often is, counts for each of them."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if tells_merges else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _lines(rows: list[list], place: str) -> Lines:
    return ((f"{place}, row {number}", list(map(cell_text, cells))) for number, cells in enumerate(rows, 1))
