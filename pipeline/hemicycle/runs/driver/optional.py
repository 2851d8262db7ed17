"""Running the optional extractors on finished sessions, and publishing the tables that they own."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from hemicycle.archive.part import Part
from hemicycle.archive.words import turns_in
from hemicycle.archive.writer import SessionRows, Writer
from hemicycle.core.labelling import Turns
from hemicycle.core.wording import counted
from hemicycle.interfaces.extractor import OptionalExtractor
from hemicycle.interfaces.registry import optional_extractors
from hemicycle.runs.driver.batch import Batch
from hemicycle.runs.driver.context import RunContext
from hemicycle.runs.driver.imports import Import
from hemicycle.runs.stages.extract import Extraction, extractions
from hemicycle.runs.stages.job import Job, feature_keys
from hemicycle.runs.stages.tabulate import session_table

_NEAR_SECONDS = 30  # how far beyond its chunk a task is told of turns


def pending_optional(jobs: Iterable[Job], imports: Iterable[Import] = ()) -> dict[str, list[Job]]:
    """By extractor, the jobs whose tables it has yet to publish, and that none of the user's files will fill."""
    imported = {(one.kind.name, session) for one in imports for session in one.files}
    pending, extractors_for = defaultdict(list), cache(optional_extractors)
    for job in jobs:
        for name, key in feature_keys(job.entry, job.entry.recording, extractors_for(job.settings)).items():
            if job.entry.keys.published.get(name) != key and (name, job.entry.session) not in imported:
                pending[name].append(job)
    return pending


def prepare_optional(pending: Mapping[str, Sequence[Job]], folder: Path | None) -> None:
    """Fail now, and not after hours of labelling, if one of these extractors lacks its extra or its model."""
    needed = (extractor_of(name, job) for name, jobs in pending.items() for job in jobs)
    for extractor in {repr(one.signature()): one for one in needed}.values():
        extractor.prepare(folder)


def run_optional(name: str, jobs: Sequence[Job], context: RunContext) -> list[str]:
    """Take one part of the archive at a time through an optional extractor. Returns the sessions that it finished."""
    archive, finished = context.archive, []
    by_session = {job.entry.session: job for job in jobs}
    for name_of_part, sessions in archive.catalog.by_part(by_session).items():
        batch = Batch([_keyed(name, by_session[one], archive) for one in sessions], context)
        archive.save_catalog()
        part = Part(archive, name_of_part)
        tasks = [task for job in batch.jobs for task in _tasks(name, job, part)]
        batch.extract(tasks, f"Extracting {name} from")
        finished += _publish(name, batch)
    return finished


def _tasks(name: str, job: Job, part: Part) -> list[Extraction]:
    """A task for each chunk that the extractor has yet to do. It gets both streams, whatever the modality."""
    recording, turns = replace(job.entry.recording, source=job.source), turns_in(part.rows("turns", job.entry.session))
    tasks = extractions(job, recording, [extractor_of(name, job)], {name: job.entry.keys.optional[name]})
    return [_with_turns(task, turns) for task in tasks]


def _with_turns(task: Extraction, turns: Turns) -> Extraction:
    near = (turns.end > task.chunk.start - _NEAR_SECONDS) & (turns.start < task.chunk.end + _NEAR_SECONDS)
    return dataclasses.replace(task, turns=turns[near])


def _keyed(name: str, job: Job, archive: Writer) -> Job:
    entry = archive.catalog[job.entry.session]
    key = feature_keys(entry, entry.recording, [extractor_of(name, job)])
    archive.catalog.put(entry := entry.with_keys(optional=entry.keys.optional | key))
    return Job(entry, job.source, job.method, job.store)


def _publish(name: str, batch: Batch) -> list[str]:
    """The key is recorded last, so that a run which is killed before then publishes again."""
    if not batch.jobs:
        return []
    archive, tables = batch.context.archive, defaultdict[str, dict](dict)
    batch.context.progress.begin(f"Saving the {name} of {counted(len(batch.jobs), 'session')}", len(batch.jobs))
    for job, rows in batch.results(name, partial(_tabulate, name)):
        for table, own in rows.items():
            tables[table][job.entry.session] = own
    for table, by_session in tables.items():
        archive.replace_rows(table, by_session)
    for job in batch.jobs:
        keys, keeps = job.entry.keys, extractor_of(name, job).keeps_features
        stored = {other: key for other, key in keys.optional.items() if keeps or other != name}
        archive.catalog.put(
            job.entry.with_keys(optional=stored, published=keys.published | {name: keys.optional[name]})
        )
    archive.save_catalog()
    return [job.entry.session for job in batch.jobs]


def _tabulate(name: str, job: Job) -> SessionRows:
    features = job.store.read_features(job.entry, [job.entry.keys.optional[name]])
    tables = extractor_of(name, job).tabulate(features)
    return {table: session_table(table, job.entry.session, columns) for table, columns in tables.items()}


def extractor_of(name: str, job: Job) -> OptionalExtractor:
    return next(extractor for extractor in optional_extractors(job.settings) if extractor.name == name)
