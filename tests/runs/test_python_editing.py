"""An open archive's methods do what the commands do."""

import shlex
import shutil

import numpy as np
import pyarrow as pa
import pytest

from hemicycle import open_archive
from hemicycle.errors import UsageError
from tests.made_up import build, command

EDITS = {
    "name 'Member 3' --session first --speaker 3 --party Green --official-id 77": lambda archive: archive.name(
        "Member 3", session="first", speaker=np.int32(3), party="Green", official_id=77
    ),
    "name 'Member 4' --session first --from 0:11 --to 12.5": lambda archive: archive.name(
        "Member 4", session="first", start="0:11", end=np.float32(12.5)
    ),
    "name --person 1 --no-party": lambda archive: archive.name(person=np.int64(1), party=""),
    "name --session first --at 36 --split": lambda archive: archive.split_turn("first", 36),
    "name --session first --at 35 --confirm": lambda archive: archive.confirm_turn("first", 35),
    "name --session first --at 38 --delete": lambda archive: archive.delete_turn("first", 38),
    "name --session first --speaker 2 --chair": lambda archive: archive.mark_chair("first", 2),
    "name --merge 'Member 1' 'Member 4'": lambda archive: archive.merge("Member 1", "Member 4"),
    "name --merge 2 4": lambda archive: archive.merge(2, 4),
    "name --session first --speaker 2 --detach": lambda archive: archive.detach("first", 2),
    "name --person 77 --clear": lambda archive: archive.clear_name(77),
    "name --csv names.csv": lambda archive: archive.name_from_csv("names.csv"),
    "name --register members.csv": lambda archive: archive.name_from_register("members.csv").change,
    "undo": lambda archive: archive.undo(),
}


@pytest.fixture
def archive(sample, tmp_path):
    archive = open_archive(build(tmp_path / "archive", sample))
    archive.name("Member 1", session="first", speaker=1, party="Red")
    return archive


def test_each_method_gives_its_commands_result(archive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "names.csv").write_text("session,speaker,name\nfirst,2,Member 5\n")
    (tmp_path / "members.csv").write_text("id,name,party\n5,Member 5,Blue\n")
    twin = open_archive(shutil.copytree(tmp_path / "archive", tmp_path / "twin"))
    for line, method in EDITS.items():
        word, *rest = shlex.split(line)
        change = method(archive)
        assert change.number == archive.history()[-1].number, line
        assert command(word, "twin", *rest).stdout.startswith(str(change))
        assert all(archive.table(name) == twin.table(name) for name in ("turns", "speakers", "people")), line


def test_forgetting_says_whom_and_refuses_a_number_that_fits_two(archive):
    archive.name("Member 3", person=3, official_id=1)
    with pytest.raises(UsageError, match="fits two people"):
        archive.forget(person=1)
    assert "Member 1" in archive.forget(person="Member 1", dry_run=True)
    assert "Member 1" in archive.people["name"].to_pylist()
    archive.forget(person="Member 1"), archive.forget(sessions="silent")
    assert "Member 1" not in archive.people["name"].to_pylist()
    assert "silent" not in archive.sessions["session"].to_pylist()


@pytest.mark.parametrize("scalar", [np.str_, pa.scalar])
def test_text_may_come_straight_from_an_array_or_a_table(scalar, archive):
    archive.name(scalar("Member 3"), session=scalar("first"), speaker=3, party=scalar("Green"))
    archive.confirm_turn(scalar("first"), 35)
    named = archive.query("SELECT party, confidence FROM named_turns WHERE session = 'first' AND name = 'Member 3'")
    assert named.to_pylist() == [{"party": "Green", "confidence": 1}]
    assert archive.table("sessions", scalar("first"))["session"].to_pylist() == ["first"]


def test_an_empty_list_of_sessions_is_not_all_of_them(archive, tmp_path):
    archive.export("rttm", tmp_path / "none", sessions=[])
    archive.export("rttm", tmp_path / "all")
    assert [len(list(tmp_path.glob(f"{name}/*.rttm"))) for name in ("none", "all")] == [0, 3]
    assert archive.search("budget", sessions=[]) == []
