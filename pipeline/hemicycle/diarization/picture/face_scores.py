"""Log-likelihood ratios that two faces are one person's, calibrated on the session's own speakers.

Where every speaker looks the same all day, a different face is good evidence of a different speaker. Where many wear
the same dark suit, a similar one proves little. Both are counted here, starting from the face model's calibration.
"""

import numpy as np

from hemicycle.core.rows import Array
from hemicycle.diarization.picture.odds import probability
from hemicycle.diarization.picture.pairs import TrackSpeakerPairs
from hemicycle.video.face_calibration import FaceCalibration, distances

_PER_SPEAKER = 8  # pairs that stand for a speaker, which keeps the work linear in the session's length
_BLOCK = 512  # pairs compared at once, which bounds memory
_LEAST_ODDS = 0.5  # for a pair to stand for its speaker at all
_MOST_ODDS = 30.0  # keeps likelihood ratios within float32
_APART_SECONDS = 10.0  # pairs closer than this say nothing of how long an appearance lasts
_PRIOR_STRANGERS = 3  # the weight of the calibration's `stranger_distance`, as pairs of speakers
_LEAST_TYPICAL = 0.9  # of that distance, for a model that recognises. Less comes of one person split by the voices
# The projection is fitted to make a track's embeddings alike, even if a fixed camera showed one person after another.
_MOST_IN_ONE_TRACK = 2.5  # log odds
_UNPROVEN = 1.0  # the most log odds from a model that sees all of a session's faces as one, as it does with drawings


class FaceScorer:
    def __init__(self, pairs: TrackSpeakerPairs, speakers: int, mistaken: float, calibration: FaceCalibration) -> None:
        """`mistaken` is the share of one speaker's pairs of turns that are expected to be two people's."""
        self._speakers, self._mistaken = speakers, mistaken
        self._calibration, self._grid = calibration, np.array(calibration.distances)
        self._kept = kept = _representatives(pairs)
        weight = kept.heard.clip(max=10) * probability(kept.odds)
        self._share = weight / np.bincount(kept.speaker, weight, speakers)[kept.speaker]
        self._distances = distances(kept.embedding, kept.embedding)
        both = (self._share[:, None] * self._share).astype(np.float32)
        strangers = kept.speaker[:, None] != kept.speaker
        self._typical = self._typical_distance(strangers, float(both[strangers].sum()) / 2)
        # Whether a face can be trusted over a voice.
        self.recognises = calibration.recognises and self._distances.max(initial=0) > calibration.same_person
        again = ~strangers & (np.abs(kept.start[:, None] - kept.start) > _APART_SECONDS)
        self._one = self._histograms(again, both * 2)
        two = self._histograms(strangers, both / 2).sum(0) + calibration.prior_pairs * np.array(calibration.two_people)
        self._two = two / two.sum()
        self._odds = self._odds_by(self._one.sum(0))

    @property
    def for_alike(self) -> float:
        """The log odds for one speaker that two nearly equal embeddings give."""
        return float(self._odds[0])

    @property
    def for_unlike(self) -> float:
        """The same for two that are as far apart as strangers'."""
        return float(self._odds[-1])

    def odds(self, apart: Array, doubted: int | None = None) -> Array:
        """The log-likelihood ratio for one person at each distance. A doubted speaker's own faces have no say in it."""
        odds = self._odds if doubted is None else self._odds_by(self._one.sum(0) - self._one[doubted])
        return np.interp(apart / self._typical, self._grid, odds).astype(np.float32)

    def of_speakers(self) -> Array:
        """(speakers, speakers) log odds that two are one. No similarity counts for more than the lips behind it."""
        kept, alike = self._kept, self.odds(self._distances)
        one_track = kept.track[:, None] == kept.track
        own = kept.odds.clip(max=_MOST_ODDS).astype(np.float32)
        if self.recognises:  # a speaker's other tracks vouch for the same face, and against another
            others = (kept.speaker[:, None] == kept.speaker) & ~one_track
            own = (own + (alike.clip(-own, own) * others).sum(1)).clip(0, _MOST_ODDS)
            # Each face is compared with every other speaker's, and so has that many chances to meet a lookalike.
            alike = self.odds(self._mean_distances(alike > 0)) - np.log(self._speakers, dtype=np.float32)
        sure = np.minimum(own[:, None], own)
        if not self.recognises:
            sure = np.where(one_track, sure.clip(max=_MOST_IN_ONE_TRACK), sure)
        shares = self._shares()
        return _log_mean(shares.T @ np.expm1(alike.clip(-sure, sure)) @ shares)

    def of_pairs(self, pairs: TrackSpeakerPairs) -> Array:
        """(pairs, speakers) log odds that each face is each speaker's, going by the other tracks alone."""
        sure, shares = self._kept.odds.astype(np.float32), self._shares()
        odds = np.zeros((len(pairs), self._speakers), np.float32)
        for first in range(0, len(pairs), _BLOCK):
            block = pairs[first : first + _BLOCK]
            others = block.track[:, None] != self._kept.track
            ratios = np.expm1(self.odds(distances(block.embedding, self._kept.embedding)).clip(-sure, sure))
            odds[first : first + _BLOCK] = _log_mean((ratios * others) @ shares / (others @ shares + 1e-3))
        return odds * pairs.described[:, None]

    def _mean_distances(self, alike: Array) -> Array:
        """Distances between faces over all their views, where a speaker's views that are `alike` are one face.

        Among the many views of two strangers, one pair is often alike by chance. So the cosine of two faces with mean
        embeddings a and b is a.b / sqrt(|a| |b|). That lies between the mean cosine of their views, which gains nothing
        by their number, and the cosine of the means, which makes strangers too alike.
        """
        weights = (alike & (self._kept.speaker[:, None] == self._kept.speaker)) * self._share.astype(np.float32)
        np.fill_diagonal(weights, self._share)
        means = weights @ self._kept.embedding / weights.sum(1, keepdims=True)
        means /= np.sqrt(np.linalg.norm(means, axis=1, keepdims=True))
        return np.sqrt((2 - 2 * means @ means.T).clip(0))

    def _typical_distance(self, strangers: Array, seen: float) -> float:
        usual = self._calibration.stranger_distance
        median = float(np.median(self._distances[strangers])) if seen else usual
        typical = (seen * median + _PRIOR_STRANGERS * usual) / (seen + _PRIOR_STRANGERS)
        return min(max(typical, _LEAST_TYPICAL * usual), usual) if self._calibration.recognises else typical

    def _shares(self) -> Array:
        shares = np.zeros((len(self._kept), self._speakers), np.float32)
        shares[np.arange(len(shares)), self._kept.speaker] = self._share
        return shares

    def _histograms(self, chosen: Array, weights: Array) -> Array:
        """(speakers, distances) for the chosen couples of kept pairs, by the speaker of the first."""
        bins = np.searchsorted((self._grid[1:] + self._grid[:-1]) / 2, self._distances[chosen] / self._typical)
        cells = self._kept.speaker[np.nonzero(chosen)[0]] * len(self._grid) + bins
        return np.bincount(cells, weights[chosen], self._speakers * len(self._grid)).reshape(self._speakers, -1)

    def _odds_by(self, counted: Array) -> Array:
        if self.recognises:  # two strangers' faces under one voice are then the voice's mistake
            counted = counted * (self._grid < self._grid[-2])
        one = (counted - self._mistaken * counted.sum() * self._two).clip(0)
        one += self._calibration.prior_speakers * np.array(self._calibration.one_person)
        odds = np.log(one / one.sum()) - np.log(self._two)
        if self._calibration.recognises and not self.recognises:
            odds = odds.clip(max=_UNPROVEN)
        return np.maximum.accumulate(odds[::-1])[::-1]  # a nearer face never counts for less


def _log_mean(excess: Array) -> Array:
    """The logarithm of a mean likelihood ratio, given less 1 so that missing terms count as even odds."""
    return np.log1p(excess.clip(1e-6 - 1))


def _representatives(pairs: TrackSpeakerPairs) -> TrackSpeakerPairs:
    sure = pairs[(pairs.odds > _LEAST_ODDS) & pairs.described]
    sure = sure[np.lexsort((-sure.odds, sure.speaker))]
    return sure[np.arange(len(sure)) - np.searchsorted(sure.speaker, sure.speaker) < _PER_SPEAKER]
