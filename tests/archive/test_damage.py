"""Lost and damaged files: what can be derived is rebuilt, and for the rest nothing is overwritten."""

import shutil

import pytest

from hemicycle import open_archive
from tests.made_up import command
from tests.running import InProcessEngine, runner

pytestmark = pytest.mark.slow
TABLES = ("turns", "speakers", "people", "private/prints")


@pytest.fixture(scope="module")
def original(excerpt, tmp_path_factory):
    folder = tmp_path_factory.mktemp("damage")
    runner(InProcessEngine(None, 1), folder / "archive")(excerpt(folder / "sitting.wav", 0, 20))
    command("name", folder / "archive", "Member 1", "--session", "sitting", "--at", 5)
    command("name", folder / "archive", "Guest", "--session", "sitting", "--from", 12, "--to", 14)
    return folder / "archive"


@pytest.fixture
def archive(original, tmp_path):
    return shutil.copytree(original, tmp_path / "archive")


def spoil(file, how):
    if how == "lost":
        file.unlink()
    else:
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def assert_as_before(archive, original):
    assert [open_archive(archive).table(name) for name in TABLES] == [
        open_archive(original).table(name) for name in TABLES
    ]


@pytest.mark.parametrize("table", ["turns", "speakers", "people", "sessions"])
@pytest.mark.parametrize("how", ["lost", "cut"])
def test_a_table_is_never_read_in_part_and_a_run_rebuilds_it(archive, original, run_here, tmp_path, table, how):
    spoil(file := archive / table / "part-00000.parquet", how)
    for arguments in (
        ("query", archive, "FROM named_turns"),
        ("export", archive, "--format", "rttm", "--to", tmp_path),
    ):
        assert str(file) in command(*arguments, status=2).output
    file.unlink(missing_ok=True)
    run_here()
    assert_as_before(archive, original)


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("private/projections/latest.npz", "cut"),
        ("private/projections/00001.npz", "cut"),
        ("private/projections/00001.npz", "lost"),
        ("private/prints/part-00000.parquet", "lost"),
        ("state/people/ledger.json", "cut"),
        ("state/people/speakers/part-00000.json", "lost"),
    ],
)
def test_derived_files_are_rebuilt(archive, original, run_here, name, how):
    spoil(archive / name, how)
    summary = run_here(relabel="prints" not in name)
    assert (summary.done, summary.failures) == (["sitting"], [])
    assert_as_before(archive, original)


@pytest.mark.parametrize("name", ["state/decisions/log.json", "state/catalog/part-00000.json"])
@pytest.mark.parametrize("how", ["lost", "cut"])
def test_what_cannot_be_derived_stops_every_writer(archive, name, how):
    spoil(archive / name, how)
    before = {path: path.read_bytes() for path in archive.rglob("*") if path.is_file()}
    for arguments in (
        ("run", "--out", archive),
        ("name", archive, "A", "--person", 1),
        ("forget", archive, "--person", 1),
    ):
        assert str(archive / name) in command(*arguments, status=2).output
    assert {path: path.read_bytes() for path in archive.rglob("*") if path.is_file()} == before
