"""What systems and sync services put into an archive's folders."""

import shutil

import pytest

from hemicycle import open_archive
from hemicycle.archive.writer import writing
from hemicycle.errors import UsageError
from tests.made_up import SECONDS, build

TOTAL = "SELECT sum(seconds) AS seconds FROM time_by_person"


@pytest.fixture
def place(sample, tmp_path):
    return build(tmp_path / "archive", sample)


def test_a_systems_own_files_change_nothing(place):
    for folder in [path for path in place.rglob("*") if path.is_dir()]:
        (folder / "Thumbs.db").write_text("thumbnails")
        (folder / "@eaDir").mkdir()
    archive = open_archive(place)
    archive.name("Member 3", person=3)
    assert archive.status().finished == 3
    assert archive.query(TOTAL).to_pylist() == [{"seconds": sum(SECONDS.values())}]


@pytest.mark.parametrize("table", ["speakers", "people", "metrics"])
def test_a_conflicted_copy_is_named_and_not_counted_twice(table, place):
    shutil.copy(place / table / "part-00000.parquet", place / table / "part-00000 (conflicted copy).parquet")
    for read in (lambda archive: archive.table(table), lambda archive: archive.query(TOTAL)):
        with pytest.raises(UsageError, match=r"conflicted copy.*Move it out"):
            read(open_archive(place))


def test_the_top_of_a_new_volume_counts_as_empty(tmp_path):
    (tmp_path / "lost+found").mkdir()
    with writing(tmp_path, create=True):
        pass
    assert open_archive(tmp_path).status().finished == 0
