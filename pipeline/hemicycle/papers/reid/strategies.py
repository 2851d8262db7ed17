"""One identity for each fragment of speech, from the shots that it spans."""

import numpy as np

from hemicycle.core.labelling import NOBODY, Turns
from hemicycle.core.rows import Array, Rows

_GLIMPSE_SECONDS = 0.3  # a shot that only grazes a fragment does not count: neither's edges are surer than this


def representative(identity: Array, seconds: Array, strategy: str) -> int:
    """`identity` and `seconds` describe a fragment's shots in order. A tie goes to the one shown first."""
    same = identity[:, None] == identity
    merit = {"FA": np.zeros(len(identity)), "MF": same.sum(1), "GL": seconds, "GTL": same @ seconds}[strategy]
    return int(identity[merit.round(3).argmax()])


def assign(fragments: Rows, shots: Rows, identity: Array, strategy: str) -> Turns:
    """`shots` are those with an identity. Confidence is the share of the fragment that shows its speaker."""
    speaker, confidence = np.full(len(fragments), NOBODY), np.zeros(len(fragments))
    firsts, lasts = np.searchsorted(shots.end, fragments.start, "right"), np.searchsorted(shots.start, fragments.end)
    for at, (start, end, first, last) in enumerate(zip(fragments.start, fragments.end, firsts, lasts, strict=True)):
        seconds = np.minimum(shots.end[first:last], end) - np.maximum(shots.start[first:last], start)
        counted = seconds >= min(_GLIMPSE_SECONDS, (end - start) / 2)
        shown, seconds = identity[first:last][counted], seconds[counted]
        if len(shown):
            speaker[at] = representative(shown, seconds, strategy)
            confidence[at] = seconds[shown == speaker[at]].sum() / (end - start)
    return Turns(fragments.start, fragments.end, speaker, confidence.clip(0, 1))
