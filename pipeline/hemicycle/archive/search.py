"""Finding a phrase in an archive's words."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from hemicycle.archive.by_session import person_names
from hemicycle.archive.occurrences import WordsFile, occurrences
from hemicycle.archive.reader import Archive
from hemicycle.archive.speaker_filter import allowed_speakers
from hemicycle.core.rows import Array
from hemicycle.core.terms import ends_sentence, joined, terms
from hemicycle.errors import UsageError

_CONTEXT_WORDS = 30  # the most that is shown on each side of the phrase
_PARTS_AT_ONCE = 8


class Hit(NamedTuple):
    session: str
    date: date | None
    start: float  # of the phrase
    end: float
    speaker: int | None
    person: int | None
    name: str | None
    party: str | None
    sentence: str
    phrase: str  # as the sentence has it


@dataclass(frozen=True)
class Matches:
    hits: list[Hit]
    total: int  # which is more than the hits if there was a limit


def search(
    archive: Archive,
    phrase: str,
    *,
    person: str | int | None = None,
    party: str | None = None,
    sessions: Sequence[str] = (),
    since: date | None = None,
    until: date | None = None,
    limit: int | None = 20,
) -> Matches:
    """Where these whole words were said in a row, whatever their case, accents and punctuation.

    `person` is a name or some words of it, an official id, or a person's number. Hits come in the order that their
    parts were added to the archive, and then by session and time.
    """
    if not (wanted := terms(phrase)):
        raise UsageError(f"{phrase!r} has no word to search for")
    chosen, days = set(archive.select(sessions, since, until)), archive.days()
    names, allowed = person_names(archive), allowed_speakers(archive, person, party)

    def find(part: str) -> tuple[WordsFile, int, Array]:
        words, first, last = occurrences(archive, part, wanted)
        kept = np.flatnonzero(words.is_said_by(first, chosen, allowed))
        return words, len(kept), np.c_[first[kept[:limit]], last[kept[:limit]]]

    parts, hits = list(archive.parts("words")), list[Hit]()
    total = word_count = 0
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _PARTS_AT_ONCE)) as pool:
        for at in range(0, len(parts), _PARTS_AT_ONCE):  # which bounds the files that are open
            some = parts[at : at + _PARTS_AT_ONCE]
            for part, (words, count, matches) in zip(some, pool.map(find, some), strict=True):
                total, word_count = total + count, word_count + words.count
                hits += _hits(archive, part, words, matches[: limit and limit - len(hits)], days, names)
    if not word_count:
        raise UsageError(
            f"{archive.root} has no words yet; add them with `hemicycle run --transcribe` or --transcripts"
        )
    return Matches(hits, total)


def _hits(
    archive: Archive,
    part: str,
    words: WordsFile,
    matches: Array,
    days: dict[str, date | None],
    names: dict[int, str | None],
) -> Iterator[Hit]:
    if not len(matches):
        return
    speakers = {(row["session"], row["speaker"]): row for row in archive.read_part("speakers", part).to_pylist()}
    for first, last in matches.tolist():
        offset = max(first - _CONTEXT_WORDS, 0)
        near = words.rows(offset, last + 1 + _CONTEXT_WORDS).to_pydict()
        said = slice(first - offset, last + 1 - offset)
        voices = list(zip(near["session"], near["speaker"], strict=True))
        (session, speaker), about = voices[said.start], speakers.get(voices[said.start], {})
        yield Hit(
            session,
            days[session],
            near["start"][said.start],
            max(near["end"][said]),
            speaker,
            about.get("person"),
            names.get(about.get("person", 0)),
            about.get("party"),
            _sentence(near["word"], voices, said),
            joined(near["word"][said]),
        )


def _sentence(words: list[str], voices: Sequence[object], phrase: slice) -> str:
    def goes_on(after: int) -> bool:
        return 0 <= after < len(words) - 1 and voices[after] == voices[after + 1] and not ends_sentence(words[after])

    first, last = phrase.start, phrase.stop - 1
    while goes_on(first - 1):
        first -= 1
    while goes_on(last):
        last += 1
    is_cut = phrase.start - first == _CONTEXT_WORDS, last + 1 - phrase.stop == _CONTEXT_WORDS
    return "… " * is_cut[0] + joined(words[first : last + 1]) + " …" * is_cut[1]
