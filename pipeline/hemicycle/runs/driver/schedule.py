"""Which sessions a run must work on. Nothing here writes, so a dry run takes the same steps."""

from collections.abc import Collection, Sequence

from hemicycle.archive.entry import Entry, digest
from hemicycle.archive.failures import Failures, read_failures
from hemicycle.archive.header import Recipe, read_header
from hemicycle.archive.reader import Archive
from hemicycle.archive.store import FeatureStore
from hemicycle.core.progress import Progress
from hemicycle.engines.base import Engine
from hemicycle.errors import TransientError, UsageError
from hemicycle.interfaces.registry import labelling_choices
from hemicycle.runs.driver.request import Request
from hemicycle.runs.driver.visibility import require_on_driver
from hemicycle.runs.inputs.changes import Answers, Comparison
from hemicycle.runs.inputs.discover import discover
from hemicycle.runs.inputs.manifest import Input
from hemicycle.runs.inputs.stamps import out_of_reach
from hemicycle.runs.stages.job import Job, keyed, method_of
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
    answers = Answers(request.same_recording, request.new_recording)
    if unknown := [session for session in (*answers.same, *answers.new) if session not in archive.catalog]:
        raise UsageError(f"{archive.root} has no session {unknown[0]!r}")
    return plan(inputs, Comparison(archive, answers), request.session_choices, known_bad, engine, progress)


def uses_pictures(request: Request, planned: Plan, archive: Archive) -> bool:
    """Whether any session in the run's scope has a picture that its settings do not leave out."""
    return any(
        entry.recording.picture and (entry.choices | request.choices).get("modality") != "audio"
        for entry in archive.catalog.kept()
        if _is_in_scope(entry, request, planned)
    )


def schedule(request: Request, planned: Plan, archive: Archive, recipe: Recipe) -> list[Job]:
    """Key the sessions in the run's scope, and return those whose labels are missing or out of date."""
    finished, relabelled = archive.finished_keys(), _to_relabel(request, planned, archive)
    chunk_seconds = request.settings.chunk_seconds
    # A relabelling that was interrupted goes on, and does not start again.
    failed = read_failures(archive)
    entries = [archive.catalog[session] for session in relabelled]
    resuming = any(
        one.keys.generation and finished[one.session] != one.labels_key and one.file.address not in failed
        for one in entries
    )
    other_faces = _by_another_face_model(archive, recipe)
    jobs = []
    for entry in archive.catalog.kept():
        if not _is_in_scope(entry, request, planned):
            continue
        if (
            request.reextract
            or entry.session in relabelled
            or not (request.inputs or request.relabel or labelling_choices(request.session_choices))
        ):
            entry = entry.with_choices(request.session_choices)
        if entry.session in relabelled and not resuming:
            entry = entry.with_keys(generation=entry.keys.generation + 1)
        redone = entry.session in other_faces and (entry.session in planned.sources or not out_of_reach([entry]))
        if request.reextract or redone or not entry.is_finished(finished):
            entry = keyed(entry, recipe, chunk_seconds)
        archive.catalog.put(entry)
        if not entry.is_finished(finished):
            jobs.append(_job(entry, planned, archive, recipe))
    undecoded = [job for job in jobs if job.entry.session not in planned.sources and job.store.missing_spans(job.entry)]
    return readable(jobs, undecoded, planned)


def finished_jobs(request: Request, planned: Plan, archive: Archive, recipe: Recipe) -> list[Job]:
    """The finished sessions in the run's scope."""
    finished = archive.finished_keys()
    entries = (entry for entry in archive.catalog.kept() if _is_in_scope(entry, request, planned))
    return [_job(entry, planned, archive, recipe) for entry in entries if entry.is_finished(finished)]


def _is_in_scope(entry: Entry, request: Request, planned: Plan) -> bool:
    is_wanted = request.reextract or not request.inputs or entry.session in planned.sources
    return is_wanted and entry.file.address not in planned.failures


def _by_another_face_model(archive: Archive, recipe: Recipe) -> set[str]:
    rows = archive.table("sessions").select(["session", "face_model"]).to_pylist()
    return {row["session"] for row in rows if row["face_model"] not in (None, recipe.face_model)}


def _job(entry: Entry, planned: Plan, archive: Archive, recipe: Recipe) -> Job:
    source = planned.sources.get(entry.session, entry.recording.source)
    return Job(entry, source, method_of(entry, recipe), FeatureStore(archive.root))


def _to_relabel(request: Request, planned: Plan, archive: Archive) -> Collection[str]:
    chosen = set(archive.select(request.sessions, request.since, request.until) if request.relabel else ())
    return chosen & planned.sources.keys() if request.inputs and not request.reextract else chosen


def readable(jobs: list[Job], undecoded: list[Job], planned: Plan) -> list[Job]:
    """A session that was not among the inputs is decoded only if its file is still the one that was planned."""
    lost = {
        entry.session: entry
        for entry in out_of_reach([job.entry for job in undecoded if job.entry.session not in planned.sources])
    }
    for entry in lost.values():
        fault = TransientError("it has moved or changed, or its address was signed; name it as an input")
        planned.fail(entry.recording.source, entry.file.stamp, "plan", fault)
    return [job for job in jobs if job.entry.session not in lost]
