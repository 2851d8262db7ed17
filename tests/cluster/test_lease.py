import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hemicycle.archive import lease
from hemicycle.archive.lease import Lease
from hemicycle.core.storage import Location
from hemicycle.errors import TransientError, UsageError


@pytest.fixture(params=["disk", "s3"])
def root(request, tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "RENEWAL_SECONDS", 0.2)
    return Location.of(tmp_path if request.param == "disk" else f"{request.getfixturevalue('bucket')}/archive")


def test_writers_that_start_together_never_overlap(root):
    inside, company = [], []

    def write(name):
        try:
            with Lease(root):
                inside.append(name)
                time.sleep(0.05)  # room for an overlap to happen
                company.append(len(inside))
                inside.remove(name)
        except UsageError:
            pass

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, range(12)))
    assert set(company) == {1}
    assert (root / "state/leases").names() == []


def test_a_living_writer_is_left_to_work(root):
    with Lease(root) as first:
        with pytest.raises(UsageError, match="is being written by"), Lease(root):
            pass
        first.confirm()


def test_the_lease_of_a_dead_pod_is_waited_out(root, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 1.5)
    began = time.monotonic()
    (root / "state/leases/old").write(json.dumps({"host": "another-pod", "namespace": 1, "pid": 7}).encode())
    with Lease(root) as taken:
        assert time.monotonic() - began > 1.4
        assert (root / "state/leases").names() == [taken.file.name]


def test_a_stalled_writer_that_was_replaced_may_write_no_more(root, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0.5)
    monkeypatch.setattr(Lease, "_keep_alive", lambda _: None)
    with Lease(root) as stalled:
        with Lease(root):
            pass
        with pytest.raises(TransientError, match="another writer took over"):
            stalled.confirm()


def test_unfinished_writes_of_a_dead_writer_are_cleared(tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0)
    root = Location.of(tmp_path)
    (root / "state/leases/old").write(json.dumps({"host": "another-pod", "namespace": 1, "pid": 7}).encode())
    (root / "private/features/key/.0123.draft").write(b"half")
    (root / "private/features/key/whole.npz").write(b"whole")
    with Lease(root):
        assert [file.name for file in (tmp_path / "private/features/key").iterdir()] == ["whole.npz"]
