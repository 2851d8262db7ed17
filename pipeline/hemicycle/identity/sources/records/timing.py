"""Finding when each speech of a record was made, from its alignment with a session's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hemicycle.core.rows import Array, Rows
from hemicycle.core.terms import joined, split_words, terms
from hemicycle.identity.sources.records.alignment import aligned
from hemicycle.identity.sources.records.record import Record, RecordedSpeech

_FEWEST_MATCHES = 3
_FOUND_SHARE = 0.25  # of a speech's terms, for it to count as made
_PLENTY_OF_MATCHES = 30  # with which it counts anyway, as when it goes on in another recording
_DRIFT_TERMS = 6  # a few matches that are further off than this from the rest of their speech are chance
_PAUSE_SECONDS = 2.0
_OPENING_WORDS = 6  # editors drop a speech's opening thanks and its last words
_CUT_OFF_TERMS = 40  # if more of a speech than this lies before or after the recording, it is left out of the text


@dataclass(frozen=True, eq=False)
class HeardWords(Rows):
    word: Sequence[str]
    speaker: Array  # NOBODY where there is none


class TimedSpeech(NamedTuple):
    speech: RecordedSpeech
    number: int  # in the record, from 1
    start: float
    end: float
    text: str  # as much as belongs to this recording
    matched: Array  # the words that agree with the record, by position
    agreement: float  # the share of the text's terms that were heard


class Timing(NamedTuple):
    speeches: list[TimedSpeech]
    matches: int  # terms that agree
    share: float  # of the session's terms or of the record's, whichever are fewer


def terms_of(words: Sequence[str]) -> tuple[list[str], Array]:
    """All their terms, and the position of the word that each is in."""
    spelt = [terms(word) for word in words]
    return [term for own in spelt for term in own], np.repeat(np.arange(len(words)), [len(own) for own in spelt])


def time_speeches(record: Record, words: HeardWords) -> Timing:
    """Speeches that were not heard are left out."""
    heard, word_of = terms_of(words.word)
    written = [terms_of(speech.text.split())[0] for speech in record.speeches]
    offsets = np.cumsum([0, *map(len, written)])
    matches = aligned(heard, [term for own in written for term in own])
    bounds = np.searchsorted(matches[:, 1], offsets)
    found = {}
    for number, own in enumerate(written):
        pairs = _without_strays(matches[bounds[number] : bounds[number + 1]])
        if len(pairs) >= min(max(_FEWEST_MATCHES, _FOUND_SHARE * len(own)), _PLENTY_OF_MATCHES):
            found[number] = word_of[pairs[:, 0]], pairs[:, 1] - offsets[number]

    speeches, reached = list[TimedSpeech](), -1
    following = [*(int(matched[0]) for matched, _ in found.values()), len(words.word)][1:]
    for (number, (matched, places)), limit in zip(found.items(), following, strict=False):
        before, after = int(places[0]), len(written[number]) - 1 - int(places[-1])
        first = _extended(words, int(matched[0]), reached, 2 * before + _OPENING_WORDS, -1)
        reached = _extended(words, int(matched[-1]), limit, 2 * after + _OPENING_WORDS, 1)
        skipped = before * (not speeches and before > _CUT_OFF_TERMS + matched[0])
        dropped = after * (limit == len(words.word) and after > _CUT_OFF_TERMS + limit - matched[-1])
        speech, kept = record.speeches[number], range(skipped, len(written[number]) - dropped)
        text = _part(speech.text, kept) if skipped or dropped else speech.text
        times = float(words.start[first]), float(words.end[first : reached + 1].max())
        speeches.append(TimedSpeech(speech, number + 1, *times, text, np.unique(matched), len(matched) / len(kept)))
    total = sum(len(matched) for matched, _ in found.values())
    return Timing(speeches, total, total / max(min(len(heard), offsets[-1]), 1))


def _without_strays(pairs: Array) -> Array:
    """Trim from both ends the small groups of matches that do not keep step with their neighbours."""
    steps = np.diff(pairs, axis=0)
    group = np.cumsum(np.r_[0, (abs(steps[:, 0] - steps[:, 1]) > _DRIFT_TERMS) | (steps.max(1) > 2 * _DRIFT_TERMS)])
    solid = np.flatnonzero(np.bincount(group)[group] >= _FEWEST_MATCHES)
    return pairs[solid[0] : solid[-1] + 1] if len(solid) else pairs[:0]


def _extended(words: HeardWords, edge: int, barrier: int, most: int, step: int) -> int:
    """Move a speech's edge over unmatched words, for as long as the same voice goes on."""
    for neighbour in range(edge + step, barrier, step)[:most]:
        earlier, later = sorted((edge, neighbour))
        if words.speaker[neighbour] != words.speaker[edge] or words.start[later] - words.end[earlier] > _PAUSE_SECONDS:
            break
        edge = neighbour
    return edge


def _part(text: str, kept: range) -> str:
    words = split_words(text)
    word_of = terms_of(words)[1]
    return joined(words[word_of[kept[0]] : word_of[kept[-1]] + 1])
