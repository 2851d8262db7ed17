"""Running the optional extractors on finished sessions, and publishing the tables that they own."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from hemicycle.archive.writer import SessionRows, Writer
from hemicycle.core.progress import Progress, counted
from hemicycle.engines.base import Engine
from hemicycle.interfaces.extractor import Extractor, OptionalExtractor
from hemicycle.interfaces.registry import optional_extractors
from hemicycle.models.files import ModelFiles
from hemicycle.runs.driver.batch import Batch
from hemicycle.runs.stages.extract import extractions
from hemicycle.runs.stages.job import Job, feature_keys
from hemicycle.runs.stages.plan import Plan
from hemicycle.runs.stages.tabulate import session_table


def pending_optional(jobs: Iterable[Job]) -> dict[str, list[Job]]:
    """By extractor, the jobs whose tables it has yet to publish."""
    pending = defaultdict(list)
    for job in jobs:
        for name, key in feature_keys(job.entry, job.entry.recording, optional_extractors(job.settings)).items():
            if job.entry.keys.published.get(name) != key:
                pending[name].append(job)
    return pending


def run_optional(
    name: str,
    jobs: Sequence[Job],
    archive: Writer,
    engine: Engine,
    progress: Progress,
    planned: Plan,
    models: Callable[[Iterable[Extractor]], ModelFiles],
) -> list[str]:
    """Take one part of the archive at a time through an optional extractor. Returns the sessions that it finished."""
    finished = []
    by_session = {job.entry.session: job for job in jobs}
    for sessions in archive.catalog.by_part(by_session).values():
        batch = Batch([_keyed(name, by_session[one], archive) for one in sessions], archive, engine, progress, planned)
        archive.save_catalog()
        tasks = [
            task
            for job in batch.jobs
            for recording, keys in [(replace(job.entry.recording, source=job.source), job.entry.keys.optional)]
            for task in extractions(job, recording, [_extractor(name, job)], {name: keys[name]})
        ]
        batch.extract(tasks, models, f"Extracting {name} from")
        finished += _publish(name, batch)
    return finished


def _keyed(name: str, job: Job, archive: Writer) -> Job:
    entry = archive.catalog[job.entry.session]
    key = feature_keys(entry, entry.recording, [_extractor(name, job)])
    archive.catalog.put(entry := entry.with_keys(optional=entry.keys.optional | key))
    return Job(entry, job.source, job.method, job.store)


def _publish(name: str, batch: Batch) -> list[str]:
    """The key is recorded last, so that a run which is killed before then publishes again."""
    if not batch.jobs:
        return []
    archive, tables = batch.archive, defaultdict[str, dict](dict)
    batch.progress.begin(f"Saving the {name} of {counted(len(batch.jobs), 'session')}", len(batch.jobs))
    for job, rows in batch.results(name, partial(_tabulate, name)):
        for table, own in rows.items():
            tables[table][job.entry.session] = own
    for table, by_session in tables.items():
        archive.replace_rows(table, by_session)
    for keys, entry in ((job.entry.keys, job.entry) for job in batch.jobs):
        archive.catalog.put(entry.with_keys(published=keys.published | {name: keys.optional[name]}))
    archive.save_catalog()
    return [job.entry.session for job in batch.jobs]


def _tabulate(name: str, job: Job) -> SessionRows:
    features = job.store.read_features(job.entry, [job.entry.keys.optional[name]])
    tables = _extractor(name, job).tabulate(features)
    return {table: session_table(table, job.entry.session, columns) for table, columns in tables.items()}


def _extractor(name: str, job: Job) -> OptionalExtractor:
    return next(extractor for extractor in optional_extractors(job.settings) if extractor.name == name)
