"""On a cluster that outlives the engine, closing it still ends its tasks, and only those."""

import os
import time
from concurrent.futures import wait

import psutil
import pytest
import ray

from hemicycle.core.needs import Needs
from hemicycle.engines import open_engine
from hemicycle.engines.task import Task
from tests.cluster.processes import PATIENCE, is_alive, wait_until

pytestmark = pytest.mark.cluster


def begin(engine, folder, tasks):
    """Tasks that note their process in the folder, and last until it is gone. Returns once one has begun."""

    def linger(_):
        (folder / str(os.getpid())).touch()
        while folder.exists():
            time.sleep(0.05)
        return "finished"

    folder.mkdir()
    futures = [engine.submit(Task(linger, None, Needs(memory=1 << 20), None)) for _ in range(tasks)]
    wait_until(lambda: any(folder.iterdir()))
    return futures


def check_closing(name, address, folder):
    """The cluster has two cores."""
    with open_engine(name, address) as other, open_engine(name, address) as engine:
        [spared] = begin(other, folder / "other", 1)
        begin(engine, folder / "closed", 3)
        [note] = (folder / "closed").iterdir()
        process = psutil.Process(int(note.name))
        engine.close()
        wait_until(lambda: not is_alive(process))
        assert engine.call(abs, -1) == 1  # on the core that the waiting tasks would have taken
        assert list((folder / "closed").iterdir()) == [note]

        (folder / "other").rename(folder / "released")
        wait([spared], PATIENCE)
        assert spared.result(0).unwrap() == "finished"


def test_on_a_ray_connection_that_the_caller_made(tmp_path):
    with open_engine("ray", workers=2) as caller:
        caller.slots(Needs())
        check_closing("ray", "auto", tmp_path)
        assert ray.is_initialized()


def test_on_a_dask_cluster(dask_cluster, tmp_path):
    dask_cluster.add_worker("--nthreads", 2, "--no-nanny")
    check_closing("dask", dask_cluster.address, tmp_path)
