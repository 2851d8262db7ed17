"""Sets of times, each held as sorted (start, end) pairs that do not touch."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from hemicycle.core.rows import Array, Rows, coinciding

Interval = tuple[float, float]
"""A start and an end, in seconds."""
Intervals = list[Interval]
Timeline = dict[int, Intervals]
"""When each of a session's speakers holds the floor."""


def united(spans: Iterable[Interval]) -> Intervals:
    """The union of intervals in any order. Empty ones are dropped."""
    result: Intervals = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        elif start < end:
            result.append((start, end))
    return result


def by_speaker(rows: Iterable[tuple[float, float, int | None]]) -> Timeline:
    """The timeline of rows of start, end and speaker, in order of the speakers. Rows of None are left out."""
    spans = defaultdict(list)
    for start, end, speaker in rows:
        if speaker is not None:
            spans[speaker].append((start, end))
    return {speaker: united(spans[speaker]) for speaker in sorted(spans)}


def outside(spans: Intervals) -> Intervals:
    """All other times, from minus infinity to infinity."""
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    return list(zip([-np.inf, *ends], [*starts, np.inf], strict=True))


def common(first: Intervals, second: Intervals) -> Intervals:
    """The intersection."""
    result, i, j = [], 0, 0
    while i < len(first) and j < len(second):
        start, end = max(first[i][0], second[j][0]), min(first[i][1], second[j][1])
        if start < end:
            result.append((start, end))
        if first[i][1] < second[j][1]:
            i += 1
        else:
            j += 1
    return result


def less(spans: Intervals, removed: Intervals) -> Intervals:
    """The difference."""
    return common(spans, outside(removed)) if removed else spans


def seconds(spans: Intervals) -> float:
    return sum(end - start for start, end in spans)


def as_rows(spans: Iterable[Interval]) -> Rows:
    """In the order given."""
    return Rows(*np.array(list(spans), float).reshape(-1, 2).T)


def shared_seconds(first: Sequence[Intervals], second: Sequence[Intervals]) -> Array:
    """(first, second): the time that each two sets have in common."""
    row, column = (np.repeat(np.arange(len(sets)), list(map(len, sets))) for sets in (first, second))
    own, other, overlap = coinciding(as_rows(chain(*first)), as_rows(chain(*second)))
    shared = np.zeros((len(first), len(second)))
    np.add.at(shared, (row[own], column[other]), overlap)
    return shared
