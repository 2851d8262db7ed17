"""Whatever is killed or runs out, the run finishes or resumes with the same tables, and extracts nothing twice."""

import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from hemicycle.archive.reader import Archive
from hemicycle.engines.base import ATTEMPTS
from tests.cluster.archives import CHUNKS, results, stored_chunks, upload
from tests.cluster.processes import only_error, over_small_disk, wait_until

pytestmark = pytest.mark.cluster
HELD = "second@10"  # with one worker, four chunks are stored by then


def test_a_killed_worker_process_costs_only_its_chunk(recordings, expected, sabotaged, journal, tmp_path):
    run = sabotaged(recordings, "--out", tmp_path / "archive", "--workers", 2, hold=[HELD])
    [worker] = run.wait_until(lambda: journal.attempts(HELD))
    os.kill(worker, signal.SIGKILL)
    journal.release()
    run.finish()
    assert results(tmp_path / "archive") == expected
    assert len(journal.attempts("*@*")) == CHUNKS + 1


@pytest.mark.parametrize("step", ["identify", "extract", "thread", "_solve", "label", "turns", "sessions"])
def test_a_killed_driver_resumes(step, recordings, expected, sabotaged, tmp_path):
    arguments = [recordings, "--out", archive := tmp_path / "archive", "--workers", 1]
    sabotaged(*arguments, kill_after=step).finish(-signal.SIGKILL)
    kept = stored_chunks(archive)
    assert Archive(archive).turns.to_pylist() == (expected["turns"] if step == "sessions" else [])
    sabotaged(*arguments).finish()
    assert results(archive) == expected
    assert kept.items() <= stored_chunks(archive).items()


def test_a_file_that_crashes_the_decoder_fails_alone_and_is_left_alone(recordings, sabotaged, journal, tmp_path):
    arguments = [recordings, "--out", tmp_path / "archive", "--workers", 1]
    assert "second.flac: its worker crashed" in only_error(sabotaged(*arguments, crash="second").finish(1))
    archive = Archive(tmp_path / "archive")
    assert archive.select() == ["first", "third"]
    assert archive.failures.select(["stage", "passing"]).to_pylist() == [{"stage": "extract", "passing": False}]
    sabotaged(*arguments, crash="second").finish(1)
    assert len(journal.attempts("second@*")) == ATTEMPTS


def test_a_second_run_is_refused_and_harms_nothing(recordings, expected, sabotaged, journal, tmp_path):
    arguments = [recordings, "--out", tmp_path / "archive", "--workers", 1]
    runs = [sabotaged(*arguments, hold=[HELD]) for _ in range(2)]
    [refused] = wait_until(lambda: [run for run in runs if run.popen.poll() is not None])
    assert "is being written by process" in only_error(refused.finish(2))
    journal.release()
    next(run for run in runs if run is not refused).finish()
    assert results(tmp_path / "archive") == expected
    assert len(journal.attempts("*@*")) == CHUNKS


def test_a_full_disk_ends_with_one_message_and_resumes(recordings, expected, sabotaged, journal, start, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    keeper = start(*over_small_disk(disk), "sh", "-c", "echo mounted; exec sleep infinity")
    keeper.wait_until(lambda: "mounted" in keeper.output)
    inside = ["nsenter", "--target", keeper.popen.pid, "--user", "--mount", "--preserve-credentials"]
    from_outside = Path(f"/proc/{keeper.popen.pid}/root{disk}")
    arguments = [recordings, "--out", disk / "archive", "--workers", 1]

    run = sabotaged(*arguments, prefix=inside, hold=[HELD])
    run.wait_until(lambda: journal.attempts(HELD))
    with suppress(OSError):
        (from_outside / "filler").write_bytes(bytes(9 << 20))
    journal.release()
    assert "cannot be written: No space left on device" in only_error(run.finish(1))
    (from_outside / "filler").unlink()
    sabotaged(*arguments, prefix=inside).finish()

    copy = shutil.copytree(from_outside / "archive", tmp_path / "copy")
    assert results(copy) == expected
    assert len(journal.attempts("first@*")) == 3
    assert list(copy.rglob(".*")) == []


@pytest.mark.parametrize("comes_back", ["in time", "too late"])
def test_a_store_that_stops_and_starts(comes_back, recordings, expected, sabotaged, journal, minio, bucket):
    arguments = [upload(recordings, f"{bucket}/in"), "--out", archive := f"{bucket}/archive", "--workers", 1]
    run = sabotaged(*arguments, hold=[HELD])
    run.wait_until(lambda: journal.attempts(HELD))
    kept = stored_chunks(archive)
    minio.stop()
    try:
        journal.release()
        if comes_back == "too late":
            assert "Could not connect to server" in only_error(run.finish(1))
        else:
            run.wait_until(lambda: len(journal.attempts(HELD)) > 1)
    finally:
        minio.start()
    (sabotaged(*arguments) if comes_back == "too late" else run).finish()
    assert results(archive) == expected
    assert len(kept) == 4
    assert kept.items() <= stored_chunks(archive).items()
    assert len(Archive(archive).failures) == 0
