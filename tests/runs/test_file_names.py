"""Files and folders as users name and link them, on any system."""

import ntpath
import os
import sys
from datetime import date
from pathlib import PureWindowsPath
from types import SimpleNamespace

import openpyxl
import pytest

from hemicycle.core import storage
from hemicycle.core.dated_names import date_in
from hemicycle.core.folders import files_at
from hemicycle.core.storage import Location
from hemicycle.errors import UsageError
from hemicycle.runs.inputs import discover as discovery
from hemicycle.runs.inputs import manifest
from hemicycle.runs.inputs.discover import discover
from hemicycle.runs.inputs.session_ids import new_session_ids
from tests.made_up import command


@pytest.mark.parametrize(
    "name",
    [
        "2024-05-25T0900",
        "meeting_20240525",
        "cam2_20240525143000",
        "GMT20240525-140501_Recording_1920x1080",
        "2024_5_25 part 2",
        "Town hall 25.05.2024",
        "Council 05-25-2024",
        "Item 3 25th May 2024",
        "Part 2 May 25, 2024",
        "2024-MAY-25",
        "25 May 2024 10 12",
        "2024 May 25 1930",
        "2024_05_25_1930",
        "25-05-2024-14-30",
    ],
)
def test_dates_in_names(name):
    assert date_in(name) == date(2024, 5, 25)


@pytest.mark.parametrize(
    "name", ["05-06-2024", "25-05-2024-10-12", "tape 20241399", "id 1202405251", "budget 2024-25", "dismay 2, 2024"]
)
def test_names_without_one_clear_date(name):
    assert date_in(name) is None


def test_dots_are_day_first():
    assert date_in("05.06.2024") == date(2024, 6, 5)


def touched(*paths):
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def test_a_tilde_may_begin_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    touched(tmp_path / "~take 1.wav", tmp_path / "~$list.xlsx")
    (tmp_path / "list.csv").write_text("source\n~take 1.wav\n")
    assert [item.source for item in discover(["~take 1.wav", "list.csv"])] == [f"{tmp_path}/~take 1.wav"]
    assert [file.name for file in files_at(Location.of(tmp_path))] == ["list.csv", "~take 1.wav"]


def test_links_are_followed_once_and_never_upwards(tmp_path):
    folder = tmp_path / "top/in"
    touched(folder / "z/a.wav", tmp_path / "top/beside.wav", tmp_path / "disk/b.wav")
    for link, target in {"z/up": folder, "z/again": folder, "out": folder.parent, "a": folder / "z"}.items():
        (folder / link).symlink_to(target)
    (folder / "more").symlink_to(tmp_path / "disk")
    (tmp_path / "disk/back").symlink_to(folder)
    assert [item.source for item in discover([folder])] == [f"{folder}/more/b.wav", f"{folder}/z/a.wav"]


def test_names_that_are_not_utf_8_get_a_message(tmp_path):
    touched(odd := tmp_path / os.fsdecode(b"sesi\xf3n") / "a.wav")
    options = ["--voice-model", "mfcc", "--workers", 1, "--dry-run"]
    for arguments, status in (
        (["run", odd, "--out", tmp_path / "archive", *options], 1),
        (["run", odd.parent, "--out", tmp_path / "archive", *options], 2),
        (["run", tmp_path, "--out", odd.parent / "archive", *options], 2),
        (["name", tmp_path, odd.parent.name, "--person", 1], 2),
    ):
        assert "not UTF-8" in command(*arguments, status=status).output


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, file names do not follow the locale")
@pytest.mark.parametrize(("given", "status"), [("list.csv", 2), (".", 1)])
def test_accents_under_an_ascii_locale_get_a_message(given, status, fresh_cli, tmp_path):
    touched(tmp_path / "sessió.wav")
    (tmp_path / "list.csv").write_text("source\nsessió.wav\n", encoding="utf-8")
    options = ["--out", tmp_path / "archive", "--voice-model", "mfcc", "--workers", 1, "--dry-run"]
    done = fresh_cli("run", tmp_path / given, *options, LC_ALL="C", PYTHONUTF8="0")
    assert done.returncode == status
    assert "ascii; set PYTHONUTF8=1" in done.stderr


def test_a_workbook_is_a_manifest(tmp_path):
    book = openpyxl.Workbook()
    for cells in (["File", "Session", "Date"], ["may\\a.wav", 41, date(2024, 2, 1)], ['"C:\\rec\\b.wav"']):
        book.active.append(cells)
    book.save(tmp_path / "manifest.xlsx")
    first, second = discover([tmp_path / "manifest.xlsx"])
    assert (first.source, first.session, first.started_at.date()) == (f"{tmp_path}/may/a.wav", "41", date(2024, 2, 1))
    assert second.source == "C:/rec/b.wav"


def test_an_id_too_long_for_a_file_name_is_refused(tmp_path):
    (tmp_path / "list.csv").write_text(f"source,session\na.wav,{'x' * 300}\n")
    with pytest.raises(UsageError, match=r"line 2.*200 bytes"):
        discover([tmp_path / "list.csv"])


class WindowsPath(PureWindowsPath):
    def resolve(self):
        return WindowsPath(ntpath.normpath(ntpath.join("C:\\work", self)))

    def expanduser(self):
        return self

    def exists(self):
        return True

    def is_symlink(self):
        return False


@pytest.fixture
def windows(monkeypatch):
    for module in (storage, discovery, manifest):
        monkeypatch.setattr(module, "Path", WindowsPath)


@pytest.mark.parametrize("top", ["C:\\rec", "D:\\", "\\\\server\\share\\rec"])
def test_a_windows_folder_is_searched(top, windows, monkeypatch):
    def walk(folder, onerror):
        return [(str(folder), ["may"], ["a.mp4"]), (ntpath.join(folder, "may"), [], ["a.mp4"])]

    monkeypatch.setattr(discovery, "os", SimpleNamespace(walk=walk))
    sources = discovery._recordings_in(Location.of(top))
    assert list(map(WindowsPath, sources)) == [WindowsPath(top, "a.mp4"), WindowsPath(top, "may", "a.mp4")]
    assert new_session_ids(dict(zip("12", sources, strict=True)), [])["2"] == "may-a"


@pytest.mark.parametrize("written", ["C:\\rec\\a.mp4", "..\\rec\\a.mp4", "../rec/a.mp4"])
def test_a_windows_path_in_a_manifest_gives_the_files_name_as_id(written, windows):
    source = manifest._resolved(written, Location.of("list.csv"))
    assert (source, new_session_ids({"1": source}, [])) == ("C:/rec/a.mp4", {"1": "a"})


def test_recycle_bins_and_thumbnails_hold_no_recordings(tmp_path):
    touched(*(tmp_path / folder / "a.mp4" for folder in ("$RECYCLE.BIN/S-1", "#recycle", "may/@eaDir/a.mp4", "may")))
    assert [item.source for item in discover([tmp_path])] == [f"{tmp_path}/may/a.mp4"]


def test_a_path_that_no_file_can_have_gets_a_message(tmp_path):
    (tmp_path / "list.csv").write_text("source\na\0.wav\n")
    (tmp_path / "loop").symlink_to("loop")
    for name in ("list.csv", "loop"):
        with pytest.raises((UsageError, OSError), match=r"null|loop"):
            discover([tmp_path / name])
