"""The manifests against a real API server. No pod runs: their commands are run here instead."""

import gzip
import json
import re
import shutil
import subprocess
import sys
import time
import tomllib

import pytest
import yaml

from hemicycle.core.settings import Settings
from tests.cluster.api_server import api_server
from tests.cluster.archives import results, upload
from tests.cluster.processes import ROOT, program, wait_until
from tests.conftest import BENCH

pytestmark = pytest.mark.kubernetes
DEFINITION = BENCH.parent / "k8s/rayjobs.crd.yaml.gz"
overlays = pytest.mark.parametrize("overlay", ["s3", "volume"])


def rendered(overlay):
    text = subprocess.check_output([program("kubectl"), "kustomize", ROOT / "k8s/overlays" / overlay], text=True)
    return list(yaml.safe_load_all(text))


def the(kind, manifests):
    [found] = [manifest for manifest in manifests if manifest["kind"] == kind]
    return found


def pod_templates(manifests):
    job = the("RayJob", manifests)["spec"]
    cluster = job["rayClusterSpec"]
    head = cluster["headGroupSpec"]["template"]
    # The operator adds this container to the head.
    autoscaler = {name: cluster["autoscalerOptions"][name] for name in ("securityContext", "resources")}
    head["spec"]["containers"].append(autoscaler | {"name": "autoscaler", "image": "hemicycle"})
    scheduled = [one["spec"]["jobTemplate"]["spec"]["template"] for one in manifests if one["kind"] == "CronJob"]
    return [head, job["submitterPodTemplate"], *scheduled, *(one["template"] for one in cluster["workerGroupSpecs"])]


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("kubernetes")) as client:
        client("apply", "-f", ROOT / "k8s/base/namespace.yaml")
        yield client


@pytest.fixture(scope="module")
def rayjobs(kubectl):
    if not DEFINITION.exists():
        pytest.skip(f"KubeRay's definition of a RayJob is not at {DEFINITION}")
    kubectl("apply", "--server-side", "-f", "-", text=gzip.decompress(DEFINITION.read_bytes()).decode())
    wait_until(lambda: kubectl.attempt("get", "rayjobs").returncode == 0)


def try_out(kubectl, *manifests):
    arguments = ["--server-side", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f", "-"]
    return kubectl.attempt("apply", *arguments, text=yaml.safe_dump_all(manifests))


@overlays
def test_the_server_accepts_the_built_in_kinds(overlay, kubectl):
    done = try_out(kubectl, *(manifest for manifest in rendered(overlay) if manifest["kind"] != "RayJob"))
    assert done.returncode == 0, done.stderr


@overlays
def test_the_server_accepts_the_rayjob_and_would_notice_a_misspelling(overlay, kubectl, rayjobs):
    job = the("RayJob", rendered(overlay))
    done = try_out(kubectl, job)
    assert done.returncode == 0, done.stderr
    job["spec"]["rayClusterSpec"]["authOption"] = {}
    assert "authOption" in try_out(kubectl, job).stderr


@overlays
def test_every_pod_meets_the_restricted_profile_and_the_network_policy(overlay, kubectl):
    manifests = rendered(overlay)
    selected = the("NetworkPolicy", manifests)["spec"]["podSelector"]["matchLabels"]
    for template in pod_templates(manifests):
        assert selected.items() <= template["metadata"]["labels"].items()
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "trial"}, "spec": template["spec"]}
        done = try_out(kubectl, pod)
        assert done.returncode == 0, done.stderr
        del pod["spec"]["containers"][0]["securityContext"]
        assert "violates PodSecurity" in try_out(kubectl, pod).stderr


def test_the_image_has_the_ray_that_the_rayjob_names():
    [version] = re.findall(r"ARG RAY_VERSION=(\S+)", (ROOT / "cluster/Dockerfile").read_text())
    assert (
        yaml.safe_load((ROOT / "k8s/base/rayjob.yaml").read_text())["spec"]["rayClusterSpec"]["rayVersion"] == version
    )


def test_the_image_has_the_extras_and_the_whisper_model_that_runs_use():
    given = dict(re.findall(r"ARG (\w+)=(\S+)", (ROOT / "cluster/Dockerfile").read_text()))
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert set(given["EXTRAS"].split(",")) <= extras.keys()
    assert f"[{given['EXTRAS']}]" in (ROOT / "cluster/machines.yaml").read_text()
    assert given["WHISPER_MODEL"] == Settings().whisper_model


def test_the_schedule_copies_the_rayjob_when_no_run_is_going(kubectl, rayjobs, start, tmp_path):
    kubectl("apply", "--server-side", "-k", ROOT / "k8s/overlays/s3")
    (tmp_path / "token").write_text(kubectl("create", "token", "hemicycle-nightly").strip())
    (tmp_path / "namespace").write_text("hemicycle")
    shutil.copy(kubectl.certificate, tmp_path / "ca.crt")

    def tonight(*options):
        time.sleep(1)  # the server notes when a job was created only to the second
        server = {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": kubectl.port}
        return start(sys.executable, ROOT / "k8s/base/nightly.py", tmp_path, *options, **server).finish()

    def end(name, status, reason="AppFailed"):
        change = json.dumps({"status": {"jobDeploymentStatus": status, "reason": reason}})
        kubectl("patch", "rayjob", name, "--subresource=status", "--type=merge", "--patch", change)

    assert "hemicycle is still running" in tonight()
    end("hemicycle", "Complete")
    copy = tonight().split()[-1]
    assert f"{copy} is still running" in tonight()
    for _ in range(5):
        end(copy, "Failed")
        copy = tonight().split()[-1]
    end(copy, "Failed")
    assert "Nothing to resume" in tonight("--if-lost")
    for resumed in (True, True, False):
        end(copy, "Failed", "JobStatusCheckTimeoutExceeded")
        output = tonight("--if-lost")
        assert ("Started" in output) == resumed
        copy = output.split()[-1] if resumed else copy
    jobs = {job["metadata"]["name"]: job["spec"] for job in json.loads(kubectl("get", "rayjobs", "-ojson"))["items"]}
    assert len(jobs) == 1 + 7
    assert jobs[copy] == jobs["hemicycle"] | {"suspend": False}


@overlays
def test_the_entry_command_runs_on_a_cluster(overlay, recordings, expected, ray_cluster, start, request, tmp_path):
    manifests = rendered(overlay)
    [settings] = [one["data"]["settings.toml"] for one in manifests if "settings.toml" in one.get("data", ())]
    (tmp_path / "settings.toml").write_text(
        f'voice_model = "mfcc"\nface_model = "builtin"\nchunk_seconds = 10\n{settings}'
    )
    places = {"/etc/hemicycle": tmp_path, "/data/recordings": recordings, "/data/results": tmp_path}
    if overlay == "s3":
        places["s3://parliament"] = bucket = request.getfixturevalue("bucket")
        upload(recordings, f"{bucket}/recordings")
    command = the("RayJob", manifests)["spec"]["entrypoint"]
    words = re.sub("|".join(places), lambda place: str(places[place[0]]), command).split()

    submitter = [sys.executable, "-m", "ray.scripts.scripts", "job", "submit", "--address", ray_cluster.dashboard]
    start(*submitter, "--", *words, **ray_cluster.access).finish()
    assert results(words[words.index("--out") + 1]) == expected
