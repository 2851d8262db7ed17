"""Choosing clips that are fit for training: of one voice alone, of limited length, and cut at pauses."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hemicycle.core.floor import WORD_REACH_SECONDS, closeness
from hemicycle.core.intervals import Interval, Intervals, less, united
from hemicycle.core.labelling import Turns
from hemicycle.core.rows import Array, Rows
from hemicycle.core.terms import ends_sentence
from hemicycle.errors import UsageError

_SLACK_SECONDS = 0.1  # by which the edge of a word may be off
_SENTENCE_DECIBELS = 8  # how much louder a pause at a full stop may be, and still be chosen
_GUARD_SECONDS = 0.1  # left out on each side of another voice


@dataclass(frozen=True)
class ClipLimits:
    min_seconds: float = 1
    max_seconds: float = 30
    min_confidence: float = 0  # of the turn
    min_probability: float = 0  # the mean over a clip's words

    def __post_init__(self) -> None:
        if not 0 <= self.min_seconds < self.max_seconds or self.max_seconds < 1:
            raise UsageError("--max-seconds must be at least 1, and more than --min-seconds")


class Solo(NamedTuple):
    """A stretch of a turn in which nobody else speaks."""

    start: float
    end: float
    turn: int
    words: Array  # the positions of its words among the session's


def solos(turns: Turns, erased: Intervals, words: Rows, speakers: Array, limits: ClipLimits) -> Iterator[Solo]:
    """`speakers` are those of the words. A word that another voice cuts into is left out, with its sound."""
    edges = np.unique(np.r_[turns.start, turns.end])
    voices = np.searchsorted(np.sort(turns.start), edges, "right") - np.searchsorted(np.sort(turns.end), edges, "right")
    shared = [(edges[at] - _GUARD_SECONDS, edges[at + 1] + _GUARD_SECONDS) for at in np.flatnonzero(voices > 1)]
    barred = united([*shared, *erased])
    barred_ends = [end for _, end in barred]
    owner = np.full(len(words), -1)
    for speaker in np.unique(turns.speaker):
        own, said = np.flatnonzero(turns.speaker == speaker), speakers == speaker
        owner[said] = np.r_[own, -1][closeness(words[said], turns[own], WORD_REACH_SECONDS)[0]]
    order = np.argsort(owner, kind="stable")
    bounds = np.searchsorted(owner[order], np.arange(len(turns) + 1))
    for turn in np.flatnonzero(turns.confidence >= limits.min_confidence).tolist():
        whole, own = (float(turns.start[turn]), float(turns.end[turn])), order[bounds[turn] : bounds[turn + 1]]
        near = barred[np.searchsorted(barred_ends, whole[0]) : np.searchsorted(barred_ends, whole[1]) + 1]
        for start, end in less([whole], near):
            low = -np.inf if start == whole[0] else start - _SLACK_SECONDS
            high = np.inf if end == whole[1] else end + _SLACK_SECONDS
            early, late = words.start[own] < low, words.end[own] > high
            first, last = words.end[own][early].max(initial=start), words.start[own][late].min(initial=end)
            if last - first >= max(limits.min_seconds, _SLACK_SECONDS):
                yield Solo(float(first), float(last), turn, own[~early & ~late])


def cut_at_pauses(
    span: Interval, times: Array, levels: Array, words: Rows, texts: list[str], limits: ClipLimits
) -> Iterator[tuple[Interval, slice]]:
    """Clips that cover a solo, each with the range of its words. `levels` are the sound's decibels at `times`.

    Where there are words, a cut falls between two of them.
    """
    counts = np.zeros(len(times), int)  # of the words before a cut at each time
    if len(words):
        counts = np.searchsorted(np.maximum.accumulate((words.start + words.end) / 2), times)
        is_between = (np.r_[-np.inf, words.end][counts] <= times + _SLACK_SECONDS) & (
            np.r_[words.start, np.inf][counts] >= times - _SLACK_SECONDS
        )
        at_full_stop = np.array([False, *map(ends_sentence, texts)])[counts]
        levels = levels - _SENTENCE_DECIBELS * at_full_stop + 100 * ~is_between
    cuts = [(span[0], 0)]
    while (rest := span[1] - cuts[-1][0]) > limits.max_seconds:
        shortest = max(limits.min_seconds, limits.max_seconds / 3)
        longest = max(min(limits.max_seconds, rest - limits.min_seconds), (shortest + limits.max_seconds) / 2)
        low, high = np.searchsorted(times, [cuts[-1][0] + shortest, cuts[-1][0] + longest])
        if low >= len(times):
            break
        best = low + int(np.argmin(levels[low:high])) if high > low else low
        cuts.append((float(times[best]), int(counts[best])))
    for (start, first), (end, after) in pairwise([*cuts, (span[1], len(words))]):
        if limits.min_seconds <= (clip := (round(start, 3), round(end, 3)))[1] - clip[0] <= limits.max_seconds:
            yield clip, slice(first, after)
