"""Runs without the command line."""

from concurrent.futures import Future

from hemicycle.core.progress import Progress
from hemicycle.engines.base import Engine
from hemicycle.runs.driver import run as driver
from hemicycle.runs.driver.request import Request


class InProcessEngine(Engine):
    def slots(self, needs):
        return 1

    def submit(self, task):
        future = Future()
        future.set_result(task())
        return future

    def explain(self, error):
        raise error

    def close(self):
        pass


def runner(engine, archive):
    def call(*inputs, out=archive, settings=None, progress=None, **flags):
        request = Request.of(
            inputs, out, {"voice_model": "mfcc"} if settings is None else settings, None, None, **flags
        )
        return driver.run(request, engine, progress or Progress())

    return call
