"""A method's answer for one session."""

from dataclasses import dataclass, field, replace

import numpy as np

from hemicycle.core.rows import Array, Rows, touches

BRIDGE_SECONDS = 2.0
NOBODY = -1


@dataclass(frozen=True, eq=False)
class Turns(Rows):
    speaker: Array  # int
    confidence: Array  # 0 to 1

    @staticmethod
    def empty() -> "Turns":
        return Turns(np.empty(0), np.empty(0), np.empty(0, int), np.empty(0))


@dataclass(frozen=True, eq=False)
class Tracks(Rows):
    box: Array  # (n, 4): left, top, width and height as shares of the displayed picture
    speaking: Array  # bool
    speaker: Array  # whose face it is, speaking or not; NOBODY if unknown


@dataclass(frozen=True, eq=False)
class Points(Rows):
    """Samples in the FLsD space, for plotting."""

    position: Array  # (n, 2)
    speaker: Array


@dataclass(frozen=True, eq=False)
class Labelling:
    """Speakers are any non-negative integers; the label stage numbers them in order of appearance."""

    turns: Turns
    shots: Rows | None = None
    tracks: Tracks | None = None
    points: Points | None = None
    voiceprints: dict[int, Array] = field(default_factory=dict)  # unprojected, so comparable across versions
    faceprints: dict[int, Array] = field(default_factory=dict)  # the same, of those who are seen speaking
    thumbnails: dict[int, bytes] = field(default_factory=dict)  # JPEG
    metrics: dict[str, float] = field(default_factory=dict)


def bridge(turns: Turns, seconds: float = BRIDGE_SECONDS) -> Turns:
    """Join each speaker's turns that touch, or that only a silence of under `seconds` separates."""
    if not len(turns):
        return turns
    ordered = turns[np.lexsort((turns.start, turns.speaker))]
    firsts = np.flatnonzero(np.r_[True, np.diff(ordered.speaker) != 0])
    reach = np.concatenate([np.maximum.accumulate(ends) for ends in np.split(ordered.end, firsts[1:])])
    gaps = Rows(reach[:-1], ordered.start[1:])
    inside_gaps = Rows(gaps.start + _INSTANT, gaps.end - _INSTANT)
    silent = (gaps.seconds < seconds - _INSTANT) & ~touches(inside_gaps, turns)
    opens = np.r_[True, ~(silent | (gaps.seconds <= _INSTANT))]
    opens[firsts] = True
    heads = np.flatnonzero(opens)
    weight = np.maximum(ordered.seconds, _INSTANT)
    joined = replace(
        ordered[heads],
        end=np.maximum.reduceat(ordered.end, heads),
        confidence=np.add.reduceat(ordered.confidence * weight, heads) / np.add.reduceat(weight, heads),
    )
    return joined[np.lexsort((joined.speaker, joined.start))]


_INSTANT = 1e-6  # times closer than this are equal
