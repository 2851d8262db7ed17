"""Which records report which sessions, judged by their words and not by their file names."""

from collections.abc import Iterator
from datetime import date
from functools import lru_cache

import numpy as np

from hemicycle.core.progress import log
from hemicycle.core.rows import Array
from hemicycle.core.storage import Location
from hemicycle.core.wording import some
from hemicycle.identity.sources.records.alignment import stem_hashes
from hemicycle.identity.sources.records.files import RecordFiles
from hemicycle.identity.sources.records.record import Record
from hemicycle.identity.sources.records.timing import HeardWords, TimedSpeech, Timing, terms_of, time_speeches

_PHRASE_TERMS = 3
_SKETCH_SIZE = 2000  # phrases that stand for a record: those with the lowest hashes, which are a fair sample
_CANDIDATES = 4  # records that are aligned with each session
# The terms that must agree, and their share of the shorter text. Two sittings share the chair's formulas, so more is
# asked where the dates differ, which may also be a mistake in one of them.
_FIT, _FIT_AGAINST_DATE = (15, 0.25), (100, 0.5)


class RecordMatcher:
    """Reads every record once, so a malformed one raises before any is used, and keeps a sketch of each."""

    def __init__(self, files: RecordFiles) -> None:
        self.files: list[Location] = []
        self.used: set[Location] = set()
        sketches = []
        for file, record in files:
            self.files.append(file)
            sketches.append(_phrases([word for one in record.speeches for word in one.text.split()])[:_SKETCH_SIZE])
        phrases, owners = np.concatenate(sketches), np.repeat(np.arange(len(sketches)), list(map(len, sketches)))
        order = np.argsort(phrases)
        self._phrases, self._owners = phrases[order], owners[order]
        self._read = lru_cache(_CANDIDATES)(files.read)

    def speeches(self, words: HeardWords, day: date | None) -> list[tuple[Record, TimedSpeech]]:
        """A session's speeches in order, from the record that fits best and from any that report other parts of it."""
        timings = [
            (file, record, timing)
            for file in self._candidates(words)
            if (record := self._read(file)) and _fits(timing := time_speeches(record, words), record.day, day)
        ]
        found: list[tuple[Record, TimedSpeech]] = []
        is_reported = np.zeros(len(words.word), bool)
        for file, record, timing in sorted(timings, key=lambda one: -one[2].matches):
            fresh = [one for one in timing.speeches if not is_reported[one.matched].any()]
            if 2 * sum(len(one.matched) for one in fresh) > timing.matches:
                if record.unlisted and file not in self.used:
                    log.warning("No listPerson file beside or above %s has %s", record.name, some(record.unlisted))
                self.used.add(file)
                for one in fresh:
                    is_reported[one.matched[0] : one.matched[-1] + 1] = True
                    found.append((record, one))
        return sorted(found, key=lambda one: one[1].start)

    def _candidates(self, words: HeardWords) -> Iterator[Location]:
        """A phrase counts for less the more records have it."""
        own = _phrases(list(words.word))
        low, high = np.searchsorted(self._phrases, own), np.searchsorted(self._phrases, own, "right")
        votes = np.zeros(len(self.files))
        for first, after in zip(low[high > low], high[high > low], strict=True):
            votes[self._owners[first:after]] += 1 / (after - first) ** 2
        return (self.files[number] for number in np.argsort(-votes, kind="stable")[:_CANDIDATES])


def _phrases(words: list[str]) -> Array:
    return np.unique(stem_hashes(terms_of(words)[0], _PHRASE_TERMS))


def _fits(timing: Timing, reported: date | None, held: date | None) -> bool:
    """A sitting may run past midnight, so its date may be a day off."""
    matches, share = _FIT_AGAINST_DATE if reported and held and abs(reported - held).days > 1 else _FIT
    return timing.matches >= matches and timing.share >= share
