"""Giving times to the words of a cue that has only a start and an end."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from hemicycle.core.floor import floor_of
from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Array
from hemicycle.core.terms import ends_clause, ends_sentence
from hemicycle.text.words import TimedWord, Words

# How many seconds from its estimated place a change of speaker moves, to fall at each kind of break in the text.
_PULL_OF_MARK, _PULL_OF_SENTENCE, _PULL_OF_CLAUSE = 3.0, 1.2, 0.5
_NOTE = re.compile(r"\[[^\]]*\]|^[->\s]*\([^)]*\)[ .]*$", re.MULTILINE)


@dataclass(frozen=True)
class Cue:
    """A subtitle, or a segment of Whisper's."""

    start: float
    end: float
    words: Sequence[TimedWord]  # a time that is not known is NaN
    marked: frozenset[int] = field(default_factory=frozenset)  # the words before which it shows a change of speaker


def without_notes(text: str) -> str:
    """Less what was not spoken: anything in square brackets, and whole lines in round ones."""
    return _NOTE.sub(" ", text)


def timed_words(cues: Iterable[Cue], turns: Turns) -> Words:
    """The words in order. Those without times share their cue's speech in proportion to their letters."""
    floor = floor_of(turns)
    words: list[TimedWord] = []
    for cue in sorted(cues, key=lambda cue: cue.start):
        if any(not np.isnan(word.start) for word in cue.words):
            words += _filled_in(cue)
        else:
            within = floor[np.searchsorted(floor.end, cue.start, "right") : np.searchsorted(floor.start, cue.end)]
            words += _divided(cue, within)
    return Words.of(words)


def _divided(cue: Cue, floor: Turns) -> Iterator[TimedWord]:
    if not len(floor) or cue.end <= cue.start:
        yield from _spread(cue.words, cue.start, cue.end)
        return
    starts, ends = floor.start.clip(cue.start), floor.end.clip(max=cue.end)
    spoken = np.cumsum(ends - starts)
    places = _shares(cue.words) * spoken[-1]
    pulls = np.array([_pull(cue, position) for position in range(len(places))])
    breaks = np.maximum.accumulate([0, *(int(np.argmin(abs(places - change) - pulls)) for change in spoken[:-1])])
    for (first, last), start, end in zip(pairwise([*breaks, len(cue.words)]), starts, ends, strict=True):
        yield from _spread(cue.words[first:last], start, end)


def _pull(cue: Cue, position: int) -> float:
    if position in (0, len(cue.words)):
        return _PULL_OF_SENTENCE
    if position in cue.marked:
        return _PULL_OF_MARK
    before = cue.words[position - 1].word
    return _PULL_OF_SENTENCE if ends_sentence(before) else _PULL_OF_CLAUSE * ends_clause(before)


def _filled_in(cue: Cue) -> Iterator[TimedWord]:
    """WhisperX gives no times to numbers. They take the time between their neighbours."""
    reached, waiting = cue.start, list[TimedWord]()
    for word in cue.words:
        if np.isnan(word.start):
            waiting.append(word)
        else:
            yield from _spread(waiting, min(reached, word.start), word.start)
            yield word
            reached, waiting = word.end, []
    yield from _spread(waiting, reached, max(reached, cue.end))


def _spread(words: Sequence[TimedWord], start: float, end: float) -> Iterator[TimedWord]:
    if words:
        edges = (start + _shares(words) * (end - start)).tolist()
        for word, (begins, ends) in zip(words, pairwise(edges), strict=True):
            yield word._replace(start=begins, end=ends)


def _shares(words: Sequence[TimedWord]) -> Array:
    """(words + 1,): how far through the text each word starts, and then 1."""
    letters = np.cumsum([0, *(len(word.word) + 1 for word in words)])
    return letters / max(letters[-1], 1)
