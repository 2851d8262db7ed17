"""Start a copy of the RayJob `hemicycle`, unless a run is still going.

Usage: nightly.py SERVICE_ACCOUNT_FOLDER [--if-lost]. With --if-lost, only if the last run lost its head.
"""

import os
import sys
from pathlib import Path
from typing import Any

import requests

ORIGINAL = "hemicycle"
COPY_PREFIX = "hemicycle-nightly-"
COPIES_KEPT = 7  # with their logs
AT_REST = ("Complete", "Failed", "Suspended", "ValidationFailed")
LOST = "JobStatusCheckTimeoutExceeded"  # KubeRay does not retry this, whatever the backoffLimit
LOSSES_RETRIED = 2  # in a row; then the next night tries again


def main(account: Path, if_lost: bool) -> None:
    host, port = os.environ["KUBERNETES_SERVICE_HOST"], os.environ["KUBERNETES_SERVICE_PORT"]
    server = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    url = f"https://{server}/apis/ray.io/v1/namespaces/{(account / 'namespace').read_text()}/rayjobs"
    headers = {"Authorization": f"Bearer {(account / 'token').read_text()}"}

    def call(method: str, path: str = "", body: Any = None) -> Any:
        answer = requests.request(
            method, url + path, json=body, headers=headers, verify=str(account / "ca.crt"), timeout=60
        )
        if not answer.ok:
            sys.exit(f"{method} {url}{path}: {answer.text}")
        return answer.json()

    oldest_first = sorted(call("GET")["items"], key=lambda job: job["metadata"]["creationTimestamp"])
    jobs = {job["metadata"]["name"]: job for job in oldest_first}
    if ORIGINAL not in jobs:
        sys.exit(f"There is no RayJob {ORIGINAL} to copy; apply the overlay again")
    copies = [name for name in jobs if name.startswith(COPY_PREFIX)]
    for name in (ORIGINAL, *copies):
        if jobs[name].get("status", {}).get("jobDeploymentStatus") not in AT_REST:
            print(f"{name} is still running")
            return
    lost = [jobs[name]["status"].get("reason") == LOST for name in (ORIGINAL, *copies)]
    if if_lost and (not lost[-1] or lost[-1 - LOSSES_RETRIED :] == [True] * (1 + LOSSES_RETRIED)):
        print("Nothing to resume")
        return
    metadata = {"generateName": COPY_PREFIX, "labels": jobs[ORIGINAL]["metadata"]["labels"]}
    spec = jobs[ORIGINAL]["spec"] | {"suspend": False}
    started = call("POST", body={"apiVersion": "ray.io/v1", "kind": "RayJob", "metadata": metadata, "spec": spec})
    print(f"Started {started['metadata']['name']}")
    for name in copies[: 1 - COPIES_KEPT]:
        call("DELETE", f"/{name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--if-lost" in sys.argv[2:])
