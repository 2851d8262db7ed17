"""A session's turns as a clerk would note them."""

from dataclasses import dataclass

import numpy as np

from hemicycle.core.intervals import Timeline
from hemicycle.core.rows import Array, Rows

_PAUSE_SECONDS = 15.0  # for applause, say
_INTERRUPTION_SECONDS = 2.0  # a heckle, which ends no speech
_LISTED_IF_RESUMED, _LISTED_IF_SHORT, _LISTED_IF_LONG = 0.15, 0.3, 0.85
_SHORT_SECONDS, _LONG_SECONDS = 3.0, 10.0


@dataclass(frozen=True, eq=False)
class Speeches(Rows):
    """In order of their start."""

    speaker: Array  # by position in the timeline
    resumed: Array  # it is only a later turn of a speech, to which a clerk may yet give a row

    @property
    def listed(self) -> Array:
        """The chance that a list which names the speaker has a row for this speech."""
        by_length = np.interp(self.seconds, [_SHORT_SECONDS, _LONG_SECONDS], [_LISTED_IF_SHORT, _LISTED_IF_LONG])
        return np.where(self.resumed, _LISTED_IF_RESUMED, by_length)


def speeches_of(timeline: Timeline) -> Speeches:
    """Each speaker's turns, joined for as long as nobody else takes the floor."""
    speeches: list[list] = []
    resumed: list[list] = []
    latest: dict[int, int] = {}
    for start, end, speaker in sorted((*span, index) for index, own in enumerate(timeline.values()) for span in own):
        if speaker in latest:
            speech, since = speeches[latest[speaker]], latest[speaker] + 1
            if start - speech[1] < _PAUSE_SECONDS:
                taken = sum(max(min(b, start) - max(a, speech[1]), 0) for a, b, *_ in speeches[since:])
                if taken < _INTERRUPTION_SECONDS:
                    speech[1] = end
                    resumed.append([start, end, speaker, True])
                    continue
        latest[speaker] = len(speeches)
        speeches.append([start, end, speaker, False])
    return Speeches(*map(np.array, zip(*sorted(speeches + resumed), strict=True)))
