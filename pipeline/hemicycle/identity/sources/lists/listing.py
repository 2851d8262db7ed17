"""One session's rows of a list."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from hemicycle.core.intervals import Interval
from hemicycle.core.rows import Array

UNLISTED = -1  # in place of a name; arrays over names have it last
STRAY = 0.05  # the share of rows that match no speech
_BLUNDER, BLUNDER_SECONDS = 0.03, 60.0  # the share of rows whose time is well off, and by how much
_MARGIN_SECONDS = 150.0


@dataclass(frozen=True, eq=False)
class Listing:
    """A session's rows, in the file's order."""

    start: Array
    end: Array  # NaN where there is none
    name: Array  # numbered from 0 without gaps
    resolution: float  # 60 where times are cut to the minute
    origins: tuple[float, ...]  # what the list's clock may well show as the recording starts

    @property
    def covers(self) -> Interval:
        """A list may begin late or stop early, and says nothing of the rest."""
        return self.start.min() - _MARGIN_SECONDS, self.start.max() + _MARGIN_SECONDS

    @property
    def span(self) -> float:
        return self.covers[1] - self.covers[0]

    def in_order(self) -> list["Listing"]:
        """By time. Within a minute, the order of a file that is not itself in time order says nothing: take both."""
        position = np.arange(len(self.start))
        is_ordered = np.count_nonzero(np.diff(self.start) < 0) <= STRAY * len(position)
        return [self._rows(np.lexsort((way * position, self.start))) for way in ([1] if is_ordered else [1, -1])]

    def backwards(self) -> "Listing":
        """A list with the same rhythm that has nothing to do with the recording."""
        mirror = self.start.min() + self.start.max()
        return replace(self, start=mirror - self.start, end=mirror - 2 * self.start + self.end)._rows(np.s_[::-1])

    def count_within(self, start: float, end: float) -> int:
        return int(np.count_nonzero((start - self.resolution <= self.start) & (self.start <= end)))

    def _rows(self, chosen: Array | slice) -> "Listing":
        return replace(self, start=self.start[chosen], end=self.end[chosen], name=self.name[chosen])


def density(error: Array, resolution: float, jitter: float) -> Array:
    """Of a row's time less its speech's, where the time was kept roughly and then cut down to the resolution."""

    def blurred(scale: float) -> Array:
        return (expit((error + resolution) / scale) - expit(error / scale)) / resolution

    return (1 - _BLUNDER) * blurred(jitter) + _BLUNDER * blurred(BLUNDER_SECONDS)
