"""What a query may change, and what it overlooks."""

import pytest

from hemicycle.archive.queries import query
from hemicycle.archive.reader import Archive
from hemicycle.archive.writer import writing
from hemicycle.errors import UsageError


@pytest.fixture
def archive(tmp_path):
    with writing(tmp_path / "archive", create=True):
        pass
    return Archive(tmp_path / "archive")


@pytest.mark.parametrize(
    "sql",
    [
        "SET autoinstall_known_extensions = true",
        "RESET autoload_known_extensions",
        "PRAGMA autoload_known_extensions = true",
        "SET lock_configuration = false",
    ],
)
def test_extensions_cannot_be_switched_on(sql, archive):
    with pytest.raises(UsageError, match="locked"):
        query(archive, sql)


def test_no_extension_loads_by_itself(archive):
    assert query(archive, "SELECT current_setting('autoload_known_extensions') AS loads")["loads"][0].as_py() is False


def test_the_time_zone_can_be_chosen(archive):
    sql = "SET TimeZone = 'Europe/Madrid'; SELECT hour(TIMESTAMPTZ '2024-01-01 09:00:00+00') AS local"
    assert query(archive, sql).to_pylist() == [{"local": 10}]


def test_the_files_that_macos_leaves_are_passed_over(archive):
    (archive.root / "turns/._part-00000.parquet").write(b"\x00\x05\x16\x07")
    assert query(archive, "SELECT count(*) AS turns FROM turns").to_pylist() == [{"turns": 0}]


def test_attaching_a_database_looks_for_no_installed_extension(archive, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    [build] = query(archive, "SELECT version() AS version, platform FROM pragma_platform()").to_pylist()
    installed = tmp_path / ".duckdb/extensions" / build["version"] / build["platform"]
    attach = f"ATTACH '{tmp_path}/members.db' (TYPE sqlite)"
    with pytest.raises(UsageError) as without_it:
        query(archive, attach)
    installed.mkdir(parents=True)
    (installed / "sqlite_scanner.duckdb_extension").write_bytes(bytes(2000))
    with pytest.raises(UsageError) as with_it:
        query(archive, attach)
    assert str(with_it.value) == str(without_it.value)
