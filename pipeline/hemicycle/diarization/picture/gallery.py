"""What each speaker looks like, and how much a likeness proves in this session.

Where every speaker keeps one look all day, a different face is good evidence of a different speaker. Where many wear
the same dark suit, a similar one proves little. Both are counted from the session's own speakers.
"""

import numpy as np

from hemicycle.core.rows import Array
from hemicycle.diarization.picture.pairs import TrackSpeakerPairs
from hemicycle.video.embeddings import USUAL_DISTANCE, distances

_PER_SPEAKER = 8  # showings that stand for a speaker, which keeps the work linear in the session's length
_BLOCK = 512  # showings compared at once, which bounds memory
_LEAST_ODDS = 0.5  # for a showing to stand for its speaker at all
# The projection is fitted to make a track's looks alike, even if a fixed camera showed one person after another.
_MOST_IN_ONE_TRACK = 2.5  # log odds
_APART_SECONDS = 10.0  # showings closer than this say nothing of how a look lasts

# Distances as shares of the typical one between strangers, and how those of one person and of two fall among them
# in a session of which nothing is known yet.
_DISTANCES = np.array([0.2, 0.35, 0.5, 0.65, 0.85])
_ONE_PERSON = np.array([0.40, 0.25, 0.14, 0.08, 0.13])
_TWO_PEOPLE = np.array([0.0005, 0.004, 0.035, 0.16, 0.80])
_PRIOR_SPEAKERS, _PRIOR_PAIRS = 2.0, 100.0  # the weight of those, as speakers seen twice and as pairs of speakers
_PRIOR_DISTANCES = 3


class Gallery:
    def __init__(self, showings: TrackSpeakerPairs, speakers: int, mistaken: float) -> None:
        """`mistaken` is the share of one speaker's pairs of turns that are expected to be two people's."""
        self._speakers, self._mistaken = speakers, mistaken
        self._kept = _representatives(showings)
        kept, speaker = self._kept, self._kept.speaker
        weight = kept.heard.clip(max=10) / (1 + np.exp(-kept.odds))
        self._share = weight / np.bincount(speaker, weight, speakers)[speaker]
        self._distances = distances(kept.look, kept.look)
        both = (self._share[:, None] * self._share).astype(np.float32)
        strangers = speaker[:, None] != speaker
        pairs = float(both[strangers].sum()) / 2
        typical = float(np.median(self._distances[strangers])) if pairs else USUAL_DISTANCE
        self.typical = (pairs * typical + _PRIOR_DISTANCES * USUAL_DISTANCE) / (pairs + _PRIOR_DISTANCES)
        again = ~strangers & (np.abs(kept.start[:, None] - kept.start) > _APART_SECONDS)
        self._one = self._histograms(again, both * 2)
        self._two = self._histograms(strangers, both / 2).sum(0) + _PRIOR_PAIRS * _TWO_PEOPLE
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
        return np.interp(apart / self.typical, _DISTANCES, odds).astype(np.float32)

    def of_speakers(self) -> Array:
        """(speakers, speakers) log odds that two are one. No likeness counts for more than the lips behind it."""
        sure = np.minimum(self._kept.odds[:, None], self._kept.odds).astype(np.float32)
        sure = np.where(self._kept.track[:, None] == self._kept.track, sure.clip(max=_MOST_IN_ONE_TRACK), sure)
        ratios = np.exp(self.odds(self._distances).clip(-sure, sure)) - 1
        shares = self._shares()
        return np.log1p(shares.T @ ratios @ shares)

    def of_showings(self, showings: TrackSpeakerPairs) -> Array:
        """(showings, speakers) log odds that each face is each speaker's, going by the other tracks alone."""
        sure, shares = self._kept.odds.astype(np.float32), self._shares()
        odds = np.zeros((len(showings), self._speakers), np.float32)
        for first in range(0, len(showings), _BLOCK):
            block = showings[first : first + _BLOCK]
            others = block.track[:, None] != self._kept.track
            ratios = np.exp(self.odds(distances(block.look, self._kept.look)).clip(-sure, sure)) - 1
            odds[first : first + _BLOCK] = np.log1p((ratios * others) @ shares / (others @ shares + 1e-3))
        return odds

    def _shares(self) -> Array:
        shares = np.zeros((len(self._kept), self._speakers), np.float32)
        shares[np.arange(len(shares)), self._kept.speaker] = self._share
        return shares

    def _histograms(self, chosen: Array, weights: Array) -> Array:
        """(speakers, distances) for the chosen pairs of kept showings, by the speaker of the first."""
        bins = np.searchsorted((_DISTANCES[1:] + _DISTANCES[:-1]) / 2, self._distances[chosen] / self.typical)
        cells = self._kept.speaker[np.nonzero(chosen)[0]] * len(_DISTANCES) + bins
        return np.bincount(cells, weights[chosen], self._speakers * len(_DISTANCES)).reshape(self._speakers, -1)

    def _odds_by(self, counted: Array) -> Array:
        two = self._two / self._two.sum()
        one = (counted - self._mistaken * counted.sum() * two).clip(0) + _PRIOR_SPEAKERS * _ONE_PERSON
        odds = np.log(one / one.sum()) - np.log(two)
        return np.maximum.accumulate(odds[::-1])[::-1]  # a nearer look never counts for less


def _representatives(showings: TrackSpeakerPairs) -> TrackSpeakerPairs:
    sure = showings[showings.odds > _LEAST_ODDS]
    sure = sure[np.lexsort((-sure.odds, sure.speaker))]
    return sure[np.arange(len(sure)) - np.searchsorted(sure.speaker, sure.speaker) < _PER_SPEAKER]
