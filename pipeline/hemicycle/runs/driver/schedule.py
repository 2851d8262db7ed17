"""Which sessions a run must work on. Nothing here writes, so a dry run takes the same steps."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from hemicycle.archive.catalog import digest
from hemicycle.archive.failures import Failures, read_failures
from hemicycle.archive.header import Recipe, read_header
from hemicycle.archive.reader import Archive
from hemicycle.archive.store import FeatureStore
from hemicycle.core.progress import Progress
from hemicycle.engines.base import Engine
from hemicycle.errors import TransientError, UsageError
from hemicycle.runs.driver.request import Request
from hemicycle.runs.driver.visibility import require_on_driver
from hemicycle.runs.inputs.discover import discover
from hemicycle.runs.inputs.manifest import Input
from hemicycle.runs.inputs.stamps import out_of_reach
from hemicycle.runs.stages.job import Job, keyed, settings_of
from hemicycle.runs.stages.plan import Plan, plan


def find_inputs(request: Request, engine: Engine) -> Sequence[Input]:
    require_on_driver(engine, request.inputs)
    inputs = discover(request.inputs)
    if not (inputs or read_header(request.out)):
        raise UsageError("Name the recordings to process: files, folders, URLs, s3:// prefixes or a manifest")
    return inputs


def to_retry(request: Request, failures: Failures) -> list[Input]:
    """The failed inputs whose whole address is stored."""
    faults = failures.values() if request.retry_failed else ()
    return [Input(fault.source) for fault in faults if digest(fault.source) == fault.address]


def plan_run(request: Request, inputs: Sequence[Input], archive: Archive, engine: Engine, progress: Progress) -> Plan:
    known_bad = {} if request.retry_failed or request.reextract else read_failures(archive)
    return plan(inputs, archive.catalog, request.session_choices, known_bad, engine, progress)


def schedule(request: Request, planned: Plan, archive: Archive, recipe: Recipe) -> list[Job]:
    """Key the sessions in the run's scope, and return those whose labels are missing or out of date."""
    finished, relabelled = archive.finished_keys(), _to_relabel(request, planned, archive)
    chunk_seconds = request.settings.chunk_seconds
    # A relabelling that was interrupted goes on, and does not start again.
    failed = read_failures(archive)
    entries = [archive.catalog[session] for session in relabelled]
    resuming = any(
        one.generation and finished[one.session] != one.labels_key and one.address not in failed for one in entries
    )
    jobs = []
    for entry in archive.catalog.kept():
        in_scope = request.reextract or not request.inputs or entry.session in planned.sources
        if not in_scope or entry.address in planned.failures:
            continue
        if request.reextract or entry.session in relabelled:
            entry = entry.with_choices(request.session_choices)
        if entry.session in relabelled and not resuming:
            entry = replace(entry, generation=entry.generation + 1)
        if request.reextract or not entry.is_finished(finished):
            entry = keyed(entry, recipe, chunk_seconds)
        archive.catalog.put(entry)
        if not entry.is_finished(finished):
            source = planned.sources.get(entry.session, entry.recording.source)
            jobs.append(Job(entry, source, settings_of(entry, recipe), FeatureStore(archive.root)))
    return _readable(jobs, planned)


def _to_relabel(request: Request, planned: Plan, archive: Archive) -> Collection[str]:
    chosen = set(archive.select(request.sessions, request.since, request.until) if request.relabel else ())
    return chosen & planned.sources.keys() if request.inputs and not request.reextract else chosen


def _readable(jobs: list[Job], planned: Plan) -> list[Job]:
    """A session that was not among the inputs is decoded only if its file is still the one that was planned."""
    unseen = [job for job in jobs if job.entry.session not in planned.sources and job.work.missing_spans(job.entry)]
    lost = {entry.session: entry for entry in out_of_reach([job.entry for job in unseen])}
    for entry in lost.values():
        fault = TransientError("it has moved or changed, or its address was signed; name it as an input")
        planned.fail(entry.recording.source, entry.stamp, "plan", fault)
    return [job for job in jobs if job.entry.session not in lost]
