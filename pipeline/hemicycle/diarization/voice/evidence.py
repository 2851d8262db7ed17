"""The model of evidence: the log odds that two groups of segments are one speaker. See docs/method-voice.md.

A segment's direction is its voice's direction plus noise. If the noise of a whole segment has `noise` times the voice's
power, the mean of segments with total weight n has the reliability n / (n + noise). Dividing the cosine of two means by
the root of both reliabilities (Spearman's correction for attenuation) estimates the cosine of the voices themselves.
That estimate is taken as normal, with one variance for one speaker and for two, so the log odds are linear in it.
"""

from dataclasses import dataclass

import numpy as np

from hemicycle.core.grouping import sums, unit
from hemicycle.core.rows import Array
from hemicycle.models.calibration import Evidence

_COHORT = 3  # the nearest voices, past the very nearest, that show how alike strangers are here
_LEAST_COHORT = 0.2  # its usual similarity, which stands in where there are too few voices to tell
_STEADIEST = 1.2  # a voice may have this much more signal than is usual in its session
_COPY = 0.55  # segments that have more than this share of their noise in common are one sound played twice
_FEW = 24  # segments of one speaker, among which such replays are sought
_TINY = 1e-3


@dataclass(frozen=True, eq=False)
class Groups:
    """Groups of segments, as weighted sums."""

    weight: Array  # (n,) in whole segments
    signal: Array  # (n,) the length that `direction` would have without noise
    direction: Array  # (n, k) of unit vectors in the projected space
    channel: Array  # (n, c) of the coordinates that tell channels apart; c is 0 if the model has none

    def __len__(self) -> int:
        return len(self.weight)

    def __getitem__(self, chosen: Array | slice) -> "Groups":
        return Groups(*(column[chosen] for column in vars(self).values()))

    def merged(self, labels: Array) -> "Groups":
        return Groups(*(sums(labels, column) for column in vars(self).values()))

    def with_copies(self, labels: Array) -> "Groups":
        """Each group plus its replays under the same label. Under a common label they matter little."""
        columns = [column.copy() for column in vars(self).values()]
        sizes = np.bincount(labels)
        for label in np.flatnonzero((sizes > 1) & (sizes <= _FEW)):
            members = np.flatnonzero(labels == label)
            directions = unit(self.direction[members])
            expected = np.outer(*[self.signal[members] / self.weight[members]] * 2)  # the cosine within one voice
            copies = (directions @ directions.T > expected + _COPY * (1 - expected)) | np.eye(len(members), dtype=bool)
            for column in columns:
                column[members] = copies @ column[members]
        return Groups(*columns)

    def without(self, parts: "Groups") -> "Groups":
        weight, signal = np.clip([self.weight - parts.weight, self.signal - parts.signal], _TINY, None)
        return Groups(weight, signal, self.direction - parts.direction, self.channel - parts.channel)


@dataclass(frozen=True)
class Scorer:
    """A voice model's constants, and the noise measured in one session."""

    model: Evidence
    noise: float

    def reliability(self, groups: Groups) -> Array:
        """Repeats of one phrase share their noise, so they sum to more than their signal and count as one."""
        power = np.vecdot(groups.direction, groups.direction).clip(_TINY**2)
        return np.minimum(groups.weight / (groups.weight + self.noise), _STEADIEST * groups.signal**2 / power)

    def voices(self, groups: Groups) -> tuple[Array, Array]:
        """Vectors whose products estimate the cosines between the groups' voices, and their reliabilities."""
        reliability = self.reliability(groups)
        return unit(groups.direction) / np.sqrt(reliability)[:, None], reliability

    def of_neighbours(self, groups: Groups) -> Array:
        """(n - 1,) log odds that each group is continued by the next."""
        voices, reliability = self.voices(groups)
        margin = np.vecdot(voices[1:], voices[:-1]) - self.model.neighbours
        return self._odds(margin, _variance(reliability[1:], reliability[:-1]))

    def of_pairs(self, groups: Groups) -> Array:
        """(n, n) log odds that two groups are one speaker; minus infinity on the diagonal."""
        voices, reliability = self.voices(groups)
        similarity, variance = voices @ voices.T, _variance(reliability[:, None], reliability)
        np.fill_diagonal(similarity, -np.inf)
        cohort = self.model.cohort_pull * _cohort(similarity, self.model.most_cohort) / 2
        midpoint = self.model.midpoint + cohort[:, None] + cohort - self.model.leniency * variance
        return self._odds(similarity - midpoint + self._allowance(groups), variance)

    def of_members(self, segments: Groups, speakers: Groups) -> Array:
        """(segments, speakers) log-likelihood ratios of each segment as each speaker's, against a stranger's."""
        (own, reliability), (voices, known) = self.voices(segments), self.voices(speakers)
        return self._odds(own @ voices.T - self.model.member, _variance(reliability[:, None], known))

    def of_own(self, segments: Groups, rests: Groups) -> Array:
        """`of_members` for each segment and the one group in the same row."""
        (own, reliability), (voices, known) = self.voices(segments), self.voices(rests)
        return self._odds(np.vecdot(own, voices) - self.model.member, _variance(reliability, known))

    def expected(self, segments: Groups) -> Array:
        """What `of_members` gives on average to each segment if it holds one well-known voice and nothing else."""
        return self._odds(np.ones(len(segments)) - self.model.member, 1 / self.reliability(segments) - 1)

    def _odds(self, margin: Array, variance: Array) -> Array:
        return self.model.slope * margin / (variance + self.model.drift)

    def _allowance(self, groups: Groups) -> Array:
        """A voice on a link is less like itself in the room, and more like the others on the link."""
        channels = groups.channel / groups.weight[:, None]
        common = channels @ channels.T
        distances = common.diagonal()[:, None] + common.diagonal() - 2 * common
        return self.model.channel_allowance * distances - self.model.channel_similarity * common


def _cohort(similarity: Array, most: float) -> Array:
    """Among a hundred similar voices a close match proves less than among five distinct ones."""
    padded = np.pad(similarity, ((0, 0), (0, _COHORT)), constant_values=-np.inf)
    return np.partition(padded, (-_COHORT - 1, -1), axis=1)[:, -_COHORT - 1 : -1].clip(_LEAST_COHORT, most).mean(1)


def _variance(reliability: Array, other: Array) -> Array:
    """In proportion to the variance that noise gives to an estimate of similarity."""
    return 1 / (reliability * other) - 1
