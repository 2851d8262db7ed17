"""A Dask scheduler and workers in processes of their own."""

import psutil
import pytest

from hemicycle.archive.reader import Archive
from tests.cluster.archives import results, upload
from tests.cluster.processes import HEMICYCLE, QUICKLY, only_error, over_small_disk

pytestmark = pytest.mark.cluster


def on(cluster):
    return ["--engine", "dask", "--address", cluster.address]


def test_from_and_to_s3_on_workers_that_come_and_go(recordings, expected, dask_cluster, bucket, sabotaged, journal):
    run = sabotaged(upload(recordings, f"{bucket}/in"), "--out", f"{bucket}/out", *on(dask_cluster), hold=["second@10"])
    run.wait_until(lambda: "Waiting for the cluster to have a worker" in run.output)
    first = dask_cluster.add_worker("--nthreads", 1, "--no-nanny")
    [child] = run.wait_until(lambda: journal.attempts("second@10"))
    assert psutil.Process(child).ppid() == first.popen.pid
    first.__exit__()
    journal.release()
    dask_cluster.add_worker("--nthreads", 2, OMP_NUM_THREADS=None, OPENBLAS_NUM_THREADS=None, HF_HOME="/nowhere")
    run.finish()
    assert results(f"{bucket}/out") == expected


def test_a_crash_harms_neither_the_worker_nor_its_other_threads(signed, recordings, dask_cluster, sabotaged, tmp_path):
    worker = dask_cluster.add_worker("--nthreads", 2, "--no-nanny")
    inputs = [recordings / "first.flac", signed.url("second.flac")]
    output = sabotaged(*inputs, "--out", tmp_path / "archive", *on(dask_cluster), crash="second").finish(1)
    assert "second.flac: its worker crashed" in only_error(output)
    assert Archive(tmp_path / "archive").select() == ["first"]
    assert worker.popen.poll() is None
    assert all(signed.secret not in text for text in [output, *(node.output for node in dask_cluster.processes)])


@pytest.mark.parametrize("hidden", ["input", "archive"])
def test_a_path_that_workers_cannot_see_fails_at_once(hidden, recordings, dask_cluster, start, tmp_path):
    (archive := tmp_path / "archive").mkdir()
    folder = recordings if hidden == "input" else archive
    dask_cluster.add_worker("--nthreads", 1, "--no-nanny", prefix=over_small_disk(folder))
    output = start(*HEMICYCLE, "run", recordings, "--out", archive, *on(dask_cluster), *QUICKLY).finish(2)
    assert f"cannot see the {hidden} {folder}" in only_error(output)
    assert "shared volume" in output
    assert len(Archive(archive).failures) == 0


def test_workers_without_the_credentials_fail_at_once(recordings, dask_cluster, bucket, start):
    dask_cluster.add_worker("--nthreads", 1, "--no-nanny", AWS_SECRET_ACCESS_KEY="out-of-date")
    output = start(*HEMICYCLE, "run", recordings, "--out", f"{bucket}/out", *on(dask_cluster), *QUICKLY).finish(2)
    assert f"cannot see the archive {bucket}/out" in only_error(output)
    assert "ACCESS_DENIED" in output


def test_a_lost_scheduler_ends_the_run_and_blames_no_input(recordings, dask_cluster, sabotaged, journal, tmp_path):
    dask_cluster.add_worker("--nthreads", 1, "--no-nanny")
    run = sabotaged(recordings / "first.flac", "--out", tmp_path / "archive", *on(dask_cluster), hold=["first@0"])
    run.wait_until(lambda: journal.attempts("first@0"))
    dask_cluster.processes[0].__exit__()
    assert "was lost; run again to resume" in only_error(run.finish(1))
    assert len(Archive(tmp_path / "archive").failures) == 0
