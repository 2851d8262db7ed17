import csv
import io
import json
import shutil
import subprocess
import sys

import pytest

from hemicycle.archive.queries import VIEWS, query, read_answer
from hemicycle.archive.reader import Archive
from hemicycle.archive.schemas import PUBLIC_TABLES
from hemicycle.archive.writer import writing
from hemicycle.core.storage import Location
from tests.made_up import AWKWARD, NAMES, ODD_SESSION, SECONDS, command


def answer(archive, sql):
    return json.loads(command("query", archive, sql, "--format", "json").stdout)


def test_time_by_person_party_and_date(archive):
    people = [(row["person"], row["name"], row["seconds"]) for row in answer(archive, "FROM time_by_person")]
    assert people == [(person, NAMES.get(person), SECONDS[person]) for person in (2, 1, 3)]
    parties = {row["party"]: row["seconds"] for row in answer(archive, "FROM time_by_party")}
    assert parties == {"Group A": 20.5, "<u>Group B</u>": 22.25, None: 11}
    assert answer(archive, "FROM time_by_date") == [
        {"date": "2024-03-01", "people": 3, "sessions": 1, "turns": 4, "seconds": 34, "chair_seconds": 8.5},
        {"date": "2025-01-15", "people": 3, "sessions": 1, "turns": 3, "seconds": 19.75, "chair_seconds": 0},
    ]


@pytest.mark.parametrize("view", [view for view in VIEWS if view != "interruptions"])
def test_every_view_adds_up_to_the_same_total(archive, view):
    assert answer(archive, f"SELECT sum(seconds) AS total FROM {view}") == [{"total": sum(SECONDS.values())}]


def test_an_unfinished_session_is_hidden(archive, tmp_path):
    copy = shutil.copytree(archive, tmp_path / "archive")
    with writing(copy) as writer:
        writer.replace_rows("sessions", {"first": None})
    every = " UNION ".join(
        f"SELECT session FROM {name}" for name in ("turns", "speakers", "shots", "tracks", "metrics")
    )
    assert answer(copy, every) == [{"session": ODD_SESSION}]


def test_a_query_starts_again_if_the_tables_change_under_it(archive, tmp_path):
    copy = shutil.copytree(archive, tmp_path / "archive")
    attempts = []

    def read_while_a_run_writes(rows):
        attempts.append(rows)
        if len(attempts) == 1:
            with writing(copy) as writer:
                writer.withdraw(["first"])
        return rows.fetchall()

    assert read_answer(Archive(copy), "SELECT count(*) FROM turns", read_while_a_run_writes) == [(3,)]
    assert len(attempts) == 2


def test_an_archive_without_sessions_has_every_table_and_view(tmp_path):
    with writing(tmp_path, create=True):
        shutil.rmtree(tmp_path / "tracks")
    for name in [*PUBLIC_TABLES, *VIEWS]:
        assert answer(tmp_path, f"FROM {name}") == []


def test_a_folder_name_is_neither_pattern_nor_partition_nor_sql(archive, tmp_path):
    copy = shutil.copytree(archive, tmp_path / "speaker=9" / "it's [a]*")
    shutil.copytree(archive, tmp_path / "speaker=9" / "it's a")
    assert answer(copy, "FROM turns ORDER BY ALL") == answer(archive, "FROM turns ORDER BY ALL")


def test_reading_through_arrow_as_for_s3_gives_the_same_answer(archive, monkeypatch):
    sql = "FROM named_turns WHERE start > 5 AND session <> 'silent' ORDER BY ALL"
    opened = Archive(archive)
    direct, disk = query(opened, sql), opened.root.filesystem
    monkeypatch.setattr(Location, "is_local", False)
    monkeypatch.setattr(Location, "filesystem", disk)
    assert len(direct) == 5
    assert query(opened, sql) == direct


def test_csv_protects_text_but_not_numbers(archive):
    sql = "SELECT name, -1.5 AS less, [1, 2] AS list, TIMESTAMPTZ '2024-03-01 10:00+01' AS time FROM people"
    rows = list(csv.reader(io.StringIO(command("query", archive, f"{sql} WHERE person = 2", "--format", "csv").stdout)))
    assert rows == [["name", "less", "list", "time"], [f"'{AWKWARD}", "-1.5", "[1, 2]", "2024-03-01 09:00:00+00"]]


def test_json_has_numbers_objects_and_no_nan(archive):
    sql = "SELECT sum(turns) AS turns, 'nan'::DOUBLE AS nothing, MAP {'a': 'b'} AS extra FROM speakers"
    assert answer(archive, sql) == [{"turns": 7, "nothing": None, "extra": {"a": "b"}}]


def test_the_table_shows_every_column_and_hundreds_of_rows(archive):
    text = command("query", archive, "SELECT *, 'row ' || range FROM sessions, range(200)").stdout
    assert text.count("row 100") == 3
    assert "audio_language" in text


def test_a_query_can_write_a_file(archive, tmp_path):
    command("query", archive, f"COPY (SELECT count(*) AS turns FROM turns) TO '{tmp_path}/count.csv'")
    assert (tmp_path / "count.csv").read_text() == "turns\n7\n"


@pytest.mark.parametrize(
    ("sql", "hint"),
    [
        ("SELEKT 1", "SELEKT"),
        ("FROM members", "time_by_person"),
        ("SELECT session::INT FROM turns", "first"),
        ("LOAD json", "extensions"),
    ],
)
@pytest.mark.parametrize("kind", ["table", "csv", "json"])
def test_a_bad_query_gets_one_message(archive, sql, hint, kind):
    assert hint in command("query", archive, sql, "--format", kind, status=2).stderr


def test_extensions_are_not_fetched_on_demand(archive):
    assert answer(archive, "SELECT current_setting('autoinstall_known_extensions') AS fetches") == [{"fetches": False}]


@pytest.mark.parametrize("kind", ["table", "csv", "json"])
def test_a_query_imports_nothing_slow(archive, kind):
    sql = "FROM sessions JOIN turns USING (session) WHERE duration > 1"
    arguments = [sys.executable, "-X", "importtime", "-m", "hemicycle", "query", archive, sql, "--format", kind]
    log = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "duckdb" in imported
    assert not imported & {"pandas.core", "scipy", "av", "cv2", "onnxruntime"}  # a refused import is logged too
