import subprocess
import sys

import pytest

import hemicycle
from hemicycle.archive.schemas import PUBLIC_TABLES
from hemicycle.archive.views import VIEWS
from hemicycle.cli import export
from hemicycle.core.wording import some
from hemicycle.errors import BadInput, UsageError
from hemicycle.exports.formats import FORMATS
from hemicycle.exports.manifests import CORPORA
from tests.made_up import build, command

MFCC = ("--voice-model", "mfcc", "--workers", 1)


def test_run_then_status(excerpt, tmp_path):
    excerpt(tmp_path / "in/sitting.wav")
    (tmp_path / "in/notes.mp4").write_text("These are notes, not a film.\n" * 50)
    result = command("run", tmp_path / "in", "--out", tmp_path / "archive", *MFCC, status=1)
    for expected in ("sitting  0:00:12", "speaker 1", "1 input failed", "notes.mp4", str(tmp_path / "archive")):
        assert expected in result.stdout
    assert "Extracting 0:00:12" in result.stderr
    assert "\x1b" not in result.output

    status = command("status", tmp_path / "archive").stdout
    for expected in ("Finished: 1 session, 0:00:12", "voice model mfcc", "notes.mp4"):
        assert expected in status


def test_a_dry_run_writes_nothing(sample, tmp_path):
    result = command("run", sample, "--out", tmp_path / "archive", "--dry-run")
    assert "1 session, 0.02 hours" in result.stdout
    assert not (tmp_path / "archive").exists()


def test_failures_are_left_unsaid_only_if_a_table_holds_them(tmp_path):
    for number in range(21):
        (tmp_path / f"{number}.mp4").touch()
    archive = tmp_path / "archive"
    job = ["run", *tmp_path.iterdir(), "--out", archive, *MFCC]
    for arguments, status, listed in ([*job, "--dry-run"], 1, 21), (job, 1, 20), (["status", archive], 0, 20):
        output = command(*arguments, status=status).stdout
        assert sum(".mp4" in line for line in output.splitlines()) == listed
        assert ("`failures` table" in output) == (listed < 21)


def test_a_long_list_of_names_is_cut_short():
    assert some("abcde") == "a; b; c; d; e"
    assert some("abcdefg") == "a; b; c; d; e; and 2 more"


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({}, ["nowhere.mp4"], "nowhere.mp4 does not exist"),
        ({"in/notes.txt": ""}, ["in"], "in holds no audio or video files"),
        ({}, [], "Name the recordings"),
        ({"out/thesis.txt": "mine"}, ["a.wav"], "holds other files"),
        ({"out": "mine"}, ["a.wav"], "holds other files"),
        ({"out/hemicycle.json": '{"format": 99, "recipe": 7}'}, ["a.wav"], "has format 99"),
        (
            {"s.toml": "speekers = 3"},
            ["a.wav", "--config", "s.toml"],
            "s.toml: there is no setting 'speekers'; did you mean 'speakers'?",
        ),
        ({"s.toml": "speakers = = 3"}, ["a.wav", "--config", "s.toml"], "line 1"),
        ({}, ["a.wav", "--speakers", "301"], "300"),
        ({}, ["a.wav", "--voice-model", "absent.onnx"], "absent.onnx cannot be read"),
        ({}, ["a.wav", "--address", "127.0.0.1:1"], "--address needs"),
        ({}, ["a.wav", "--session", "a"], "--relabel"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(excerpt, tmp_path, monkeypatch, files, arguments, message):
    monkeypatch.chdir(tmp_path)
    excerpt(tmp_path / "a.wav", seconds=1)
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    result = command("run", *arguments, "--out", "out", status=2)
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_help_loads_no_heavy_library():
    program = (
        "import sys; from hemicycle.cli import main; main(['--help'], standalone_mode=False);"
        "print({'numpy', 'pyarrow', 'av', 'duckdb', 'rich'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).endswith("set()\n")


def test_the_three_python_entry_points_agree(excerpt, tmp_path):
    path = excerpt(tmp_path / "sitting.wav", 0, 30)
    alone = hemicycle.diarize(path, voice_model="mfcc", workers=1)
    hemicycle.run(path, out=tmp_path / "archive", voice_model="mfcc", workers=2, chunk_seconds=10)
    stored = hemicycle.open_archive(tmp_path / "archive").turns.to_pylist()
    assert len(alone.speakers) > 1
    assert [turn[:3] for turn in alone.turns] == [(row["start"], row["end"], row["speaker"]) for row in stored]


def test_diarize_raises_what_a_run_would_list(tmp_path):
    (tmp_path / "empty.mp4").touch()
    with pytest.raises(BadInput, match=r"empty\.mp4"):
        hemicycle.diarize(tmp_path / "empty.mp4", voice_model="mfcc", workers=1)
    with pytest.raises(UsageError, match="speekers"):
        hemicycle.diarize(tmp_path / "empty.mp4", speekers=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--clear", "--clear needs --person"),
        ("--detach", "--detach needs --session"),
        ("--speaker 0 --csv names.csv", "--speaker does not go with --csv"),
        ("A --models here", "--models does not go with an assignment"),
        ("A --session monday --from 3", "--from and --to go together"),
        ("A --session monday --at soon", "--at is 'soon'"),
        ("A --session monday --at 0 --person 1", "not both"),
        ("--person 1 --party Red --official-id 7", "needs the NAME too"),
    ],
)
def test_naming_checks_its_options_before_it_opens_the_archive(tmp_path, arguments, message):
    assert message in command("name", tmp_path / "no archive", *arguments.split(), status=2).stderr


def test_a_command_does_not_import_pandas_which_can_still_be_used_after_it(sample, tmp_path):
    program = (
        "import sys, pyarrow; from hemicycle.cli import main; main(standalone_mode=False);"
        "print('pandas' in sys.modules, len(pyarrow.table({'a': [1]}).to_pandas()))"
    )
    arguments = ["export", build(tmp_path / "archive", sample), "--format", "rttm", "--to", tmp_path / "rttm"]
    assert subprocess.check_output([sys.executable, "-c", program, *arguments], text=True).endswith("False 1\n")


def test_the_help_lists_every_table_view_and_format():
    words = command("query", "--help").output.replace(",", " ").split()
    assert {*PUBLIC_TABLES, *VIEWS} <= set(words)
    assert sorted(export.FORMATS) == sorted([*FORMATS, "clips", *CORPORA])
