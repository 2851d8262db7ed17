from datetime import UTC, date, datetime, time, timedelta

import openpyxl
import pandas as pd
import pytest

from hemicycle.core.spreadsheet.dates import read_moments
from hemicycle.core.spreadsheet.tables import read_rows
from hemicycle.errors import UsageError


@pytest.fixture
def read(tmp_path):
    def rows(text):
        (tmp_path / "file.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_rows(tmp_path / "file.csv", {"name": [], "start": ["start_time"]}, ["name", "start"])

    return rows


@pytest.mark.parametrize(
    "text",
    [
        "name,start\nA,75.5\nB,1234\n",
        "\ufeffSitting of Monday;\r\n;\r\nNAME ;Start time (s)\r\nA;75,5\r\n;\r\nB;1.234\r\n;\r\n",
        'start\tname\n(s)\t\n"1:15.5"\tA\n0:20:34\tB\n',
        '```csv\nname,start,notes\nA,7.55e1,#N/A\nName,Start,Notes\nB,"1,234.0",\nTotal,1309.5,\n```',
        'name,start\nA,75.5\nB,"1,234"\n',
        "sep=|\nname|start\nA|1m 15.5s\nB|1\u00a0234\n",
        "name\tstart\r\nA\t75.5\r\nB\t1234\r\n".encode("utf-16"),
    ],
)
def test_every_spelling_reads_the_same(read, text):
    assert [(row.cells["name"], row.seconds("start")) for row in read(text)] == [("A", 75.5), ("B", 1234)]


def test_three_decimals_are_decimals(read):
    assert (
        read("name;start\nA;1,234\n")[0].seconds("start") == read("name;start\nA;1.234\n")[0].seconds("start") == 1.234
    )


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-25T14:30",
        "25/03/2024 14:30",
        "3/25/2024 2:30 PM",
        "25. 3. 2024 14.30",
        "Monday 25 March 2024 14h30",
        "45376.6041666667",
        "45376 14:30",
        "2024-03-25 15:30 UTC+1",
        "2024-03-25 14:30Z",
    ],
)
def test_dates(read, text):
    [moment] = read_moments(read(f"name,start\nA,{text}\n"), "start")
    assert moment.replace(tzinfo=moment.tzinfo or UTC) == datetime(2024, 3, 25, 14, 30, tzinfo=UTC)


def test_other_rows_decide_the_order_of_day_and_month(read):
    assert read_moments(read("name,start\nA,01/02/2024\nB,01/13/2024\n"), "start")[0] == datetime(2024, 1, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01/02/2024", "day first or month first"),
        ("March 2024", "write a date"),
        ("2024-03-25 14:30 IST", "its offset"),
    ],
)
def test_unclear_dates_are_refused(read, text, message):
    with pytest.raises(UsageError, match=f"line 2.*{message}"):
        read_moments(read(f"name,start\nA,{text}\n"), "start")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('name,start\nA,"1,234"\n', "write 1234 or 1.234"),
        ("name,start\nA,about 5\n", "write seconds"),
        ("name,start\nFamily, Given,5\n", "more cells"),
        ("name,start\nPérez,5\n".encode("latin-1"), "line 2.*not UTF-8.*legacy code page.*workbook itself"),
        ("", "no header row"),
    ],
)
def test_unclear_files_are_refused(read, text, message):
    with pytest.raises(UsageError, match=message):
        [row.seconds("start") for row in read(text)]


@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_a_workbook_reads_like_its_csv(suffix, tmp_path):
    rows = [["Members"], [], ["Name", "Start", "Id", "Born"], ["Pérez", 1.234, 108, date(1970, 2, 1)], ["B", "1:15"]]
    with pd.ExcelWriter(path := tmp_path / f"list{suffix}") as book:
        for sheet, cells in {"Notes": [["Draft"]], "May": rows, "June": [["Start", "Name"], [7, "C"]]}.items():
            pd.DataFrame(dict(enumerate(row)) for row in cells).to_excel(
                book, sheet_name=sheet, header=False, index=False
            )
    found = read_rows(path, {"name": [], "start": [], "born": []}, ["name", "start"])
    assert [(row.cells["name"], row.seconds("start")) for row in found] == [("Pérez", 1.234), ("B", 75), ("C", 7)]
    assert (found[0].extra, read_moments(found, "born")[0]) == ({"id": "108"}, datetime(1970, 2, 1))
    assert found[1].place == f"{path}, sheet May, row 5"


def test_typed_times_are_read_and_hidden_sheets_are_not(tmp_path):
    book = openpyxl.Workbook()
    for cells in (["start"], [time(0, 1, 15, 500_000)], [timedelta(hours=25, seconds=10)]):
        book.active.append(cells)
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.save(tmp_path / "list.xlsx")
    rows = read_rows(tmp_path / "list.xlsx", {"start": []}, ["start"])
    assert [row.seconds("start") for row in rows] == [75.5, 90_010]


@pytest.mark.parametrize("content", [b"", b"name,start", b"PK\x03\x04 cut short"])
def test_a_damaged_workbook_is_named(content, tmp_path):
    (tmp_path / "list.xlsx").write_bytes(content)
    with pytest.raises(UsageError, match=r"list\.xlsx is damaged"):
        read_rows(tmp_path / "list.xlsx", {"name": []}, ["name"])


def test_a_cell_merged_down_counts_for_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for cells in (["Name", "Party", "Term"], [None, None, "from"], ["A", "Green"], ["B"], ["C"]):
        book.active.append(cells)
    for merged in ("A1:A2", "B1:B2", "B3:B4", "F3:F9"):
        book.active.merge_cells(merged)
    book.save(tmp_path / "members.xlsx")
    rows = read_rows(tmp_path / "members.xlsx", {"name": [], "party": []}, ["name"])
    assert [(row.cells["name"], row.cells.get("party")) for row in rows] == [
        ("A", "Green"),
        ("B", "Green"),
        ("C", None),
    ]
