"""A whole run. What is left to do is read from the archive, so any run resumes the one before."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from hemicycle.archive.header import Recipe, read_header
from hemicycle.archive.replaced import follow_replacements
from hemicycle.archive.store import FeatureStore
from hemicycle.archive.writer import RUN_METRICS, Writer, table_of, writing
from hemicycle.core.progress import Progress, counted, log
from hemicycle.engines.base import Engine
from hemicycle.errors import UsageError
from hemicycle.identity.edit import catch_up
from hemicycle.identity.linking.stage import link
from hemicycle.identity.linking.voiceprints import ArchiveVoices
from hemicycle.identity.sources.on_screen import name_from_screen
from hemicycle.interfaces.extractor import Extractor
from hemicycle.models.files import ModelFiles
from hemicycle.runs.driver.batch import Batch, batches
from hemicycle.runs.driver.failures import FailureLog
from hemicycle.runs.driver.imports import asked_for, find_imports
from hemicycle.runs.driver.optional import pending_optional, prepare_optional, run_optional
from hemicycle.runs.driver.recipe import check_models, choose_recipe, model_files, shared_through
from hemicycle.runs.driver.request import Request, Summary
from hemicycle.runs.driver.schedule import (
    find_inputs,
    finished_jobs,
    plan_run,
    readable,
    schedule,
    to_retry,
    uses_pictures,
)
from hemicycle.runs.driver.visibility import required_on_workers
from hemicycle.runs.inputs.manifest import Input
from hemicycle.runs.inputs.stamps import out_of_reach
from hemicycle.runs.stages.erase import erase_features
from hemicycle.runs.stages.extract import method_extractions
from hemicycle.runs.stages.fit import fitting_method
from hemicycle.runs.stages.job import Job, method_of
from hemicycle.runs.stages.plan import Plan
from hemicycle.runs.stages.tabulate import described

_LINKING_SHARE = 0.1  # linking reads the whole archive, so within a run it waits for it to grow by this much


def run(request: Request, engine: Engine, progress: Progress) -> Summary:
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
            summary = _Driver(request, recipe, archive, engine, progress).through(inputs)
        summary.seconds = time.perf_counter() - began
        if summary.done:
            figures = {"run_seconds": summary.seconds, "run_media_seconds": summary.media_seconds}
            rows = [{"metric": metric, "value": value} for metric, value in figures.items()]
            archive.write_part("metrics", RUN_METRICS, table_of("metrics", rows))
    catch_up(request.out.uri)
    return summary


@dataclass
class _Driver:
    request: Request
    recipe: Recipe
    archive: Writer
    engine: Engine
    progress: Progress

    def through(self, inputs: Sequence[Input]) -> Summary:
        request, archive, store = self.request, self.archive, FeatureStore(self.archive.root)
        link(archive)  # what a killed run or `name` left undone, before any labels are replaced
        erase_features(archive, self.engine)
        failures = FailureLog(archive, request.inputs)
        inputs = inputs or to_retry(request, failures.standing)
        planned = plan_run(request, inputs, archive, self.engine, self.progress)
        if uses_pictures(request, planned, archive):
            self.recipe = choose_recipe(request, self.recipe)
        imports = list(find_imports(request, planned, archive))
        self._adopt_recipe(planned)
        jobs = schedule(request, planned, archive, self.recipe)
        in_scope = [*jobs, *finished_jobs(request, planned, archive, self.recipe)]
        prepare_optional(in_scope, request.models_folder, imports)
        archive.save_catalog()
        follow_replacements(archive)
        _describe_sessions(archive)
        link(archive)  # sessions may have gone, and a party depends on the date

        failures.trying([*(item.source for item in inputs), *(job.source for job in jobs)])
        failures.save(archive, planned.failures)
        done: list[Job] = []
        linked = 0
        for batch in batches(jobs, request.settings.batch_hours, store.latest_fit().members):
            done += self._finish(batch, planned)
            failures.save(archive, planned.failures)
            if len(done) - linked >= _LINKING_SHARE * (len(archive.catalog) - len(jobs) + linked):
                link(archive)
                linked = len(done)
        link(archive)
        attached = {one.importer.option: new for one in imports if (new := one.attach(archive, self.progress))}
        extended = self._run_optional(planned) | attached
        failures.save(archive, planned.failures)
        if done and (outdated := ArchiveVoices(archive).outdated()):
            log.warning(
                "New speakers are not linked to those of %s with older voice features, until --relabel",
                counted(len(outdated), "session"),
            )
        link(archive)  # decisions that were made meanwhile
        named = name_from_screen(archive)
        erase_features(archive, self.engine)
        store.discard_all_but(archive.catalog.kept())
        return Summary(
            archive.root.uri,
            done=[job.entry.session for job in done],
            extended=extended,
            named=[change.text for change in named],
            unchanged=sorted(
                (planned.sources.keys() - {job.entry.session for job in jobs}).difference(*extended.values())
            ),
            duplicates=planned.duplicates,
            failures=failures.listed(planned.failures),
            undated=sorted(session for session, day in archive.days().items() if not day),
            media_seconds=sum(job.entry.recording.duration for job in done),
        )

    def _finish(self, jobs: list[Job], planned: Plan) -> list[Job]:
        """Returns the jobs that did not fail."""
        batch = Batch(jobs, self.archive, self.engine, self.progress, planned)
        batch.check()
        batch.erase_new_speech(self._models)
        batch.extract([task for job in batch.jobs for task in method_extractions(job)], self._models)
        entries = [*self.archive.catalog.kept(), *(job.entry for job in batch.jobs)]
        version = batch.thread_and_fit(fitting_method(entries, self.recipe))
        batch.label_and_publish(self.recipe, version)
        return batch.jobs

    def _run_optional(self, planned: Plan) -> dict[str, list[str]]:
        """By optional extractor, the sessions that it has now done."""
        pending = pending_optional(finished_jobs(self.request, planned, self.archive, self.recipe))
        tools = self.archive, self.engine, self.progress, planned, self._models
        return {name: run_optional(name, readable(jobs, jobs, planned), *tools) for name, jobs in pending.items()}

    def _models(self, extractors: Iterable[Extractor]) -> ModelFiles:
        models = model_files(extractors, self.request.models_folder)
        return shared_through(self.archive.root, models) if self.engine.address else models

    def _check_models(self) -> None:
        """On as many workers as there will be work for, since loading takes a second that they can spend together."""
        seconds = self.request.settings.chunk_seconds
        chunks = sum(math.ceil(entry.recording.duration / seconds) for entry in self.archive.catalog.kept())
        workers = max(min(chunks, self.engine.workers or 1), 1)
        extractors = self.recipe.method_with({}).extractors()
        for _, outcome in self.engine.map(partial(check_models, extractors), [self._models(extractors)] * workers):
            outcome.unwrap()

    def _adopt_recipe(self, planned: Plan) -> None:
        """Before the old labels are given up, make sure that new ones can be made."""
        stored = self.archive.recipe
        if not (stored and stored.matches(self.recipe)):
            others = [entry for entry in self.archive.catalog.kept() if entry.session not in planned.sources]
            if lost := out_of_reach(others):
                raise UsageError(
                    f"--reextract needs every recording, and {counted(len(lost), 'session')} moved or changed, such as "
                    f"{lost[0].recording.source}. Name the recordings as inputs, or `hemicycle forget` the sessions"
                )
            for entry in self.archive.catalog.kept():
                method_of(entry.with_choices(self.request.session_choices), self.recipe)
                self.archive.catalog.put(entry.with_keys(settings=""))  # or its old scatter would be added in
            self._check_models()
            self.archive.withdraw(self.archive.finished_keys())
            self.archive.save_catalog()
        elif stored.face_model != self.recipe.face_model:
            self._check_models()
        if stored != self.recipe:
            self.archive.set_recipe(self.recipe)


def _describe_sessions(archive: Writer) -> None:
    """Carry a new place, date or manifest column into `sessions`."""
    rows = ((row, row | described(archive.catalog[row["session"]])) for row in archive.table("sessions").to_pylist())
    archive.replace_rows("sessions", {old["session"]: table_of("sessions", [new]) for old, new in rows if new != old})
