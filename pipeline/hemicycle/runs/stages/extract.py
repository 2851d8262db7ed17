"""Extract: decode one chunk, and store the features of each extractor that lacks them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

from hemicycle.archive.outline import Outline
from hemicycle.archive.outline_store import OutlineStore
from hemicycle.core.intervals import Interval
from hemicycle.core.labelling import Turns
from hemicycle.core.needs import Needs
from hemicycle.core.rows import Features
from hemicycle.interfaces.extractor import ChunkInput, Extractor
from hemicycle.media.recording import Chunk, Recording
from hemicycle.models.files import ModelFiles
from hemicycle.runs.stages.job import Job


@dataclass(frozen=True)
class Extraction:
    """One task. Its extractors share the decoded sound."""

    job: Job
    chunk: Chunk
    extractors: Mapping[str, Extractor]  # by key, in the order in which they run
    turns: Turns = field(default_factory=Turns.empty, compare=False)
    cores: int = 1

    @property
    def span(self) -> Interval:
        return self.chunk.start, self.chunk.end

    @property
    def seconds(self) -> float:
        return self.chunk.end - self.chunk.start

    @property
    def needs(self) -> Needs:
        return reduce(Needs.then, (extractor.needs(self.seconds) for extractor in self.extractors.values()))


def extractions(
    job: Job, recording: Recording, extractors: Sequence[Extractor], keys: Mapping[str, str]
) -> Iterator[Extraction]:
    """A task for each chunk that lacks the features under any of these keys, which are by extractor."""
    missing = {name: set(job.store.missing_spans(job.entry, [key])) for name, key in keys.items()}
    for span in job.entry.spans():
        if lacking := {keys[one.name]: one for one in extractors if span in missing.get(one.name, ())}:
            yield Extraction(job, Chunk(recording, *span), lacking)


def method_extractions(job: Job) -> Iterator[Extraction]:
    """The tasks for the chunks that lack features of the job's method."""
    return extractions(job, job.recording, job.method.extractors(), job.entry.keys.features)


def with_spare_cores(tasks: Sequence[Extraction], cores: int) -> list[Extraction]:
    """The tasks of the last round share all of a machine's cores by their lengths, since no others wait for those."""
    last = len(tasks) % cores or cores
    share = cores / max(sum(task.seconds for task in tasks[-last:]), 1)
    return [*tasks[:-last], *(replace(task, cores=max(round(task.seconds * share), 1)) for task in tasks[-last:])]


def extract(models: ModelFiles, task: Extraction) -> None:
    """A task: store each extractor's features of the chunk, and the outline of its sound.

    The file is checked before it is read and before each write, so that nothing of another file is stored.
    """
    entry, store = task.job.entry, task.job.store

    def stored() -> Features:
        keys = [key for key in entry.keys.features.values() if key not in task.extractors]
        return Features.join(store.read_chunk(entry, key, task.span) for key in keys)

    task.job.require_unchanged()
    source = ChunkInput(task.chunk, models, stored, turns=task.turns, erased=entry.erasure.heard, cores=task.cores)
    if any(one.streams[0] == "sound" and one.name in entry.keys.features for one in task.extractors.values()):
        outline = Outline.of(source.samples, task.span)
        task.job.require_unchanged()
        OutlineStore(store.root).write(entry.identity, outline)
    for key, extractor in task.extractors.items():
        source.fresh += (tables := extractor.extract(source))
        task.job.require_unchanged()
        store.write_chunk(entry, key, task.span, Features(*tables))
