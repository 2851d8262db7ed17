"""Plan: probe each new or changed input, and bring the catalog up to date with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from hemicycle.archive.catalog import Catalog
from hemicycle.archive.entry import Entry, digest
from hemicycle.archive.failures import Failure, Failures
from hemicycle.core.addresses import redact
from hemicycle.core.needs import Needs
from hemicycle.core.progress import Progress, log
from hemicycle.core.settings import Choices, merged
from hemicycle.core.wording import counted
from hemicycle.engines.base import Engine
from hemicycle.errors import BadInput, HemicycleError, TransientError
from hemicycle.media.channels import with_channel
from hemicycle.media.probe import probe
from hemicycle.media.recording import Recording
from hemicycle.media.source import fingerprint
from hemicycle.runs.inputs.changes import Comparison
from hemicycle.runs.inputs.manifest import Input
from hemicycle.runs.inputs.recognise import ProbedInput, recognise
from hemicycle.runs.inputs.stamps import stamps

SoundChoice = tuple[int | str | None, int | str | None]  # the settings `audio_track` and `audio_channel`

_TWO_PROGRAMMES = (
    "The channels of %s carry different sound, so only the first is heard. "
    "--audio-channel 1 takes the second, and --audio-channel mix takes all"
)
_NEEDS = Needs(memory=1 << 29, seconds=1800)


@dataclass
class Plan:
    choices: Choices
    sources: dict[str, str] = field(default_factory=dict)  # the full source of each session among the inputs
    duplicates: dict[str, str] = field(default_factory=dict)  # source -> the session that it repeats
    failures: Failures = field(default_factory=dict)

    def fail(self, source: str, file_stamp: str, stage: str, error: HemicycleError) -> None:
        reason = str(error).replace(source, redact(source))
        passing = not isinstance(error, BadInput)
        failure = Failure(redact(source), stage, reason, passing, digest(source), digest(file_stamp, self.choices))
        self.failures[failure.address] = failure
        log.error("Failed: %s", failure)


def plan(
    inputs: Sequence[Input],
    comparison: Comparison,
    choices: Choices,
    known_bad: Failures,
    engine: Engine,
    progress: Progress,
) -> Plan:
    """Inputs that have not changed are not opened. The archive's catalog is changed in memory only."""
    planned, catalog = Plan(choices), comparison.archive.catalog
    by_address = {address: entry for entry in catalog for address in (entry.file.address, *entry.file.copies)}
    probed: dict[str, ProbedInput] = {}
    changed: dict[str, tuple[Input, str]] = {}
    for item, now in zip(inputs, stamps([item.source for item in inputs]), strict=True):
        address = digest(item.source)
        entry, failure = by_address.get(address), known_bad.get(address)
        if isinstance(now, HemicycleError):
            planned.fail(item.source, "", "plan", TransientError(str(now)))
        elif failure and not failure.passing and failure.stamp == digest(now, choices):
            planned.failures[address] = failure
        elif entry and now == entry.file.copies.get(address, entry.file.stamp) and _same_track(entry, choices):
            probed[item.source] = ProbedInput(item, now, entry.file.sampled, entry.recording, entry.file.fingerprint)
        else:
            changed[item.source] = item, now

    unchanged, fresh = {seen.fingerprint for seen in probed.values()}, []
    moved = _moved(list(changed), catalog, choices, engine)
    for source, entry in moved.items():
        fresh.append(ProbedInput(*changed.pop(source), entry.file.sampled, entry.recording, entry.file.sampled))
    if changed:
        progress.begin(f"Reading {counted(len(changed), 'recording')}", len(changed))
    tasks = [(source, _sound_choice(by_address.get(digest(source)), choices)) for source in changed]
    for (source, (_, channel)), outcome in engine.map(identify, tasks, _NEEDS):
        item, now = changed[source]
        if isinstance(outcome.result, HemicycleError):
            planned.fail(source, now, "plan", outcome.result)
        else:
            fresh.append(ProbedInput(item, now, *outcome.result, fingerprint=outcome.result[0]))
            sound = outcome.result[1].sound
            if channel is None and sound and sound.channel is not None:
                log.warning(_TWO_PROGRAMMES, redact(source))
        progress.advance()
    fresh.sort(key=lambda seen: seen.input.source)
    probed |= {seen.input.source: seen for seen in comparison.compared(fresh, unchanged, engine, progress)}
    for seen in fresh:
        if error := comparison.failures.get(seen.input.source):
            planned.fail(seen.input.source, seen.stamp, "plan", error)

    usable = []
    for seen in (probed[item.source] for item in inputs if item.source in probed):
        if lack := _lack(seen.recording, choices.get("modality")):
            planned.fail(seen.input.source, seen.stamp, "plan", lack)
        else:
            usable.append(seen)
    planned.sources, planned.duplicates = recognise(usable, catalog, choices)
    return planned


def identify(task: tuple[str, SoundChoice]) -> tuple[str, Recording]:
    source, (track, channel) = task
    recording = with_channel(probe(source, track), channel)
    return fingerprint(source, recording.size), replace(recording, source=redact(source))


def _moved(sources: Sequence[str], catalog: Catalog, choices: Choices, engine: Engine) -> dict[str, Entry]:
    """Known recordings under a new name, time or signature. Probing them again could mean reading them whole."""
    known: dict[object, Entry] = {entry.file.sampled: entry for entry in catalog if _same_track(entry, choices)}
    outcomes = engine.map(fingerprint, sources if known else [], _NEEDS)
    return {source: known[found.result] for source, found in outcomes if found.result in known}


def _lack(recording: Recording, modality: str | None) -> BadInput | None:
    if modality == "audio" and not recording.sound:
        return BadInput("it has no sound, which --modality audio needs")
    if modality == "video" and not recording.picture:
        return BadInput("it has no picture, which --modality video needs")
    return None


def _sound_choice(entry: Entry | None, choices: Choices) -> SoundChoice:
    chosen = merged(entry.choices if entry else {}, choices)
    return chosen.get("audio_track"), chosen.get("audio_channel")


def _same_track(entry: Entry, choices: Choices) -> bool:
    return _sound_choice(entry, choices) == _sound_choice(entry, {})
