"""Erase: take what was forgotten out of the stored features, and out of all that was made from them."""

from msgspec.structs import replace

from hemicycle.archive.store import FeatureStore
from hemicycle.archive.writer import Writer
from hemicycle.engines.base import Engine
from hemicycle.identity.decisions.state import read_log
from hemicycle.identity.erasure.new_speech import unsearched
from hemicycle.runs.stages.fit import fit, fitting_method
from hemicycle.runs.stages.job import Job, method_of, present_keys
from hemicycle.runs.stages.thread import thread


def erase_features(archive: Writer, engine: Engine) -> None:
    """Finish every pending erasure: rewrite chunks and scatters, fit the projection again, and delete the old ones."""
    if not (pending := [entry for entry in archive.catalog if entry.erasure.is_pending]):
        return
    store, log, finished = FeatureStore(archive.root), read_log(archive), archive.finished_keys()
    # The new part of a file that grew may hold the forgotten voice, so it is extracted again once it has been searched.
    dropped = {
        one.session for one in pending if one.erasure.whole or (one.session not in finished and unsearched(one, log))
    }
    kept = [entry for entry in archive.catalog.kept() if entry.session not in dropped]
    if recipe := archive.recipe:
        jobs = [Job(entry, "", method_of(entry, recipe), store) for entry in pending if entry.session not in dropped]
        for _, outcome in engine.map(_erase, jobs):
            outcome.unwrap()
        if store.latest_fit().version:
            members = frozenset(store.scatter_keys().intersection(entry.scatter_key for entry in kept))
            store.discard_projections_before(fit(store, members, fitting_method(kept, recipe), engine))
    store.discard_all_but(kept)
    for entry in pending:
        archive.catalog.put(replace(entry, erasure=replace(entry.erasure, is_pending=False)))
    archive.save_catalog()


def _erase(job: Job) -> None:
    """Outdated features cannot be threaded by today's code, so their session leaves the projection."""
    store, entry = job.store, job.entry
    for key in entry.keys.stored:
        for span in set(entry.spans()).difference(store.missing_spans(entry, [key])):
            store.write_chunk(entry, key, span, store.read_chunk(entry, key, span))
    if entry.keys.features == present_keys(entry, job.method) and not store.missing_spans(entry):
        thread(job)
