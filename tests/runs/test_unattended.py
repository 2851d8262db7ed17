"""What scripts and schedulers rely on."""

import json
import re
import shutil

import pytest

from hemicycle import open_archive
from tests.made_up import command
from tests.media.serving import serving

MFCC = ("--voice-model", "mfcc", "--workers", 1)


@pytest.mark.slow
def test_json_tells_new_failures_from_known_ones(excerpt, tmp_path):
    excerpt(tmp_path / "in/sitting.wav", 0, 4), excerpt(tmp_path / "in/hall 25.05.2024.wav", 9, 4)
    (tmp_path / "in/old.mp4").touch()
    job = ["run", tmp_path / "in", "--out", tmp_path / "archive", *MFCC, "--ignore-known-failures"]

    planned = json.loads(command(*job, "--json", "--dry-run", status=1).stdout)
    assert (planned["sessions"], planned["core_hours"]) == (2, planned["core_seconds"] / 3600)
    first = command(*job, "--json", status=1)
    assert all(re.match(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ \w", line) for line in first.stderr.splitlines())
    summary = json.loads(first.stdout)
    [failure] = summary["failures"]
    assert (len(summary["done"]), summary["undated"], failure["new"]) == (2, ["sitting"], True)

    text = command(*job).stdout
    assert "1 input failed as before" in text
    assert "No date: 1 session (sitting)" in text
    (tmp_path / "in/recent.mp4").touch()
    recent, old = json.loads(command(*job, "--json", status=1).stdout)["failures"]
    assert (recent["new"], old) == (True, failure | {"new": False})
    status = json.loads(command("status", tmp_path / "archive", "--json").stdout)
    assert (status["finished"], status["undated"], status["failures"][0]["since"]) == (2, 1, failure["since"])


def test_a_deleted_file_leaves_the_failures_and_one_on_a_missing_volume_stays(run, excerpt, tmp_path):
    excerpt(tmp_path / "in/good.wav", seconds=3)
    for name in ("in/a.mp4", "in/june/b.mp4", "volume/c.mp4", "other/d.mp4"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert len(run(tmp_path / "in", tmp_path / "volume", tmp_path / "other").failures) == 4
    (tmp_path / "in/a.mp4").unlink(), shutil.rmtree(tmp_path / "in/june"), shutil.rmtree(tmp_path / "volume")
    assert run(tmp_path / "in").failures == []
    listed = open_archive(tmp_path / "archive").failures["source"].to_pylist()
    assert listed == [f"{tmp_path}/other/d.mp4", f"{tmp_path}/volume/c.mp4"]


def test_a_row_that_is_mended_or_removed_leaves_the_failures(run, excerpt, tmp_path):
    excerpt(tmp_path / "may/good.wav", seconds=3)
    (tmp_path / "bad.mp4").touch()
    (tmp_path / "list.csv").write_text("source\nmya/good.wav\nbad.mp4\n")
    (tmp_path / "other.csv").write_text("source\njune/late.wav\n")
    assert len(run(tmp_path / "list.csv", tmp_path / "other.csv").failures) == 3
    assert len(run(retry_failed=True).failures) == 3
    (tmp_path / "list.csv").write_text("source\nmay/good.wav\n")
    assert run(tmp_path / "list.csv").done == ["good"]
    assert open_archive(tmp_path / "archive").failures["source"].to_pylist() == [f"{tmp_path}/june/late.wav"]


def test_the_error_that_ends_a_command_has_its_time(tmp_path):
    line = command("run", tmp_path / "nothing", "--out", tmp_path / "archive", status=2).stderr
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ Error: .*nothing does not exist\n", line)


def test_a_mistyped_address_can_be_dropped_from_the_failures(run_here, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (bad := tmp_path / "bad.mp4").touch()
    with serving(tmp_path) as server:
        assert len(run_here(f"{server.url}/mistyped.mp4", bad).failures) == 2
    archive = open_archive(tmp_path / "archive")
    assert [failure.new for failure in run_here(bad, drop_failures=True).failures] == [False]
    assert archive.failures["source"].to_pylist() == [str(bad)]
    command("run", "--out", tmp_path / "archive", "--drop-failures", "--workers", 1)
    assert not len(archive.failures)
