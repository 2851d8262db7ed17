"""Who holds the floor at given times, according to a session's turns."""

import numpy as np

from hemicycle.core.labelling import NOBODY, Turns
from hemicycle.core.rows import Array, Rows, coinciding

WORD_REACH_SECONDS = 1.0  # how far outside a turn a recogniser may place one of its words


def closeness(rows: Rows, spans: Rows, reach: float) -> tuple[Array, Array]:
    """For each row, the position of the span that shares most time with it, and those seconds.

    Where none does, it is the nearest span within `reach`, with the gap as negative seconds; or else -1 and -inf.
    Of spans that are as close, the longest wins, so a word under a heckle stays with the speech.
    """
    row, span, _ = coinciding(Rows(rows.start - reach, rows.end + reach), spans)
    shared = (np.minimum(rows.end[row], spans.end[span]) - np.maximum(rows.start[row], spans.start[span])).round(3)
    order = np.lexsort((spans.seconds[span], shared, row))
    best = order[np.diff(row[order], append=-1) != 0]
    chosen, seconds = np.full(len(rows), -1), np.full(len(rows), -np.inf)
    chosen[row[best]], seconds[row[best]] = span[best], shared[best]
    return chosen, seconds


def speakers_of_words(words: Rows, turns: Turns) -> Array:
    """The speaker of each word's closest turn, or NOBODY."""
    return np.r_[turns.speaker, NOBODY][closeness(words, turns, WORD_REACH_SECONDS)[0]]


def main_speakers(spans: Rows, turns: Turns) -> Array:
    """The speaker with most time in each span, or NOBODY."""
    span, turn, shared = coinciding(spans, turns)
    pairs, pair = np.unique(np.c_[span, turns.speaker[turn]], axis=0, return_inverse=True)
    order = np.lexsort((np.bincount(pair.ravel(), shared, len(pairs)), pairs[:, 0]))
    best = pairs[order[np.diff(pairs[order, 0], append=-1) != 0]]
    speakers = np.full(len(spans), NOBODY)
    speakers[best[:, 0]] = best[:, 1]
    return speakers


def floor_of(turns: Turns) -> Turns:
    """The same speech in order and without overlap: where turns overlap, the longest keeps the time."""
    edges = np.unique(np.r_[turns.start, turns.end])
    slices = Rows(edges[:-1], edges[1:])
    holder, _ = closeness(slices, turns, 0)
    first = np.flatnonzero(np.diff(holder, prepend=-2))
    last = np.flatnonzero(np.diff(holder, append=-2))
    first, last = first[holder[first] >= 0], last[holder[last] >= 0]
    return Turns(slices.start[first], slices.end[last], turns.speaker[holder[first]], turns.confidence[holder[first]])
