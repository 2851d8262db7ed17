"""Erase: take what was forgotten out of the stored features, and out of all that was made from them."""

from collections.abc import Sequence
from dataclasses import dataclass

from hemicycle.archive.entry import Entry
from hemicycle.archive.store import FeatureStore
from hemicycle.archive.writer import Writer
from hemicycle.engines.base import Engine
from hemicycle.runs.stages.fit import fit, fitting_method
from hemicycle.runs.stages.job import Job, method_of, present_keys
from hemicycle.runs.stages.thread import thread


@dataclass(frozen=True)
class StoredFeatureEraser:
    """The `identity.erasure.FeatureEraser` of an archive."""

    archive: Writer
    engine: Engine

    def erase(self, entries: Sequence[Entry]) -> None:
        if recipe := self.archive.recipe:
            jobs = [Job(entry, "", method_of(entry, recipe), FeatureStore(self.archive.root)) for entry in entries]
            for _, outcome in self.engine.map(_erase, jobs):
                outcome.unwrap()

    def purge(self) -> None:
        store, kept = FeatureStore(self.archive.root), self.archive.catalog.kept()
        if self.archive.recipe and store.latest_fit().version:
            members = frozenset(store.scatter_keys().intersection(entry.scatter_key for entry in kept))
            version = fit(store, members, fitting_method(kept, self.archive.recipe), self.engine)
            store.discard_projections_before(version)
        store.discard_all_but(kept)


def _erase(job: Job) -> None:
    """Outdated features cannot be threaded by today's code, so their session leaves the projection."""
    store = job.store
    for entry in job.entry.versions:
        for key in entry.keys.stored:
            for span in set(entry.spans()).difference(store.missing_spans(entry, [key])):
                store.write_chunk(entry, key, span, store.read_chunk(entry, key, span))
    if job.entry.keys.features == present_keys(job.entry, job.method) and not store.missing_spans(job.entry):
        thread(job)
