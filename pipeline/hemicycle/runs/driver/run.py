"""A whole run. What is left to do is read from the archive, so any run resumes the one before."""

import time
from collections.abc import Mapping, Sequence
from itertools import chain

from hemicycle.archive.catalog import RUN_METRICS
from hemicycle.archive.header import Recipe, read_header
from hemicycle.archive.replaced import follow_replacements
from hemicycle.archive.store import FeatureStore
from hemicycle.archive.writer import Writer, table_of, writing
from hemicycle.core.progress import Progress, log
from hemicycle.core.wording import counted
from hemicycle.engines.base import Engine
from hemicycle.identity.edit import catch_up
from hemicycle.identity.linking.stage import link
from hemicycle.identity.linking.voiceprints import ArchiveVoices
from hemicycle.identity.sources.on_screen import name_from_screen
from hemicycle.runs.driver.adoption import adopt_recipe
from hemicycle.runs.driver.batch import Batch, batches
from hemicycle.runs.driver.context import RunContext
from hemicycle.runs.driver.failures import FailureLog
from hemicycle.runs.driver.imports import asked_for, find_imports
from hemicycle.runs.driver.new_speech import erase_new_speech
from hemicycle.runs.driver.optional import pending_optional, prepare_optional, run_optional
from hemicycle.runs.driver.recipe import choose_recipe
from hemicycle.runs.driver.request import Request, Summary
from hemicycle.runs.driver.schedule import (
    Scope,
    find_inputs,
    plan_run,
    to_retry,
)
from hemicycle.runs.driver.visibility import required_on_workers
from hemicycle.runs.inputs.manifest import Input
from hemicycle.runs.stages.erase import erase_features
from hemicycle.runs.stages.extract import method_extractions
from hemicycle.runs.stages.fit import fitting_method
from hemicycle.runs.stages.job import Job
from hemicycle.runs.stages.tabulate import described

_LINKING_SHARE = 0.1  # linking reads the whole archive, so within a run it waits for it to grow by this much


def run(request: Request, engine: Engine, progress: Progress) -> Summary:
    """Do all that the request leaves to do, under the lease. An input that fails is listed, and costs no other."""
    began = time.perf_counter()
    inputs = find_inputs(request, engine)
    header = read_header(request.out)
    stored = header.recipe if header else None
    recipe = choose_recipe(request, stored, has_pictures=False)  # until the recordings have been probed
    with writing(request.out.uri, create=True, refills=asked_for(request)) as archive:
        if not request.is_temporary:
            engine.tracebacks = archive.root / "state/tracebacks"
        if archive.recipe != stored:  # another run came between
            recipe = choose_recipe(request, archive.recipe, has_pictures=False)
        with required_on_workers(engine, [item.source for item in inputs], archive.lease.file):
            summary = _work(request, inputs, recipe, archive, engine, progress)
        summary.seconds = time.perf_counter() - began
        if summary.done:
            figures = {"run_seconds": summary.seconds, "run_media_seconds": summary.media_seconds}
            rows = [{"metric": metric, "value": value} for metric, value in figures.items()]
            archive.write_part("metrics", RUN_METRICS, table_of("metrics", rows))
    catch_up(request.out.uri)
    return summary


def _work(
    request: Request, inputs: Sequence[Input], recipe: Recipe, archive: Writer, engine: Engine, progress: Progress
) -> Summary:
    link(archive)  # what a killed run or `name` left undone, before any labels are replaced
    erase_features(archive, engine)

    failures = FailureLog(archive, request.inputs)
    failures.searched(inputs)
    inputs = inputs or to_retry(request, failures.standing)
    if request.drop_failures:
        failures.standing.clear()
    planned = plan_run(request, inputs, archive, engine, progress)
    scope = Scope(request, planned, archive)
    context = RunContext(archive, engine, progress, planned, request.models_folder)
    recipe = choose_recipe(request, recipe) if scope.has_pictures() else recipe
    imports = list(find_imports(request, planned, archive))
    adopt_recipe(recipe, request, context)
    jobs, finished = scope.schedule(recipe)
    optional = pending_optional([*jobs, *finished], imports)
    prepare_optional(optional, request.models_folder)
    archive.save_catalog()
    _describe_sessions(archive)
    failures.trying([*(item.source for item in inputs), *(job.source for job in chain(jobs, *optional.values()))])
    failures.save(archive, planned.failures)

    done = _label(jobs, recipe, request.settings.batch_hours, context, failures)
    attached = {one.importer.option: new for one in imports if (new := one.attach(archive, progress))}
    extended = _extend(optional, scope, context) | attached
    failures.save(archive, planned.failures)

    link(archive)  # decisions that were made meanwhile
    named = name_from_screen(archive)
    erase_features(archive, engine)
    FeatureStore(archive.root).discard_all_but(archive.catalog.kept())
    return Summary(
        archive.root.uri,
        done=[job.entry.session for job in done],
        extended=extended,
        named=[change.text for change in named],
        unchanged=sorted(set(planned.sources).difference((job.entry.session for job in jobs), *extended.values())),
        duplicates=planned.duplicates,
        failures=failures.listed(planned.failures),
        undated=sorted(session for session, day in archive.days().items() if not day),
        media_seconds=sum(job.entry.recording.duration for job in done),
    )


def _label(jobs: Sequence[Job], recipe: Recipe, hours: float, context: RunContext, failures: FailureLog) -> list[Job]:
    """Extract, label, publish and link the jobs, in batches of so many hours. Returns those that did not fail."""
    archive, done, linked = context.archive, list[Job](), 0
    for own in batches(jobs, hours, FeatureStore(archive.root).latest_fit().members):
        batch = Batch(own, context)
        batch.check()
        erase_new_speech(batch)
        batch.extract([task for job in batch.jobs for task in method_extractions(job)])
        entries = [*archive.catalog.kept(), *(job.entry for job in batch.jobs)]
        batch.label_and_publish(recipe, batch.thread_and_fit(fitting_method(entries, recipe)))
        done += batch.jobs
        failures.save(archive, context.planned.failures)
        if len(done) - linked >= _LINKING_SHARE * (len(archive.catalog) - len(jobs) + linked):
            link(archive)
            linked = len(done)
    if len(done) > linked:
        link(archive)
    if done and (outdated := ArchiveVoices(archive).outdated()):
        sessions = counted(len(outdated), "session")
        log.warning("New speakers are not linked to those of %s with older voice features, until --relabel", sessions)
    return done


def _extend(optional: Mapping[str, Sequence[Job]], scope: Scope, context: RunContext) -> dict[str, list[str]]:
    """Run each optional extractor on those of its jobs that have labels now. Returns the sessions that each did."""
    if not optional:
        return {}
    keys = context.archive.finished_keys()
    wanted = {job.entry.session for jobs in optional.values() for job in jobs}
    entries = [entry for entry in scope.entries() if entry.session in wanted and entry.is_finished(keys)]
    ready = {entry.session for entry in entries} - scope.fail_unreachable(entries)
    runnable = {name: [job for job in jobs if job.entry.session in ready] for name, jobs in optional.items()}
    return {name: run_optional(name, jobs, context) for name, jobs in runnable.items() if jobs}


def _describe_sessions(archive: Writer) -> None:
    """Carry each new file, place, date or manifest column from the catalog into the tables."""
    follow_replacements(archive)
    rows = ((row, row | described(archive.catalog[row["session"]])) for row in archive.table("sessions").to_pylist())
    archive.replace_rows("sessions", {old["session"]: table_of("sessions", [new]) for old, new in rows if new != old})
    link(archive)  # sessions may have gone, and a party depends on the date
