"""What each speaker looks like, and how much a likeness proves in this session.

Where every speaker keeps one look all day, a different face is good evidence of a different speaker. Where many wear
the same dark suit, a similar one proves little. Both are counted from the session's own speakers.
"""

import numpy as np

from hemicycle.core.rows import Array
from hemicycle.diarization.picture.pairs import TrackSpeakerPairs
from hemicycle.video.face_calibration import FaceCalibration, distances

_PER_SPEAKER = 8  # pairs that stand for a speaker, which keeps the work linear in the session's length
_BLOCK = 512  # pairs compared at once, which bounds memory
_LEAST_ODDS = 0.5  # for a pair to stand for its speaker at all
# The projection is fitted to make a track's looks alike, even if a fixed camera showed one person after another.
_MOST_IN_ONE_TRACK = 2.5  # log odds
_APART_SECONDS = 10.0  # pairs closer than this say nothing of how a look lasts

_PRIOR_SPEAKERS = 2.0  # the weight of the calibration's `one_person`, as speakers seen twice
_PRIOR_STRANGERS = 0.2


class FaceScorer:
    def __init__(self, pairs: TrackSpeakerPairs, speakers: int, mistaken: float, calibration: FaceCalibration) -> None:
        """`mistaken` is the share of one speaker's pairs of turns that are expected to be two people's."""
        self._speakers, self._mistaken = speakers, mistaken
        self._calibration, self._grid = calibration, np.array(calibration.distances)
        self._kept = _representatives(pairs)
        kept, speaker = self._kept, self._kept.speaker
        weight = kept.heard.clip(max=10) / (1 + np.exp(-kept.odds))
        self._share = weight / np.bincount(speaker, weight, speakers)[speaker]
        self._distances = distances(kept.embedding, kept.embedding)
        both = (self._share[:, None] * self._share).astype(np.float32)
        strangers = speaker[:, None] != speaker
        seen = float(both[strangers].sum()) / 2
        typical = float(np.median(self._distances[strangers])) if seen else calibration.stranger_distance
        self.typical = (seen * typical + _PRIOR_STRANGERS * calibration.stranger_distance) / (seen + _PRIOR_STRANGERS)
        again = ~strangers & (np.abs(kept.start[:, None] - kept.start) > _APART_SECONDS)
        self._one = self._histograms(again, both * 2)
        self._two = self._histograms(strangers, both / 2).sum(0) + calibration.prior_pairs * np.array(
            calibration.two_people
        )
        self._odds = self._odds_by(self._one.sum(0))

    @property
    def for_alike(self) -> float:
        """The log odds that a near-identical look gives for one speaker."""
        return float(self._odds[0])

    @property
    def for_unlike(self) -> float:
        return float(self._odds[-1])

    def odds(self, apart: Array, doubted: int | None = None) -> Array:
        """The log-likelihood ratio for one person at each distance. A doubted speaker's own looks have no say in it."""
        odds = self._odds if doubted is None else self._odds_by(self._one.sum(0) - self._one[doubted])
        return np.interp(apart / self.typical, self._grid, odds).astype(np.float32)

    def of_speakers(self) -> Array:
        """(speakers, speakers) log odds that two are one. No likeness counts for more than the lips behind it."""
        sure = np.minimum(self._kept.odds[:, None], self._kept.odds).astype(np.float32)
        sure = np.where(self._kept.track[:, None] == self._kept.track, sure.clip(max=_MOST_IN_ONE_TRACK), sure)
        ratios = np.exp(self.odds(self._distances).clip(-sure, sure)) - 1
        shares = self._shares()
        return np.log1p(shares.T @ ratios @ shares)

    def of_pairs(self, pairs: TrackSpeakerPairs) -> Array:
        """(pairs, speakers) log odds that each face is each speaker's, going by the other tracks alone."""
        sure, shares = self._kept.odds.astype(np.float32), self._shares()
        odds = np.zeros((len(pairs), self._speakers), np.float32)
        for first in range(0, len(pairs), _BLOCK):
            block = pairs[first : first + _BLOCK]
            others = block.track[:, None] != self._kept.track
            ratios = np.exp(self.odds(distances(block.embedding, self._kept.embedding)).clip(-sure, sure)) - 1
            odds[first : first + _BLOCK] = np.log1p((ratios * others) @ shares / (others @ shares + 1e-3))
        return odds * pairs.described[:, None]

    def _shares(self) -> Array:
        shares = np.zeros((len(self._kept), self._speakers), np.float32)
        shares[np.arange(len(shares)), self._kept.speaker] = self._share
        return shares

    def _histograms(self, chosen: Array, weights: Array) -> Array:
        """(speakers, distances) for the chosen pairs of kept pairs, by the speaker of the first."""
        bins = np.searchsorted((self._grid[1:] + self._grid[:-1]) / 2, self._distances[chosen] / self.typical)
        cells = self._kept.speaker[np.nonzero(chosen)[0]] * len(self._grid) + bins
        return np.bincount(cells, weights[chosen], self._speakers * len(self._grid)).reshape(self._speakers, -1)

    def _odds_by(self, counted: Array) -> Array:
        two = self._two / self._two.sum()
        one = (counted - self._mistaken * counted.sum() * two).clip(0) + _PRIOR_SPEAKERS * np.array(
            self._calibration.one_person
        )
        odds = np.log(one / one.sum()) - np.log(two)
        return np.maximum.accumulate(odds[::-1])[::-1]  # a nearer look never counts for less


def _representatives(pairs: TrackSpeakerPairs) -> TrackSpeakerPairs:
    sure = pairs[(pairs.odds > _LEAST_ODDS) & pairs.described]
    sure = sure[np.lexsort((-sure.odds, sure.speaker))]
    return sure[np.arange(len(sure)) - np.searchsorted(sure.speaker, sure.speaker) < _PER_SPEAKER]
