"""Taking one batch of sessions through extract, thread, fit and label, and publishing it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field, replace
from functools import partial, reduce
from typing import TypeVar

from hemicycle.archive.header import Recipe
from hemicycle.archive.store import FeatureStore
from hemicycle.archive.writer import Writer
from hemicycle.core.needs import Needs
from hemicycle.core.progress import Progress, clock, counted, log
from hemicycle.engines.base import Engine
from hemicycle.engines.task import Outcome
from hemicycle.errors import BadInput, HemicycleError
from hemicycle.identity.decisions.log import locked
from hemicycle.identity.decisions.records import Records
from hemicycle.identity.erasure.new_speech import forgotten_in_new_part, unsearched
from hemicycle.identity.erasure.stores import extend_erasure
from hemicycle.identity.linking.numbers import carried_over
from hemicycle.interfaces.extractor import Extractor
from hemicycle.interfaces.method import Method
from hemicycle.models.files import ModelFiles
from hemicycle.runs.stages.extract import Extraction, extract
from hemicycle.runs.stages.fit import fit
from hemicycle.runs.stages.job import Job
from hemicycle.runs.stages.label import label
from hemicycle.runs.stages.plan import Plan
from hemicycle.runs.stages.rehear import rehear
from hemicycle.runs.stages.tabulate import tabulate
from hemicycle.runs.stages.thread import thread

Value = TypeVar("Value")

_SORTED_TASKS = 6  # for each worker, the last extractions, which go longest first so that all end together
_MOST_SESSIONS = 200  # bounds the results that the driver holds


def batches(jobs: Sequence[Job], hours: float, fitted: frozenset[str]) -> Iterator[list[Job]]:
    """Sessions that the latest projection already covers go first and apart, so a resumed batch keeps its version."""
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
    archive: Writer
    engine: Engine
    progress: Progress
    planned: Plan  # collects the failures
    seconds: dict[str, dict[str, float]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(float)))

    def check(self) -> None:
        """Drop the sessions that the method cannot work on."""
        for job in self.jobs:
            try:
                job.method.check(job.recording)
            except BadInput as error:
                self._account(job, "extract", Outcome(error))

    def erase_new_speech(self, models: Callable[[Iterable[Extractor]], ModelFiles]) -> None:
        """Where a recording has grown since an erasure, extend the erasure before any of its features are stored."""
        records = Records(self.archive)
        erased = [job for job in self.jobs if job.entry.erasure.heard and job.store.missing_spans(job.entry)]
        if not erased:
            return
        decisions = records.log()
        if not (grown := [job for job in erased if unsearched(job.entry, decisions)]):
            return
        self.progress.begin(f"Listening for forgotten people in {counted(len(grown), 'changed session')}", len(grown))
        extractors = [one for job in grown for one in job.method.extractors() if one.applies_to(job.recording)]
        longest = max(job.entry.recording.duration for job in grown)
        needs = reduce(Needs.then, {one.name: one.needs(longest) for one in extractors}.values())
        for job, outcome in self.engine.map(partial(rehear, models(extractors)), grown, needs):
            if self._account(job, "extract", outcome):
                with locked(self.archive.root) as lock:
                    more = forgotten_in_new_part(job.entry, decisions := records.log(lock), outcome.unwrap())
                    extend_erasure(self.archive, decisions, [(job.entry, one) for one in more])
                if spoken := sum(end - start for one in more for start, end in one.spans):
                    log.warning("Erased %s more of forgotten people's speech in %s", clock(spoken), job.entry.session)
            self.progress.advance()
        self.jobs = [replace(job, entry=self.archive.catalog[job.entry.session]) for job in self.jobs]

    def extract(
        self, tasks: Sequence[Extraction], models: Callable[[Iterable[Extractor]], ModelFiles], verb: str = "Extracting"
    ) -> None:
        """The models are looked for only if there is something to decode."""
        if not tasks:
            return
        seconds, all_needs = sum(task.seconds for task in tasks), [task.needs for task in tasks]
        self.progress.begin(f"{verb} {clock(seconds)} in {counted(len(tasks), 'chunk')}", seconds)
        files = models(extractor for task in tasks for extractor in task.extractors.values())
        needs = Needs(*map(max, zip(*map(astuple, all_needs), strict=True)))
        last = _SORTED_TASKS * self.engine.capacity()
        ordered = [*tasks[:-last], *sorted(tasks[-last:], key=lambda task: -task.seconds)]
        wanted = (task for task in ordered if self._is_alive(task.job))
        for task, outcome in self.engine.map(partial(extract, files), wanted, needs):
            self._account(task.job, "extract", outcome)
            self.progress.advance(task.seconds)

    def results(
        self, stage: str, function: Callable[[Job], Value], jobs: Sequence[Job] | None = None
    ) -> Iterator[tuple[Job, Value]]:
        """Run a task for each of these jobs, or for all. One that fails leaves the batch."""
        for job, outcome in self.engine.map(function, list(self.jobs if jobs is None else jobs)):
            if self._account(job, stage, outcome):
                yield job, outcome.unwrap()
            self.progress.advance()

    def thread_and_fit(self, method: Method) -> int:
        store = FeatureStore(self.archive.root)
        stored = store.scatter_keys()
        if waiting := [job for job in self.jobs if job.entry.scatter_key not in stored]:
            self.progress.begin(
                f"Learning what varies within each speaker, from {counted(len(waiting), 'session')}", len(waiting)
            )
            stored |= {job.entry.scatter_key for job, _ in self.results("thread", thread, waiting)}
        self.archive.lease.confirm()
        members = frozenset(stored.intersection(entry.scatter_key for entry in self.archive.catalog.kept()))
        return fit(store, members, method, self.engine) if self.jobs else 0

    def label_and_publish(self, recipe: Recipe, version: int) -> None:
        if not self.jobs:
            return
        self.progress.begin(f"Labelling {counted(len(self.jobs), 'session')}", len(self.jobs))
        results = {}
        for job, found in self.results("label", partial(label, version)):
            results[job.entry.session] = tabulate(job, found, recipe, version, self.seconds[job.entry.session])
        self.archive.publish(carried_over(self.archive, results))

    def _is_alive(self, job: Job) -> bool:
        return any(other is job for other in self.jobs)

    def _account(self, job: Job, stage: str, outcome: Outcome) -> bool:
        """Note the task's time, or drop its session from the batch. Returns whether it succeeded."""
        if not isinstance(outcome.result, HemicycleError):
            self.seconds[job.entry.session][f"{stage}_seconds"] += outcome.seconds
            return True
        if self._is_alive(job):
            self.jobs = [other for other in self.jobs if other is not job]
            self.planned.fail(job.source, job.entry.file.stamp, stage, outcome.result)
        return False
