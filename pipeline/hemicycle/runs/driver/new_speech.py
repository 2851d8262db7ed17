"""Extending erasures to the new part of a recording that grew, before any of its features are stored."""

from dataclasses import replace
from functools import partial, reduce

from msgspec import structs

from hemicycle.core.intervals import seconds
from hemicycle.core.labelling import Labelling
from hemicycle.core.needs import Needs
from hemicycle.core.progress import log
from hemicycle.core.rows import Features
from hemicycle.core.wording import clock, counted
from hemicycle.identity.decisions.log import locked
from hemicycle.identity.decisions.state import read_log
from hemicycle.identity.erasure.new_speech import forgotten_in_new_part, unsearched
from hemicycle.identity.erasure.stores import extend_erasure
from hemicycle.interfaces.extractor import ChunkInput, extract_all
from hemicycle.media.recording import Chunk
from hemicycle.models.files import ModelFiles
from hemicycle.runs.driver.batch import Batch
from hemicycle.runs.stages.fit import added
from hemicycle.runs.stages.job import Job
from hemicycle.runs.stages.label import tidied


def erase_new_speech(batch: Batch) -> None:
    """The batch's jobs get the extended erasures. One that cannot be searched leaves the batch."""
    archive = batch.context.archive
    if not (erased := [job for job in batch.jobs if job.entry.erasure.heard and job.store.missing_spans(job.entry)]):
        return
    decisions = read_log(archive)
    if not (grown := [job for job in erased if unsearched(job.entry, decisions)]):
        return
    sessions = counted(len(grown), "changed session")
    batch.context.progress.begin(f"Listening for forgotten people in {sessions}", len(grown))
    extractors = [one for job in grown for one in job.method.extractors() if one.applies_to(job.recording)]
    longest = max(job.entry.recording.duration for job in grown)
    needs = reduce(Needs.then, {one.name: one.needs(longest) for one in extractors}.values())
    task = partial(_label_in_memory, batch.context.models(extractors))
    for job, found in batch.results("extract", task, grown, needs):
        with locked(archive.root) as lock:
            more = forgotten_in_new_part(job.entry, decisions := read_log(archive, lock), found)
            extend_erasure(archive, decisions, [(job.entry, one) for one in more])
        if spoken := sum(seconds(one.spans) for one in more):
            log.warning("Erased %s more of forgotten people's speech in %s", clock(spoken), job.entry.session)
    batch.jobs = [replace(job, entry=archive.catalog[job.entry.session]) for job in batch.jobs]


def _label_in_memory(models: ModelFiles, job: Job) -> Labelling:
    """A task: the turns and tracks of the whole recording, erased stretches included. Only times leave the worker.

    A count of speakers is ignored, as it could force two people into one.
    """
    method = replace(job.method, settings=structs.replace(job.settings, speakers=None))
    chunks = (ChunkInput(Chunk(job.recording, *span), models) for span in job.entry.spans())
    features = Features.join(extract_all(method.extractors(), chunk) for chunk in chunks)
    job.require_unchanged()
    scatters = added([job.store.latest_fit().total, method.tagged(method.thread(features))])
    projections = method.fit(method.usable(scatters)) if job.settings.projection else {}
    found = tidied(method.label(features, projections), job)
    return Labelling(found.turns, tracks=found.tracks)
