"""How alike two voiceprints are, and how alike is enough, measured on the archive itself."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from hemicycle.core.flsd import Projection, Scatter, solve
from hemicycle.core.grouping import unit
from hemicycle.core.rows import Array
from hemicycle.identity.linking.strangers import stranger_scores
from hemicycle.models.calibration import VoiceCalibration

_SAMPLES_PER_DIMENSION = 3  # with this many, the within-thread scatter is half trusted
_QUANTILES = (0.9, 0.99)  # of strangers' similarity; the tail beyond is taken to be normal in Fisher's z
_FEW_PAIRS = 50  # the usual quantiles count as much as this many pairs
_CLEAR_SECONDS = 5.0  # a shorter speaker is mostly noise, and would make strangers look less alike than they are
_LEAST_RISE = 0.2  # in z, from the median to the first quantile: a few pairs can show that all voices come out alike
_UNLIKE_MARGIN = 0.1  # this far below the least threshold, two voices are plainly two


@dataclass(frozen=True, eq=False)
class Calibration:
    projection: Projection
    model: VoiceCalibration
    strangers: tuple[float, float]  # the quantiles, in z

    @staticmethod
    def of(voices: Scatter, model: VoiceCalibration) -> "Calibration":
        width = len(voices.mean)
        untrusted = width / (width + (voices.samples - voices.threads) / _SAMPLES_PER_DIMENSION)
        projection = solve(voices, shrinkage=model.link_shrinkage + (1 - model.link_shrinkage) * untrusted)
        if not model.centred:  # the model's own origin is the average voice, however few the archive has
            projection = replace(projection, mean=np.zeros_like(voices.mean))
        return Calibration(projection, model, model.stranger_quantiles)

    def place(self, voiceprints: Array) -> Array:
        """(n, d + 1): a direction, and last the root mean square that it was scaled from."""
        placed = self.projection(voiceprints)
        return np.c_[unit(placed), np.sqrt((placed**2).mean(1))].astype(np.float32)

    def calibrated(self, sessions: Iterable[tuple[Array, Array]]) -> "Calibration":
        """`sessions` has the placed voiceprints and the seconds of each session's speakers."""
        found = stranger_scores(placed[seconds >= _CLEAR_SECONDS, :-1] for placed, seconds in sessions)
        if not len(found):
            return self
        trust = len(found) / (len(found) + _FEW_PAIRS)
        high, higher = trust * np.quantile(found, _QUANTILES) + (1 - trust) * np.array(self.model.stranger_quantiles)
        shortfall = max(float(np.median(found)) + _LEAST_RISE - high, 0)
        return replace(self, strangers=(high + shortfall, higher + shortfall))

    def threshold(self, risk: float) -> float:
        """The similarity that only this share of pairs of strangers reaches."""
        first, second, wanted = map(NormalDist().inv_cdf, (*_QUANTILES, 1 - risk))
        high, higher = self.strangers
        reached = np.tanh(high + (higher - high) * (wanted - first) / (second - first))
        return max(float(reached), self.model.least_link)

    def are_unlike(self, first: Array, second: Array) -> bool:
        return bool(similarity(first, second) < self.model.least_link - _UNLIKE_MARGIN)

    def are_near(self, first: Array, second: Array) -> bool:
        """Cepstra are placed around the archive's mean, from which quite different voices can lie the same way."""
        if self.model.farthest_link == np.inf:
            return True
        return bool(
            ((unit(first[:-1]) * first[-1] - unit(second[:-1]) * second[-1]) ** 2).sum() <= self.model.farthest_link
        )


def similarity(first: Array, second: Array) -> Array:
    """Cosines of placed voiceprints. For the means of two groups, it is the mean over their pairs of members."""
    return first[..., :-1] @ second[..., :-1].T
