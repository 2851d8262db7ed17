"""Taking one batch of sessions through extract, thread, fit and label, and publishing it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from hemicycle.archive.header import Recipe
from hemicycle.archive.store import FeatureStore
from hemicycle.archive.writer import Writer
from hemicycle.core.progress import Progress, clock, counted
from hemicycle.core.settings import Settings
from hemicycle.engines.base import Engine
from hemicycle.engines.task import Outcome
from hemicycle.errors import HemicycleError
from hemicycle.models.files import Models
from hemicycle.runs.stages.extract import extract, extraction_needs
from hemicycle.runs.stages.fit import fit
from hemicycle.runs.stages.job import Job
from hemicycle.runs.stages.label import label
from hemicycle.runs.stages.plan import Plan
from hemicycle.runs.stages.tabulate import tabulate
from hemicycle.runs.stages.thread import thread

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

    def extract(self, models: Callable[[], Models]) -> None:
        """The models are looked for only if there is something to decode."""
        chunks = [(job, span) for job in self.jobs for span in job.work.missing_spans(job.entry)]
        if not chunks:
            return
        lengths = [end - start for _, (start, end) in chunks]
        self.progress.begin(f"Extracting {clock(sum(lengths))} in {counted(len(chunks), 'chunk')}", sum(lengths))
        wanted = (chunk for chunk in chunks if self._is_alive(chunk[0]))
        needs = extraction_needs(max(lengths))
        for (job, (start, end)), outcome in self.engine.map(partial(extract, models()), wanted, needs):
            self._account(job, "extract", outcome)
            self.progress.advance(end - start)

    def thread_and_fit(self, settings: Settings) -> int:
        work = FeatureStore(self.archive.root)
        stored = work.scatter_keys()
        if waiting := [job for job in self.jobs if job.entry.scatter_key not in stored]:
            self.progress.begin(f"Threading {counted(len(waiting), 'session')}", len(waiting))
            for job, outcome in self.engine.map(thread, waiting):
                if self._account(job, "thread", outcome):
                    stored.add(job.entry.scatter_key)
                self.progress.advance()
        self.archive.lease.confirm()
        members = frozenset(stored.intersection(entry.scatter_key for entry in self.archive.catalog.kept()))
        return fit(work, members, settings, self.engine) if self.jobs else 0

    def label_and_publish(self, recipe: Recipe, version: int) -> None:
        if not self.jobs:
            return
        self.progress.begin(f"Labelling {counted(len(self.jobs), 'session')}", len(self.jobs))
        results = {}
        for job, outcome in self.engine.map(partial(label, version), list(self.jobs)):
            if self._account(job, "label", outcome):
                session = job.entry.session
                results[session] = tabulate(job, outcome.unwrap(), recipe, version, self.seconds[session])
            self.progress.advance()
        self.archive.publish(results)

    def _is_alive(self, job: Job) -> bool:
        return any(other is job for other in self.jobs)

    def _account(self, job: Job, stage: str, outcome: Outcome) -> bool:
        """Note the task's time, or drop its session from the batch. Returns whether it succeeded."""
        if not isinstance(outcome.result, HemicycleError):
            self.seconds[job.entry.session][f"{stage}_seconds"] += outcome.seconds
            return True
        if self._is_alive(job):
            self.jobs = [other for other in self.jobs if other is not job]
            self.planned.fail(job.source, job.entry.stamp, stage, outcome.result)
        return False
