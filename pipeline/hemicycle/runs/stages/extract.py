"""Extract: decode one chunk, and store its features."""

from hemicycle.core.intervals import Interval
from hemicycle.core.recording import Chunk
from hemicycle.engines.task import Needs
from hemicycle.models.files import Models
from hemicycle.runs.stages.job import Job

_MEMORY = 3 << 29
_SLOWEST_PACE = 6  # seconds of work per second of media, past which the decoder counts as hung
_START_UP_SECONDS = 120


def extract(models: Models, task: tuple[Job, Interval]) -> None:
    job, span = task
    job.work.write_chunk(job.entry, span, job.method.extract(Chunk(job.recording, *span), job.settings, models))


def extraction_needs(longest_chunk: float) -> Needs:
    return Needs(_MEMORY, _START_UP_SECONDS + _SLOWEST_PACE * longest_chunk)
