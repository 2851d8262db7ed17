"""Engine.map keeps the same promises on every engine."""

import ctypes
import os
import signal
from concurrent.futures import Future

import pytest

from hemicycle.core.needs import Needs
from hemicycle.engines import open_engine
from hemicycle.engines.base import ATTEMPTS, Crash, Engine
from hemicycle.errors import BadInput, StorageFault, TransientError, UsageError

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module", params=["local", "ray", "dask"])
def engine(request):
    with open_engine(request.param, workers=2) as opened:
        yield opened


def results_of(engine, function, items, **options):
    return {item: outcome.result for item, outcome in engine.map(function, items, **options)}


def test_a_hang_inside_native_code_fails_alone_after_bounded_attempts(engine, tmp_path):
    def work(item):
        if item == "hangs":
            (tmp_path / str(os.getpid())).touch()
            ctypes.PyDLL(None).pause()  # holds the interpreter lock
        return item

    results = results_of(engine, work, ["hangs", "a", "b"], needs=Needs(seconds=1))
    assert isinstance(results.pop("hangs"), BadInput)
    assert results == {"a": "a", "b": "b"}
    assert len(list(tmp_path.iterdir())) == ATTEMPTS


def test_passing_faults_are_retried_and_bad_inputs_are_not(engine, tmp_path):
    def work(item):
        with (tmp_path / item).open("a") as attempts:
            attempts.write("x")
        raise {"bad": BadInput, "passing": ConnectionResetError, "bug": KeyError}[item](item)

    results = results_of(engine, work, ["bad", "passing", "bug"])
    assert [type(results[item]) for item in ("bad", "passing")] == [BadInput, TransientError]
    assert "unexpected KeyError" in str(results["bug"])
    assert {file.name: len(file.read_text()) for file in tmp_path.iterdir()} == {"bad": 1, "passing": 3, "bug": 1}


def test_workers_have_one_blas_thread_and_the_users_home(engine):
    def look(_):
        import numpy  # noqa: F401
        import threadpoolctl

        return {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}, os.environ["HOME"]

    assert engine.call(look, None) == ({1}, os.environ["HOME"])


def test_a_usage_error_ends_the_other_tasks_and_the_engine_can_be_used_again(engine):
    def work(item):
        if item == "waits":
            signal.pause()
        raise UsageError("the model is broken")

    with pytest.raises(UsageError, match="the model is broken"):
        results_of(engine, work, ["waits", "fails"])
    assert results_of(engine, abs, [-1, -2]) == {-1: 1, -2: 2}


def test_a_worker_killed_from_outside_never_puts_the_blame_on_the_input():
    with open_engine(workers=1) as engine, pytest.raises(TransientError, match="killed"):
        engine.call(lambda _: os.kill(os.getpid(), signal.SIGKILL), None)


class Scripted(Engine):
    """A cluster whose tasks end at once, with the faults that it is given."""

    def __init__(self, cores=1, faults=(), workers=None):
        super().__init__("somewhere", workers)
        self.cores, self.faults, self.submitted = cores, list(faults), 0

    def slots(self, needs):
        return self.cores

    def submit(self, task):
        self.submitted += 1
        future = Future()
        future.set_exception(self.faults.pop(0)) if self.faults else future.set_result(task())
        return future

    def explain(self, error):
        return error

    def close(self):
        pass


@pytest.mark.parametrize("cores", [0, 1, 100])
def test_tasks_in_flight_exceed_the_cores_but_do_not_grow_with_the_work(cores):
    engine = Scripted(cores)
    ahead = [engine.submitted - done for done, _ in enumerate(engine.map(abs, range(2000)))]
    assert max(2 * cores, 16) <= max(ahead) <= 2 * cores + 50
    assert len(ahead) == 2000


def test_workers_caps_the_share_of_a_cluster():
    engine = Scripted(cores=100, workers=3)
    assert max(engine.submitted - done for done, _ in enumerate(engine.map(abs, range(50)))) == 3


@pytest.mark.parametrize(
    ("faults", "verdict"),
    [
        ([Crash(), Crash(), Crash()], BadInput),
        ([TransientError("lost"), Crash(), Crash()], TransientError),
        ([Crash(), Crash(), TransientError("lost")], TransientError),
        ([Crash(), StorageFault("down")], int),
    ],
)
def test_only_crashing_every_time_makes_an_input_bad(faults, verdict):
    assert type(results_of(Scripted(faults=faults), abs, [1])[1]) is verdict


def test_storage_that_stays_away_ends_the_run():
    with pytest.raises(StorageFault):
        results_of(Scripted(faults=[StorageFault("down")] * 100, workers=1), abs, range(10))


def test_a_task_that_needs_a_gpu_asks_ray_for_one(engine):
    if type(engine).__name__ != "RayEngine" or engine.slots(Needs(gpus=1)):
        pytest.skip("this takes Ray on a machine without a GPU")
    with pytest.raises(UsageError, match="no GPU"):
        results_of(engine, str, [1], needs=Needs(gpus=1))
