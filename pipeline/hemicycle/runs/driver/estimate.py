"""A dry run: what a run would do, and roughly what it would cost. Nothing is written or downloaded."""

from dataclasses import dataclass
from itertools import chain

from hemicycle.archive.failures import Failure
from hemicycle.archive.header import Header, read_header
from hemicycle.archive.reader import Archive
from hemicycle.archive.schemas import FORMAT_VERSION
from hemicycle.core.progress import Progress
from hemicycle.core.storage import Location
from hemicycle.engines.base import Engine
from hemicycle.runs.driver.failures import FailureLog
from hemicycle.runs.driver.optional import extractor_of, pending_optional
from hemicycle.runs.driver.recipe import choose_recipe
from hemicycle.runs.driver.request import Request
from hemicycle.runs.driver.schedule import Scope, find_inputs, plan_run, to_retry
from hemicycle.runs.driver.visibility import required_on_workers
from hemicycle.runs.stages.extract import Extraction, method_extractions

# From `python -m benchmarks costs`, on a processor with bfloat16. These are per second of media.
_SOUND_CORE_SECONDS = 0.0065
_PICTURE_CORE_SECONDS = 0.0008
_CORE_SECONDS_PER_PIXEL = 4.9e-10
_SOUND_BYTES = 455
_PICTURE_BYTES = 745
# Per session and stream, however short: its scatters, and the tasks' overheads.
_STREAM_CORE_SECONDS, _STREAM_BYTES = 0.05, 600_000
_START_UP_SECONDS = 2


@dataclass(frozen=True)
class Estimate:
    sessions: int  # still to do
    finished: int
    duplicates: int
    failures: list[Failure]
    media_seconds: float  # still to decode
    core_seconds: float
    storage_bytes: float

    def seconds_on(self, cores: int) -> float:
        return _START_UP_SECONDS * bool(self.sessions) + self.core_seconds / cores


class _NewArchive(Archive):
    """The empty one that a run would create."""

    def __init__(self, root: Location) -> None:
        self.root, self.header, self.recipe = root, Header(FORMAT_VERSION), None


def estimate(request: Request, engine: Engine, progress: Progress) -> Estimate:
    inputs = find_inputs(request, engine)
    archive = Archive(request.out.uri) if read_header(request.out) else _NewArchive(request.out)
    # Whether the hub would give the face models is not known, so an archive is taken to keep what it has.
    recipe = choose_recipe(request, archive.recipe, dry_run=True, has_pictures=not archive.recipe)
    failures = FailureLog(archive, request.inputs)
    with required_on_workers(engine, [item.source for item in inputs]):
        planned = plan_run(request, inputs or to_retry(request, failures.standing), archive, engine, progress)
    jobs, finished = Scope(request, planned, archive).schedule(recipe)
    keys = archive.finished_keys()
    entries = [archive.catalog[session] for session in planned.sources] if inputs else archive.catalog.kept()
    tasks = [task for job in jobs for task in method_extractions(job)]
    heard = sum(task.seconds for task in _decoding("sound", tasks))
    seen = [
        (task.seconds, picture) for task in _decoding("picture", tasks) if (picture := task.chunk.recording.picture)
    ]
    watched = sum(seconds for seconds, _ in seen)
    pixels = sum(seconds * picture.width * picture.height * picture.frame_rate for seconds, picture in seen)
    streams = sum(bool(job.recording.sound) + bool(job.recording.picture) for job in jobs) if tasks else 0
    pending = pending_optional([*jobs, *finished])
    optional = [(job, extractor_of(name, job)) for name, own in pending.items() for job in own]
    core_seconds = heard * _SOUND_CORE_SECONDS + streams * _STREAM_CORE_SECONDS
    core_seconds += watched * _PICTURE_CORE_SECONDS + pixels * _CORE_SECONDS_PER_PIXEL
    return Estimate(
        sessions=len({job.entry.session for job in chain(jobs, *pending.values())}),
        finished=sum(entry.is_finished(keys) for entry in entries),
        duplicates=len(planned.duplicates),
        failures=failures.listed(planned.failures),
        media_seconds=sum(task.seconds for task in tasks),
        core_seconds=core_seconds + sum(job.entry.recording.duration * one.pace() for job, one in optional),
        storage_bytes=heard * _SOUND_BYTES + watched * _PICTURE_BYTES + streams * _STREAM_BYTES,
    )


def _decoding(stream: str, tasks: list[Extraction]) -> list[Extraction]:
    return [task for task in tasks if any(one.streams[0] == stream for one in task.extractors.values())]
