"""Comparing new and changed files with known recordings by their sound.

A sampled fingerprint only suggests that two files are one. Where it matters, the sound is decoded to prove it, or to
find where a file that replaced another still has the same sound.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from dataclasses import replace as changed
from functools import cached_property
from pathlib import PurePosixPath

from msgspec.structs import replace

from hemicycle.archive.entry import Entry, Erasure, SourceFile, digest
from hemicycle.archive.outline import Outline, fits_turns, same_sound
from hemicycle.archive.outline_store import OutlineStore
from hemicycle.archive.reader import Archive
from hemicycle.core.addresses import redact
from hemicycle.core.intervals import Intervals, seconds
from hemicycle.core.needs import Needs
from hemicycle.core.progress import Progress, clock, counted, log
from hemicycle.core.time_maps import UNCHANGED, TimeMap, chained, covered
from hemicycle.engines.base import Engine
from hemicycle.errors import HemicycleError, TransientError
from hemicycle.identity.decisions.log import Log
from hemicycle.identity.decisions.records import Records
from hemicycle.identity.decisions.sessions import StoredPart
from hemicycle.media.recording import Recording
from hemicycle.runs.inputs.recognise import ProbedInput
from hemicycle.runs.inputs.stamps import out_of_reach

_SAME_LENGTH_SECONDS = 1.0
_MOST_CANDIDATES = 8  # of the sessions that a file at a new place is compared with


@dataclass(frozen=True)
class Answers:
    """The sessions of which the user has said whether a changed file holds the same recording."""

    same: Collection[str] = ()
    new: Collection[str] = ()


def listen(task: tuple[Recording, Intervals]) -> Outline:
    """A task: the outline of a recording, decoded in these chunks."""
    from hemicycle.media.audio import read_sound

    recording, spans = task
    return Outline.join([Outline.of(read_sound(recording, *span), span) for span in spans])


@dataclass
class Comparison:
    archive: Archive
    answers: Answers
    failures: dict[str, HemicycleError] = field(default_factory=dict)  # by source
    _outlines: dict[str, Outline] = field(default_factory=dict)  # by source

    def compared(
        self, fresh: Sequence[ProbedInput], unchanged: Collection[str], engine: Engine, progress: Progress
    ) -> list[ProbedInput]:
        """The fresh inputs with proven fingerprints, and with what they keep of a session that they replace.

        `unchanged` has the fingerprints of the other inputs. Those that fail or are held back go to `failures`.
        """
        samples = Counter(seen.sample for seen in fresh)
        unsure = [seen for seen in fresh if not self._is_untouched(seen, samples[seen.sample])]
        formers = {seen.input.source: self._formers(seen) for seen in unsure}
        self._listen(
            [
                one
                for one in unsure
                if samples[one.sample] > 1 or one.sample in self._twins or formers[one.input.source]
            ],
            engine,
            progress,
        )
        taken: dict[str, Outline] = {}
        proven = [self._proven(seen, taken) for seen in fresh if seen.input.source not in self.failures]
        present = {*unchanged, *(seen.fingerprint for seen in proven)}
        known, results = {entry.file.fingerprint for entry in self.archive.catalog}, []
        for seen in proven:
            candidates = [] if seen.fingerprint in known else formers.get(seen.input.source, [])
            free = (
                one
                for one in candidates
                if one.erasure.whole or seen.input.session or one.file.fingerprint not in present
            )
            if former := next((one for one in free if self._is_in_place(seen, one) or self._holds(seen, one)), None):
                present.add(former.file.fingerprint)
                seen = self._replacing(seen, former)
            results += [] if seen.input.source in self.failures else [seen]
        return results

    @cached_property
    def _twins(self) -> dict[str, list[Entry]]:
        twins = defaultdict(list)
        for entry in self.archive.catalog:
            twins[entry.file.sampled].append(entry)
        return dict(twins)

    @cached_property
    def _entries(self) -> list[Entry]:
        return list(self.archive.catalog)

    @cached_property
    def _by_address(self) -> dict[str, Entry]:
        return {entry.file.address: entry for entry in self._entries}

    @cached_property
    def _store(self) -> OutlineStore:
        return OutlineStore(self.archive.root)

    @cached_property
    def _log(self) -> Log:
        return Records(self.archive).log()

    def _is_untouched(self, seen: ProbedInput, alike: int) -> bool:
        """A known file with its old size and time, at its old place or moved from it."""
        twins = [one for one in self._twins.get(seen.sample, ()) if one.file.stamp == seen.stamp]
        if any(one.file.address == digest(seen.input.source) for one in twins):
            return True
        return alike == 1 and len(twins) == 1 and bool(out_of_reach(twins))

    def _is_in_place(self, seen: ProbedInput, entry: Entry) -> bool:
        return entry.session == seen.input.session or entry.file.address == digest(seen.input.source)

    def _formers(self, seen: ProbedInput) -> list[Entry]:
        """The session with its id or place. Else those of its name or length that were forgotten, or have no file."""
        given, address = seen.input.session, digest(seen.input.source)
        if own := self.archive.catalog.get(given) if given else self._by_address.get(address):
            return [own]
        stem, duration = PurePosixPath(redact(seen.input.source)).stem, seen.recording.duration
        similar = [
            one
            for one in self._entries
            if (one.erasure.whole or not given)
            and (one.session == stem or abs(one.recording.duration - duration) < _SAME_LENGTH_SECONDS)
        ]
        similar.sort(
            key=lambda one: (one.session != stem, not one.erasure.whole, abs(one.recording.duration - duration))
        )
        return out_of_reach(similar[:_MOST_CANDIDATES])

    def _listen(self, inputs: Sequence[ProbedInput], engine: Engine, progress: Progress) -> None:
        tasks = []
        for seen in (seen for seen in inputs if seen.recording.sound):
            # Checksums are equal only for equal chunks.
            like = next(iter(self._twins.get(seen.sample, ())), Entry("", "", SourceFile("", "", ""), seen.recording))
            tasks.append((replace(seen.recording, source=seen.input.source), like.spans()))
        if not tasks:
            return
        progress.begin(f"Comparing the sound of {counted(len(tasks), 'new or changed file')}", len(tasks))
        needs = Needs(1 << 29, 1800 + max(recording.duration for recording, _ in tasks))
        for (recording, _), outcome in engine.map(listen, tasks, needs):
            if isinstance(outcome.result, HemicycleError):
                self.failures[recording.source] = outcome.result
            else:
                self._outlines[recording.source] = outcome.result
            progress.advance()

    def _proven(self, seen: ProbedInput, taken: dict[str, Outline]) -> ProbedInput:
        """The fingerprint is a known one only for the same sound. `taken` has the outlines of new fingerprints."""
        twins, outline = self._twins.get(seen.sample, []), self._outlines.get(seen.input.source)
        twins = sorted(twins, key=lambda one: (one.file.stamp != seen.stamp, not self._is_in_place(seen, one)))
        for twin in twins:
            if not (outline and (stored := self._store.read(twin.file.fingerprint))):
                return changed(seen, fingerprint=twin.file.fingerprint)  # there is nothing more to compare
            if stored.is_exactly(outline):
                return changed(seen, fingerprint=twin.file.fingerprint)
        if not outline:
            return seen
        if not twins and taken.setdefault(seen.sample, self._store.read(seen.sample) or outline).is_exactly(outline):
            return seen
        return changed(seen, fingerprint=digest(seen.sample, *outline.checksums.values()))

    def _holds(self, seen: ProbedInput, entry: Entry) -> bool:
        """Whether a file at a new place is mostly this session's recording, or has most of it."""
        old, new = self._store.read(entry.identity), self._outlines.get(seen.input.source)
        if not (old and new):  # then its name and its length must both fit
            is_as_long = abs(entry.recording.duration - seen.recording.duration) < _SAME_LENGTH_SECONDS
            return is_as_long and entry.session == PurePosixPath(redact(seen.input.source)).stem
        same = same_sound(old, new)
        return max(old.share_within([piece[:2] for piece in same]), new.share_within(covered(same))) > 0.5

    def _replacing(self, seen: ProbedInput, old: Entry) -> ProbedInput:
        if old.erasure.whole:
            return changed(seen, replaces=old.session)
        decided = {one.recordings[old.session] for one in self._log.decisions if old.session in one.recordings}
        new, is_answered = self._outlines.get(seen.input.source), old.session in {*self.answers.same, *self.answers.new}
        direct = {one: self._told(one, new) for one in {old.identity, *old.earlier} - {seen.fingerprint}}
        if (last := direct[old.identity]) is None:
            last = UNCHANGED if old.session in self.answers.same else [] if is_answered else self._by_turns(old, new)
        maps = {
            one: chained(old.earlier.get(one, UNCHANGED), last or []) if same is None else same
            for one, same in direct.items()
        }
        if last is None and any(same is None and one in decided for one, same in direct.items()):
            self.failures[seen.input.source] = TransientError(
                f"it has changed, and its sound does not tell whether it is still the recording of {old.session}, so "
                f"that session is left as it was. Add --same-recording {old.session} to keep its names, corrections "
                f"and erasures, or --new-recording {old.session} to start afresh"
            )
            return seen
        entry = replace(old, file=SourceFile("", "", seen.fingerprint), earlier=maps, erasure=Erasure())
        entry = self._log.with_erasures(entry)
        _report(old.session, [UNCHANGED if one == seen.fingerprint else maps.get(one, []) for one in decided])
        return changed(seen, replaces=old.session, earlier=maps, erasure=replace(entry.erasure, is_pending=False))

    def _told(self, identity: str, new: Outline | None) -> TimeMap | None:
        """None if the outlines cannot tell."""
        if not (new and (old := self._store.read(identity))):
            return None
        return same_sound(old, new) or ([] if old.is_telling and new.is_telling else None)

    def _by_turns(self, old: Entry, new: Outline | None) -> TimeMap | None:
        turns = [turn.span for turn in StoredPart(self.archive, old.part).found(old.session)]
        if not (new and fits_turns(new, turns)):
            return None
        return [(0.0, old.recording.duration, 0.0)]


def _report(session: str, maps: Sequence[TimeMap]) -> None:
    """`maps` are from the versions on which decisions were made."""
    if all(same == UNCHANGED for same in maps):
        return
    if kept := covered([piece for same in maps if same != UNCHANGED for piece in same]):
        log.warning("Session %s has changed; decisions hold in the %s that are the same", session, clock(seconds(kept)))
    elif UNCHANGED not in maps:
        log.warning("Session %s has a new recording, so it is named afresh, unless the old one is put back", session)
