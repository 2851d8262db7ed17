"""Carrying times over from one version of a recording to another."""

from hemicycle.core.intervals import Intervals, common, united

TimeMap = list[tuple[float, float, float]]
"""The stretches of the old version that the new one has too: each a start, an end, and the seconds to add to both."""

UNCHANGED: TimeMap = [(0.0, 1e9, 0.0)]
SLACK_SECONDS = 0.15  # maps place the sound to a tenth of a second


def carried(spans: Intervals, same: TimeMap) -> Intervals:
    """What is left of these times in the new version."""
    return united(
        (max(round(start + shift, 3), 0), round(end + shift, 3))
        for since, until, shift in same
        for start, end in common(spans, [(since, until)])
    )


def covered(same: TimeMap) -> Intervals:
    """The times of the new version that the old one had."""
    return united((start + shift, end + shift) for start, end, shift in same)


def has_moved(same: TimeMap) -> bool:
    """Whether any sound that both versions have is at another time in the new one."""
    return any(abs(shift) > SLACK_SECONDS for _, _, shift in same)


def chained(first: TimeMap, second: TimeMap) -> TimeMap:
    """The map from the first's old version to the second's new one."""
    return [
        (*span, shift + more)
        for start, end, shift in first
        for since, until, more in second
        for span in common([(start, end)], [(since - shift, until - shift)])
    ]
