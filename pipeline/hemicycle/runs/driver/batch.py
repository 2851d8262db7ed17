"""Taking one batch of sessions through extract, thread, fit and label, and publishing it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from hemicycle.archive.header import Recipe
from hemicycle.archive.store import FeatureStore
from hemicycle.core.needs import USUAL_NEEDS, Needs
from hemicycle.core.wording import clock, counted
from hemicycle.engines.task import Outcome
from hemicycle.errors import BadInput, HemicycleError
from hemicycle.identity.linking.numbers import carried_over
from hemicycle.interfaces.method import Method
from hemicycle.runs.driver.context import RunContext
from hemicycle.runs.stages.extract import Extraction, extract, with_spare_cores
from hemicycle.runs.stages.fit import fit
from hemicycle.runs.stages.job import Job
from hemicycle.runs.stages.label import label
from hemicycle.runs.stages.tabulate import tabulate
from hemicycle.runs.stages.thread import thread

Value = TypeVar("Value")

_SORTED_TASKS = 6  # for each worker, the last extractions, which go longest first so that all end together
_MOST_SESSIONS = 200  # bounds the results that the driver holds


def batches(jobs: Sequence[Job], hours: float, fitted: frozenset[str]) -> Iterator[list[Job]]:
    """The jobs in groups of about so many hours.

    Those whose scatter is among the `fitted` go first and apart, so that a resumed batch keeps its projection.
    """
    for covered in (True, False):
        batch: list[Job] = []
        seconds = 0.0
        for job in (job for job in jobs if (job.entry.scatter_key in fitted) == covered):
            batch.append(job)
            seconds += job.entry.recording.duration
            if seconds >= hours * 3600 or len(batch) == _MOST_SESSIONS:
                yield batch
                batch, seconds = [], 0.0
        if batch:
            yield batch


@dataclass
class Batch:
    jobs: list[Job]  # those that have not failed
    context: RunContext
    seconds: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(float)))

    def check(self) -> None:
        """Drop the sessions that the method cannot work on."""
        for job in self.jobs:
            try:
                job.method.check(job.recording)
            except BadInput as error:
                self._account(job, "extract", Outcome(error))

    def extract(self, tasks: Sequence[Extraction], verb: str = "Extracting") -> None:
        """The models are looked for only if there is something to decode."""
        if not tasks:
            return
        engine, progress = self.context.engine, self.context.progress
        seconds = sum(task.seconds for task in tasks)
        progress.begin(f"{verb} {clock(seconds)} in {counted(len(tasks), 'chunk')}", seconds)
        files = self.context.models(extractor for task in tasks for extractor in task.extractors.values())
        last = _SORTED_TASKS * engine.capacity()
        ordered = [*tasks[:-last], *sorted(tasks[-last:], key=lambda task: -task.seconds)]
        if not engine.address:
            ordered = with_spare_cores(ordered, engine.capacity())
        wanted = (task for task in ordered if self._is_alive(task.job))
        for task, outcome in engine.map(partial(extract, files), wanted, Needs.most(task.needs for task in tasks)):
            self._account(task.job, "extract", outcome)
            progress.advance(task.seconds)

    def results(
        self,
        stage: str,
        function: Callable[[Job], Value],
        jobs: Sequence[Job] | None = None,
        needs: Needs = USUAL_NEEDS,
    ) -> Iterator[tuple[Job, Value]]:
        """Run a task for each of these jobs, or for all. One that fails leaves the batch."""
        for job, outcome in self.context.engine.map(function, list(self.jobs if jobs is None else jobs), needs):
            if self._account(job, stage, outcome):
                yield job, outcome.unwrap()
            self.context.progress.advance()

    def thread_and_fit(self, method: Method) -> int:
        """Add the batch's scatters to the archive's. Returns the version of the projection that covers them."""
        store = FeatureStore(self.context.archive.root)
        stored = store.scatter_keys()
        if waiting := [job for job in self.jobs if job.entry.scatter_key not in stored]:
            self.context.progress.begin(
                f"Learning what varies within each speaker, from {counted(len(waiting), 'session')}", len(waiting)
            )
            stored |= {job.entry.scatter_key for job, _ in self.results("thread", thread, waiting)}
        self.context.archive.lease.confirm()
        members = frozenset(stored.intersection(entry.scatter_key for entry in self.context.archive.catalog.kept()))
        return fit(store, members, method, self.context.engine) if self.jobs else 0

    def label_and_publish(self, recipe: Recipe, version: int) -> None:
        if not self.jobs:
            return
        self.context.progress.begin(f"Labelling {counted(len(self.jobs), 'session')}", len(self.jobs))
        results = {}
        for job, found in self.results("label", partial(label, version)):
            results[job.entry.session] = tabulate(job, found, recipe, version, self.seconds[job.entry.session])
        self.context.archive.publish(carried_over(self.context.archive, results))

    def _is_alive(self, job: Job) -> bool:
        return any(other is job for other in self.jobs)

    def _account(self, job: Job, stage: str, outcome: Outcome) -> bool:
        """Note the task's time, or drop its session from the batch. Returns whether it succeeded."""
        if not isinstance(outcome.result, HemicycleError):
            self.seconds[job.entry.session][f"{stage}_seconds"] += outcome.seconds
            return True
        if self._is_alive(job):
            self.jobs = [other for other in self.jobs if other is not job]
            self.context.planned.fail(job.source, job.entry.file.stamp, stage, outcome.result)
        return False
