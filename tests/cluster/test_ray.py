"""A Ray head and two worker nodes."""

import json
import os
import signal
from urllib.request import Request, urlopen

import psutil
import pytest
import yaml

from hemicycle.archive.reader import Archive
from hemicycle.archive.writer import writing
from hemicycle.cli.submit import _command
from hemicycle.core.storage import Location
from tests.cluster.archives import results, stored_chunks, upload
from tests.cluster.processes import HEMICYCLE, QUICKLY, ROOT, free_port, only_error
from tests.cluster.servers import ray_nodes
from tests.made_up import command
from tests.media.serving import serving

pytestmark = pytest.mark.cluster


@pytest.fixture
def submit(ray_cluster, start):
    def call(*arguments, **environment):
        access = ray_cluster.access | environment
        return start(*HEMICYCLE, "submit", "--address", ray_cluster.dashboard, *arguments, **access)

    return call


def test_a_job_from_and_to_s3_gives_the_local_runs_tables(recordings, expected, bucket, submit, tmp_path):
    (config := tmp_path / "it's $(mine).toml").write_text(
        'voice_model = "mfcc"\nface_model = "builtin"\nchunk_seconds = 10'
    )
    archive = f"{bucket}/it's $(ours); too"
    output = submit(upload(recordings, f"{bucket}/in"), "--out", archive, "--config", config).finish()
    assert "Extracting 0:01:27 in 9 chunks" in output
    assert "Finished 3 sessions" in output
    assert results(archive) == expected


def test_no_secret_reaches_a_table_a_log_or_a_jobs_record(signed, ray_cluster, minio, bucket, submit):
    inputs = [signed.url("first.flac"), signed.url("missing.flac")]
    output = submit(*inputs, "--out", f"{bucket}/out", *QUICKLY).finish(1)
    archive = Archive(f"{bucket}/out")
    assert archive.select() == ["first"]
    assert archive.failures["source"].to_pylist() == [inputs[1].partition("?")[0]]

    token = (ray_cluster.folder / "token").read_text()
    texts = {"output": output.encode(), "tables": str([archive.sessions, archive.failures.to_pylist()]).encode()}
    with urlopen(Request(f"{ray_cluster.dashboard}/api/jobs/", headers={"Authorization": f"Bearer {token}"})) as jobs:
        texts["jobs"] = jobs.read()
    files = [file.path for file in archive.root.entries(recursive=True) if file.is_file]
    texts |= {path: Location(f"s3://{path}").read() for path in files}
    logs = [path for path in (ray_cluster.folder / "ray/session_latest/logs").rglob("*") if path.is_file()]
    texts |= {path: path.read_bytes() for path in logs}
    assert logs
    assert b"hemicycle run" in texts["jobs"]
    secrets = [signed.secret, minio.environment["AWS_SECRET_ACCESS_KEY"], token]
    assert [name for name, text in texts.items() if any(secret.encode() in text for secret in secrets)] == []


def test_a_user_can_leave_come_back_and_stop_a_job(recordings, submit, tmp_path):
    arguments = [recordings / "first.flac", "--out", tmp_path / "archive", *QUICKLY]
    with writing(tmp_path / "archive", create=True):
        pass
    # A lease that neither expires nor is renewed keeps the job waiting.
    (obstacle := tmp_path / "archive/state/leases/stuck").write_text('{"host": "elsewhere", "namespace": 1, "pid": 1}')
    os.utime(obstacle, (1 << 32, 1 << 32))
    job = submit(*arguments, "--detach").finish().split()[0]

    following = submit("--follow", job)
    following.wait_until(lambda: "is held by" in following.output)
    following.interrupt()
    assert f"--follow {job}" in following.finish(130)
    assert f"{job}  running" in submit("--list").finish()
    submit("--stop", job).finish()
    assert "was stopped" in only_error(submit("--follow", job).finish(1))

    obstacle.unlink()
    assert "Finished 1 session" in submit(*arguments).finish()
    listed = json.loads(submit("--list", "--json").finish())
    assert [(one["status"], one["exit_status"]) for one in listed[-1:]] == [("succeeded", 0)]
    assert {one["job"]: one["status"] for one in listed}[job] == "stopped"


def test_a_models_folder_is_a_path_whatever_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = list(_command(["in", "--out", "out", "--models", "auto", "--voice-model", "auto"]))
    assert [words[words.index(option) + 1] for option in ("--models", "--voice-model")] == [f"{tmp_path}/auto", "auto"]


def test_a_path_that_the_cluster_lacks_is_wrong_usage(submit, tmp_path):
    output = submit(tmp_path / "laptop", "--out", tmp_path / "archive", *QUICKLY).finish(2)
    assert "shared volume" in only_error(output)


@pytest.mark.parametrize(
    ("arguments", "environment", "cause"),
    [
        (["--list"], {"RAY_AUTH_TOKEN": "not-the-token"}, "wants its token"),
        (["--list"], {"RAY_AUTH_TOKEN_PATH": None, "HOME": "/nowhere"}, "wants its token"),
        (["--list", "--address", f"127.0.0.1:{free_port()}"], {"RAY_AUTH_TOKEN_PATH": None}, "nothing answers"),
        (["--follow", "nothing"], {}, "has no job nothing"),
        (["in", "--out", "out", "--speekers", 2], {}, "No such option"),
    ],
)
def test_mistakes_are_one_clear_error(arguments, environment, cause, submit):
    assert cause in only_error(submit(*arguments, **environment).finish(2))


def test_one_session_spreads_over_the_nodes_and_survives_losing_one(recordings, expected, sabotaged, journal, tmp_path):
    held = ["second@0", "second@10", "second@20"]
    with ray_nodes(tmp_path) as cluster:
        on_cluster = ["--engine", "ray", "--address", cluster.address]
        run = sabotaged(recordings, "--out", tmp_path / "archive", *on_cluster, hold=held, environment=cluster.access)
        run.wait_until(lambda: len(journal.attempts("second@*")) == 2)
        nodes = {psutil.Process(worker).ppid() for worker in journal.attempts("second@*")}
        assert nodes == set(cluster.raylets.values())

        kept, lost = stored_chunks(tmp_path / "archive"), psutil.Process(nodes.pop())
        for process in [lost, *lost.children(recursive=True)]:
            os.kill(process.pid, signal.SIGKILL)
        journal.release()
        run.finish()
    assert results(tmp_path / "archive") == expected
    assert len(journal.attempts("second@*")) == 4
    assert kept.items() <= stored_chunks(tmp_path / "archive").items()


def test_ray_accepts_the_configuration_for_ones_own_machines():
    from ray.autoscaler._private.util import prepare_config, validate_config

    config = prepare_config(yaml.safe_load((ROOT / "cluster/machines.yaml").read_text()))
    validate_config(config)
    assert config["max_workers"] == 2
    assert "ssh_private_key" in config["auth"]  # Ray gives the head no key otherwise


def test_another_server_at_the_address_is_not_said_to_want_a_token(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(tmp_path) as server:
        assert "not a Ray dashboard" in command("submit", "--list", "--address", server.url, status=2).stderr
