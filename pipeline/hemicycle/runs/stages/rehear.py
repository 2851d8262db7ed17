"""Hear again: label a whole session in memory, erased stretches included. Nothing is stored."""

from dataclasses import replace

from msgspec import structs

from hemicycle.core.labelling import Labelling
from hemicycle.core.rows import Features
from hemicycle.interfaces.extractor import ChunkInput, extract_all
from hemicycle.media.recording import Chunk
from hemicycle.models.files import ModelFiles
from hemicycle.runs.stages.fit import added
from hemicycle.runs.stages.job import Job
from hemicycle.runs.stages.label import tidied


def rehear(models: ModelFiles, job: Job) -> Labelling:
    """Only times leave the worker. A count of speakers is ignored, as it could force two people into one."""
    method = replace(job.method, settings=structs.replace(job.settings, speakers=None))
    chunks = (ChunkInput(Chunk(job.recording, *span), models) for span in job.entry.spans())
    features = Features.join(extract_all(method.extractors(), chunk) for chunk in chunks)
    scatters = added([job.store.latest_fit().total, method.tagged(method.thread(features))])
    projections = method.fit(method.usable(scatters)) if job.settings.projection else {}
    found = tidied(method.label(features, projections), job)
    return Labelling(found.turns, tracks=found.tracks)
