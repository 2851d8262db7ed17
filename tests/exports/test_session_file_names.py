"""Session ids that one system takes for a file's name and another does not."""

import re
from types import SimpleNamespace

import pytest

from hemicycle.core import file_names
from hemicycle.core.file_names import file_name
from hemicycle.core.storage import Location
from hemicycle.report.review.app import review_app
from tests.made_up import command, turns_of
from tests.simulated import Sitting, write_archive

UNFIT = ["10:30", "10?30", "10*30", 'a "b" <c>|', "item 4.", "AUX", "com1.may"]


@pytest.fixture
def system(monkeypatch):
    return lambda platform: monkeypatch.setattr(file_names, "sys", SimpleNamespace(platform=platform))


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_other_systems_keep_the_id(platform, system):
    system(platform)
    assert list(map(file_name, UNFIT)) == UNFIT


def test_windows_gets_distinct_names_that_it_allows(system):
    system("win32")
    names = [file_name(session) for session in UNFIT]
    assert len(set(names)) == len(UNFIT)
    assert [name[:-13] for name in names] == [*["10_30"] * 3, "a _b_ _c__", "item 4_", "_AUX", "_com1.may"]
    assert [file_name("10_30"), file_name("auxiliary")] == ["10_30", "auxiliary"]


def test_exports_reports_and_the_review_use_those_names(system, tmp_path):
    system("win32")
    write_archive(archive := tmp_path / "archive", [Sitting("10:30", turns_of((1, 2, 1, 1)), 3)], {}, {})
    command("export", archive, "--format", "rttm", "--to", tmp_path / "out/rttm")
    command("report", archive, "--to", tmp_path / "out/report")
    assert [file.suffix for file in sorted((tmp_path / "out").rglob("10_30-*"))] == [".html", ".rttm"]
    link = re.search(r"sessions/[^\"]+\.html", (tmp_path / "out/report/index.html").read_text(encoding="utf-8"))[0]
    assert (tmp_path / "out/report" / link).is_file()
    assert review_app(Location.of(archive), "token").test_client().get(f"/token/{link}").status_code == 200
