"""Which sessions a run must work on. Nothing here writes, so a dry run takes the same steps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from hemicycle.archive.entry import Entry, digest
from hemicycle.archive.failures import Failures, read_failures
from hemicycle.archive.header import Recipe, read_header
from hemicycle.archive.reader import Archive
from hemicycle.archive.store import FeatureStore
from hemicycle.core.progress import Progress
from hemicycle.engines.base import Engine
from hemicycle.errors import TransientError, UsageError
from hemicycle.interfaces.method import Method
from hemicycle.interfaces.registry import labelling_choices
from hemicycle.runs.driver.request import Request
from hemicycle.runs.driver.visibility import require_on_driver
from hemicycle.runs.inputs.changes import Comparison
from hemicycle.runs.inputs.discover import discover
from hemicycle.runs.inputs.manifest import Input
from hemicycle.runs.inputs.stamps import out_of_reach
from hemicycle.runs.stages.job import Job, keyed, method_of, models_used
from hemicycle.runs.stages.plan import Plan, plan


def find_inputs(request: Request, engine: Engine) -> Sequence[Input]:
    """The recordings that the request names. There may be none only if the archive exists."""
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
    """Enter the inputs in the catalog, in memory. Those that were bad before are passed over unless they changed."""
    known_bad = {} if request.retry_failed or request.reextract else read_failures(archive)
    answers = request.same_recording, request.new_recording
    archive.require_known(chain(*answers))
    return plan(inputs, Comparison(archive, *answers), request.session_choices, known_bad, engine, progress)


@dataclass
class Scope:
    """The sessions that a run is about: its inputs, or without any the whole archive, less those that have failed."""

    request: Request
    planned: Plan
    archive: Archive
    _methods: dict[str, Method] = field(default_factory=dict)  # most sessions have the same settings

    def entries(self) -> list[Entry]:
        is_all = self.request.reextract or not self.request.inputs
        return [
            entry
            for entry in self.archive.catalog.kept()
            if (is_all or entry.session in self.planned.sources) and entry.file.address not in self.planned.failures
        ]

    def has_pictures(self) -> bool:
        """Whether any session has a picture that its settings do not leave out."""
        return any(
            entry.recording.picture and (entry.choices | self.request.choices).get("modality") != "audio"
            for entry in self.entries()
        )

    def schedule(self, recipe: Recipe) -> tuple[list[Job], list[Job]]:
        """Key the sessions in the catalog. Returns those whose labels are missing or out of date, and the finished."""
        finished = self.archive.finished_keys()
        entries = self._as_requested(finished)
        outdated = self._by_other_models(entries, recipe)
        waiting, done = list[Job](), list[Job]()
        for entry in entries:
            method = self._method(entry, recipe)
            if self.request.reextract or entry.session in outdated or not entry.is_finished(finished):
                entry = keyed(entry, method, recipe, self._chunk_seconds)
            self.archive.catalog.put(entry)
            source = self.planned.sources.get(entry.session, entry.recording.source)
            job = Job(entry, source, method, FeatureStore(self.archive.root))
            (done if entry.is_finished(finished) else waiting).append(job)
        unnamed = (job for job in waiting if job.entry.session not in self.planned.sources)
        lost = self.fail_unreachable(job.entry for job in unnamed if job.store.missing_spans(job.entry))
        return [job for job in waiting if job.entry.session not in lost], done

    def fail_unreachable(self, entries: Iterable[Entry]) -> set[str]:
        """Fail, and return, those of these sessions that cannot be decoded."""
        lost = self._unreachable(entries)
        for entry in lost:
            fault = TransientError("it has moved or changed, or its address was signed; name it as an input")
            self.planned.fail(entry.recording.source, entry.file.stamp, "plan", fault)
        return {entry.session for entry in lost}

    def _unreachable(self, entries: Iterable[Entry]) -> list[Entry]:
        """Those that are not among the inputs, and whose file is no longer the one that was planned."""
        return out_of_reach([entry for entry in entries if entry.session not in self.planned.sources])

    def _as_requested(self, finished: Mapping[str, str]) -> list[Entry]:
        """The entries with the request's settings, and with a new generation where they are to be relabelled.

        Inputs have their settings already. Without inputs, those of optional extractors apply to all sessions.
        """
        request, choices = self.request, self.request.session_choices
        relabelled = set(self.archive.select(request.sessions, request.since, request.until) if request.relabel else ())
        if request.inputs and not request.reextract:
            relabelled &= self.planned.sources.keys()
        for_all = request.reextract or not (request.inputs or request.relabel or labelling_choices(choices))
        is_resuming = self._is_interrupted(relabelled, finished)
        entries = []
        for entry in self.entries():
            if for_all or entry.session in relabelled:
                entry = entry.with_choices(choices)
            if entry.session in relabelled and not is_resuming:
                entry = entry.with_keys(generation=entry.keys.generation + 1)
            entries.append(entry)
        return entries

    def _is_interrupted(self, relabelled: Iterable[str], finished: Mapping[str, str]) -> bool:
        """Whether an earlier relabelling of these sessions has yet to end, and so is only to be resumed."""
        failed = read_failures(self.archive)
        return any(
            one.keys.generation and finished[one.session] != one.labels_key and one.file.address not in failed
            for one in map(self.archive.catalog.__getitem__, relabelled)
        )

    def _by_other_models(self, entries: Iterable[Entry], recipe: Recipe) -> set[str]:
        """The sessions that used a model which the recipe has replaced, and whose recordings can be decoded again."""
        other = [
            one for one in entries if one.keys.models not in (None, models_used(one, self._method(one, recipe), recipe))
        ]
        return {entry.session for entry in other} - {entry.session for entry in self._unreachable(other)}

    def _method(self, entry: Entry, recipe: Recipe) -> Method:
        if (key := digest(recipe, entry.choices)) not in self._methods:
            self._methods[key] = method_of(entry, recipe)
        return self._methods[key]

    @cached_property
    def _chunk_seconds(self) -> float:
        return self.request.settings.chunk_seconds
