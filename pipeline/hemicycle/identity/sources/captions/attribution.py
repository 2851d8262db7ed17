"""Which speaker each name on screen belongs to."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from hemicycle.core.intervals import Timeline, as_rows, shared_seconds
from hemicycle.core.rows import coinciding

K = TypeVar("K", bound=Hashable)

_LATE, _LINGERING = 0.5, 1.0  # seconds by which a caption's start and end are moved back
_CLEAR = 2  # how many times its rival's speech, or its rival's captions, the winner must have
_TALLER = 1.15
_LONG_TURN = 3.0  # seconds; shorter turns get no caption
_CAPTIONED_TURNS = 1 / 3  # of the long ones, for a second speaker to share a name


class Showing(NamedTuple, Generic[K]):
    """A name on screen."""

    start: float
    end: float
    height: float  # of its line
    name: K


class Attribution(NamedTuple, Generic[K]):
    votes: dict[int, Counter[K]]  # by speaker, how often each name was shown for them
    named: dict[int, K]  # the speakers whose name leaves no doubt


def attribute(showings: Sequence[Showing[K]], timeline: Timeline) -> Attribution[K]:
    """Each showing is a vote for the speaker who clearly has the floor while it is up; a lasting line is for nobody."""
    votes: dict[int, Counter[K]] = defaultdict(Counter)
    if not (showings and timeline):
        return Attribution({}, {})
    showings, speakers = _less_topics(showings), list(timeline)
    windows = [[(one.start - _LATE, max(one.end - _LINGERING, one.start + _LATE))] for one in showings]
    for showing, spoken in zip(showings, shared_seconds(windows, list(timeline.values())), strict=True):
        if spoken.max() > _CLEAR * (spoken.sum() - spoken.max()):
            votes[speakers[int(np.argmax(spoken))]][showing.name] += 1
    leaders = {speaker: own.most_common(1)[0] for speaker, own in votes.items()}
    named: dict[int, K] = {}
    for speaker, (name, count) in leaders.items():
        long_turns = sum(end - start >= _LONG_TURN for start, end in timeline[speaker])
        is_stray = count < _CAPTIONED_TURNS * long_turns and any(
            own[name] >= count for other, own in votes.items() if other != speaker
        )
        if count > _CLEAR * (votes[speaker].total() - count) and not is_stray:
            named[speaker] = name
    return Attribution(dict(votes), named)


def _less_topics(showings: Sequence[Showing[K]]) -> list[Showing[K]]:
    """Of two names that are up together, the topic is the one that stays far longer, or else the smaller."""
    spans = as_rows((one.start, one.end) for one in showings)
    topics = set()
    for first, second, seconds in zip(*coinciding(spans, spans), strict=True):
        one, other = showings[first], showings[second]
        if one.name != other.name and seconds > spans.seconds[[first, second]].min() / 2:
            longer = spans.seconds[first] / spans.seconds[second]
            if longer > _CLEAR or (longer >= 1 / _CLEAR and other.height > _TALLER * one.height):
                topics.add(first)
    return [showing for place, showing in enumerate(showings) if place not in topics]
