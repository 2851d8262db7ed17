"""Comparing new and changed files with known recordings by their sound.

A sampled fingerprint only suggests that two files are one. Where it matters, the sound is decoded to prove it, or to
find where a file that replaced another still has the same sound.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace as changed
from itertools import chain

from msgspec.structs import replace

from hemicycle.archive.entry import Entry, SourceFile, digest
from hemicycle.archive.outline import Outline, same_sound
from hemicycle.archive.outline_store import OutlineStore
from hemicycle.archive.reader import Archive
from hemicycle.core.intervals import Intervals
from hemicycle.core.needs import Needs
from hemicycle.core.progress import Progress
from hemicycle.core.time_maps import covered
from hemicycle.core.wording import counted
from hemicycle.engines.base import Engine
from hemicycle.errors import HemicycleError
from hemicycle.media.recording import Recording
from hemicycle.runs.inputs.known_files import KnownFiles, is_as_long
from hemicycle.runs.inputs.recognise import ProbedInput
from hemicycle.runs.inputs.replacing import HeldBack, Replacer
from hemicycle.runs.inputs.stamps import out_of_reach


def outline_of(task: tuple[Recording, Intervals]) -> Outline:
    """A task: the outline of a recording, decoded in these chunks."""
    from hemicycle.media.audio import read_sound

    recording, spans = task
    return Outline.join([Outline.of(read_sound(recording, *span), span) for span in spans])


class Comparison:
    def __init__(self, archive: Archive, same: Collection[str] = (), new: Collection[str] = ()) -> None:
        """`same` and `new` are as for `Replacer`."""
        self.archive = archive
        self.failures: dict[str, HemicycleError] = {}  # by source
        self._known, self._replacer = KnownFiles(archive.catalog), Replacer(archive, same, new)
        self._store = OutlineStore(archive.root)
        self._outlines: dict[str, Outline] = {}  # by source

    def compared(
        self, fresh: Sequence[ProbedInput], unchanged: Collection[str], engine: Engine, progress: Progress
    ) -> list[ProbedInput]:
        """The fresh inputs with proven fingerprints, and with what they keep of a session that they replace.

        `unchanged` has the fingerprints of the other inputs. Those that fail or are held back go to `failures`.
        """
        samples = Counter(seen.sample for seen in fresh)
        unsure = self._less_untouched(fresh, samples)
        formers = self._formers(unsure)
        alike = [
            one for one in unsure if samples[one.sample] > 1 or self._known.twins(one) or formers[one.input.source]
        ]
        self._make_outlines(alike, engine, progress)
        taken: dict[str, Outline] = {}
        proven = [self._proven(seen, taken) for seen in fresh if seen.input.source not in self.failures]
        present = {*unchanged, *(seen.fingerprint for seen in proven)}
        known, results = {entry.file.fingerprint for entry in self.archive.catalog}, []
        for seen in proven:
            candidates = [] if seen.fingerprint in known else formers.get(seen.input.source, [])
            free = (one for one in candidates if one.erasure.whole or seen.input.session or one.identity not in present)
            try:
                if former := next((one for one in free if _is_in_place(seen, one) or self._holds(seen, one)), None):
                    present.add(former.identity)
                    seen = self._replacer.replacing(seen, self._outlines.get(seen.input.source), former)
                results.append(seen)
            except HeldBack as error:
                self.failures[seen.input.source] = error
        return results

    def _less_untouched(self, fresh: Sequence[ProbedInput], samples: Counter[str]) -> list[ProbedInput]:
        """Less the known files that have their old size and time, at their old place or moved from it."""
        twins = [[one for one in self._known.twins(seen) if one.file.stamp == seen.stamp] for seen in fresh]
        elsewhere = [
            (seen, own[0] if len(own) == samples[seen.sample] == 1 else None)
            for seen, own in zip(fresh, twins, strict=True)
            if all(one.file.address != seen.input.address for one in own)
        ]
        gone = _gone(twin for _, twin in elsewhere if twin)
        return [seen for seen, twin in elsewhere if not (twin and twin.session in gone)]

    def _formers(self, inputs: Sequence[ProbedInput]) -> dict[str, list[Entry]]:
        """By source, the sessions that it may replace: the one in its place, or else similar ones with no file."""
        own = {seen.input.source: [entry] for seen in inputs if (entry := self._known.in_place(seen))}
        similar = {seen.input.source: self._known.similar(seen) for seen in inputs if seen.input.source not in own}
        gone = _gone(chain.from_iterable(similar.values()))
        return own | {source: [one for one in entries if one.session in gone] for source, entries in similar.items()}

    def _make_outlines(self, inputs: Iterable[ProbedInput], engine: Engine, progress: Progress) -> None:
        tasks = []
        for seen in (seen for seen in inputs if seen.recording.sound):
            # Checksums are equal only for equal chunks.
            like = next(iter(self._known.twins(seen)), Entry("", "", SourceFile("", "", ""), seen.recording))
            tasks.append((replace(seen.recording, source=seen.input.source), like.spans()))
        if not tasks:
            return
        progress.begin(f"Comparing the sound of {counted(len(tasks), 'new or changed file')}", len(tasks))
        needs = Needs(1 << 29, 1800 + max(recording.duration for recording, _ in tasks))
        for (recording, _), outcome in engine.map(outline_of, tasks, needs):
            if isinstance(outcome.result, HemicycleError):
                self.failures[recording.source] = outcome.result
            else:
                self._outlines[recording.source] = outcome.result
            progress.advance()

    def _proven(self, seen: ProbedInput, taken: dict[str, Outline]) -> ProbedInput:
        """The fingerprint is a known one only for the same sound. `taken` has the outlines of new fingerprints."""
        twins, outline = self._known.twins(seen), self._outlines.get(seen.input.source)
        twins = sorted(twins, key=lambda one: (one.file.stamp != seen.stamp, not _is_in_place(seen, one)))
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
            return is_as_long(entry, seen) and entry.session == seen.input.stem
        same = same_sound(old, new)
        return max(old.share_within([piece[:2] for piece in same]), new.share_within(covered(same))) > 0.5


def _is_in_place(seen: ProbedInput, entry: Entry) -> bool:
    return entry.session == seen.input.session or entry.file.address == seen.input.address


def _gone(entries: Iterable[Entry]) -> set[str]:
    """The sessions among these whose file is no longer where it was. Each is looked for once."""
    return {entry.session for entry in out_of_reach(list({entry.session: entry for entry in entries}.values()))}
