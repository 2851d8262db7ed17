"""How alike two groups of segments sound, allowing for how little of each was heard.

A segment's direction is its voice's direction plus noise. If its noise has `noise` times the voice's power,
the mean of segments with total weight n has the reliability n / (n + noise). Dividing the cosine of two means by the
root of both reliabilities (Spearman's correction for attenuation) estimates the cosine of the voices themselves.
"""

from dataclasses import dataclass

import numpy as np

from hemicycle.core.grouping import sums, unit
from hemicycle.core.rows import Array

_SAME = 0.88  # voices as alike as this are one, however many others are near
_COHORT = 3  # the nearest voices, past the very nearest, that show how alike strangers are here
_COHORT_PULL = 0.42  # the threshold moves this share of the way from _SAME to their similarity
_THINNEST_COHORT = 0.2  # about the similarity of the nearest few strangers, where there are too few to tell
_LENIENCY = 0.14  # per unit of doubt: a short group is more often a known voice than a new one
_STEADIEST = 1.2  # a voice may have this much more signal than is usual in its session
_DRIFT = 0.5  # what no length of speech averages away, such as a change of microphone, on the scale of `_doubt`
_LOG_ODDS = 15.0  # per unit of similarity, at a doubt of 1 with the drift
_LOG_ODDS_OF_DISTANCE = 0.75
_NEXT_TO_NOTHING = 1e-3


@dataclass(frozen=True, eq=False)
class Groups:
    """Groups of segments, as weighted sums."""

    weight: Array  # (n,) in whole segments
    signal: Array  # (n,) the length that `direction` would have without noise
    direction: Array  # (n, k) of unit vectors in the projected space
    plain: Array  # (n, d) of unprojected descriptors, in units of a whole segment's noise; d is 0 for embeddings

    def __len__(self) -> int:
        return len(self.weight)

    def __getitem__(self, chosen: Array | slice) -> "Groups":
        return Groups(*(column[chosen] for column in vars(self).values()))

    def merged(self, labels: Array) -> "Groups":
        return Groups(*(sums(labels, column) for column in vars(self).values()))

    def without(self, parts: "Groups") -> "Groups":
        weight, signal = np.clip([self.weight - parts.weight, self.signal - parts.signal], _NEXT_TO_NOTHING, None)
        return Groups(weight, signal, self.direction - parts.direction, self.plain - parts.plain)


@dataclass(frozen=True)
class Scorer:
    """The yardsticks of one session."""

    noise: float
    neighbours: float  # the similarity above which neighbours in time form a stretch
    alike_within: float = 0.0  # groups with nearer plain means are one voice, whatever their directions

    def reliability(self, groups: Groups) -> Array:
        """Repeats of one phrase share their noise, so they sum to more than their signal and count as one."""
        power = (groups.direction**2).sum(1).clip(_NEXT_TO_NOTHING**2)
        return np.minimum(groups.weight / (groups.weight + self.noise), _STEADIEST * groups.signal**2 / power)

    def voices(self, groups: Groups) -> Array:
        """Vectors whose products estimate the cosines between the groups' voices."""
        return unit(groups.direction) / np.sqrt(self.reliability(groups))[:, None]

    def of_neighbours(self, groups: Groups) -> Array:
        """For each group but the last, evidence that the next one continues it."""
        voices, reliability = self.voices(groups), self.reliability(groups)
        margin = (voices[1:] * voices[:-1]).sum(1) - self.neighbours
        return _LOG_ODDS * margin / (_doubt(reliability[1:], reliability[:-1]) + _DRIFT)

    def of_pairs(self, groups: Groups) -> Array:
        """(n, n) log odds that two groups are one speaker; minus infinity on the diagonal."""
        voices, reliability = self.voices(groups), self.reliability(groups)
        similarity, doubt = voices @ voices.T, _doubt(reliability[:, None], reliability)
        np.fill_diagonal(similarity, -np.inf)
        cohort = self._cohort(similarity)
        threshold = _SAME - _COHORT_PULL * (_SAME - (cohort[:, None] + cohort) / 2)
        odds = _LOG_ODDS * (similarity - threshold + _LENIENCY * doubt)
        if groups.plain.size:
            odds = np.maximum(
                odds,
                _LOG_ODDS_OF_DISTANCE
                * (self.alike_within - _squared_distances(groups, (1 / reliability - 1) / self.noise)),
            )
            np.fill_diagonal(odds, -np.inf)
        return odds / (doubt + _DRIFT)

    def _cohort(self, similarity: Array) -> Array:
        """Among a hundred similar voices a close match proves less than among five distinct ones."""
        padded = np.pad(similarity, ((0, 0), (0, _COHORT)), constant_values=-np.inf)
        nearest = np.partition(padded, (-_COHORT - 1, -1), axis=1)[:, -_COHORT - 1 : -1]
        return nearest.clip(_THINNEST_COHORT, _SAME).mean(1)


def _doubt(reliability: Array, other: Array) -> Array:
    """In proportion to the variance that noise gives to an estimate of similarity."""
    return 1 / (reliability * other) - 1


def _squared_distances(groups: Groups, noise: Array) -> Array:
    """Between the groups' plain means, less what noise alone would give."""
    means = groups.plain / groups.weight[:, None]
    power = (means**2).sum(1) - noise
    return power[:, None] + power - 2 * means @ means.T
