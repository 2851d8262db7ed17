"""Pairing a list's rows with speeches, near one offset."""

import numpy as np
from scipy.special import logsumexp

from hemicycle.core.rows import Array
from hemicycle.identity.sources.lists.listing import BLUNDER_SECONDS, STRAY, UNLISTED, Listing, density
from hemicycle.identity.sources.lists.offsets import STEP
from hemicycle.identity.sources.lists.speeches import Speeches

_STRAYS = (0.015, STRAY, 0.2)  # what the share of stray rows may turn out to be
_JITTERS = (1.0, 3.0, 8.0, 20.0)  # and how exactly the clerk kept time, in seconds
_SPLIT = 0.1  # the odds that a name is a second speaker's too
_LOOSE_ENDS = 0.3  # the share of ends that say nothing of the speech's, such as the next row's start
_FEW = 10  # rows, too few to show how complete a list is
_ROUNDS = 6
_REACH_SECONDS = 4 * BLUNDER_SECONDS


class Matching:
    """Belief propagation between the chain that pairs rows with speeches, and each speaker's one name.

    A row is compared only with a band of speeches near its time, so arrays of pairs are (rows, width), and rows far
    from the recording are left out. The listing must be in order of time.
    """

    def __init__(self, listing: Listing, speeches: Speeches, prior: Array, offset: float) -> None:
        self.listing, self.speeches, self.prior, self.offset = listing, speeches, prior, offset
        reach = _REACH_SECONDS + listing.resolution
        first, last = (np.searchsorted(speeches.start, listing.start - offset + way * reach) for way in (-1, 1))
        self.rows = np.flatnonzero(last > first)
        width = int((last - first).max(initial=1))
        self.first = first[self.rows].clip(max=len(speeches) - width)  # each row's first speech
        self.band = self.first[:, None] + np.arange(width)
        self.name = listing.name[self.rows, None]
        self.messages = np.zeros((len(speeches), prior.shape[1]))  # from each speech to its speaker's name, as logs
        self.rivalry = np.zeros(prior.shape)  # from the other speakers who could have each name
        self.stray, self.listed, self.jitter = STRAY, speeches.listed, 2 * STEP

    def solve(self) -> tuple[Array, float]:
        """(speakers, names and "not listed") probabilities, and the offset to the second.

        Between rounds it learns how exact, how clean and how complete this list is.
        """
        offset, count = self.offset, len(self.listing.start)
        starts, (since, until) = self.speeches.start + offset, self.listing.covers
        usual = self.listed = self.listed * np.where((since < starts) & (starts < until), 1, STRAY)
        for spacing in (STEP, STEP / 3):
            self._propagate(offset)
            odds = self._name_odds()
            offset = max(
                offset + spacing * np.arange(-3, 4), key=lambda x: self._total(odds * self._fit(x, self.jitter))
            )
            self.jitter = max(_JITTERS, key=lambda x: self._total(odds * self._fit(offset, x)))
            odds *= self._fit(offset, self.jitter) * self.stray
            self.stray = max(_STRAYS, key=lambda x: self._total(odds / x) + count * (np.log(x) - x))
            expected = usual @ (1 - _normalised(self._belief())[self.speeches.speaker, -1])
            self.listed = (usual * (count + _FEW) / (expected + _FEW)).clip(max=usual.max())
        self._propagate(offset)
        return _normalised(self._belief()), float(offset)

    def evidence(self, offset: float, rows_within: int) -> float:
        """After `solve`: the log likelihood of the list if each speaker has their likeliest name."""
        names = self._belief().argmax(1)
        is_listed = (names < self.prior.shape[1] - 1)[self.speeches.speaker]
        odds = (self.name == names[self.speeches.speaker[self.band]]) * self._fit(offset, self.jitter)
        chosen = np.log(self._prior()[np.arange(len(names)), names]).sum() + np.log1p(-self.listed[is_listed]).sum()
        return float(self._total(odds / (1 - self.listed[self.band])) + chosen + rows_within * (1 + np.log(self.stray)))

    def _fit(self, offset: float, jitter: float) -> Array:
        """(rows, width): how much better the speech explains the row than a stray would, if the name is right."""
        listing, speeches, band = self.listing, self.speeches, self.band
        start, end = listing.start[self.rows, None] - offset, listing.end[self.rows, None] - offset
        fit = density(start - speeches.start[band], listing.resolution, jitter)
        if (ended := ~np.isnan(end[:, 0])).any():
            ends = density(end[ended] - speeches.end[band[ended]], listing.resolution, 2 * jitter)
            fit[ended] *= _LOOSE_ENDS + (1 - _LOOSE_ENDS) * ends * (speeches.seconds.mean() + 2 * listing.resolution)
        return self.listed[band] * fit * listing.span / (self.stray * np.bincount(listing.name)[self.name])

    def _total(self, odds: Array) -> float:
        return _paths(odds, self.first)[1]

    def _prior(self) -> Array:
        prior = self.prior.copy()
        prior[:, UNLISTED] += np.exp(np.bincount(self.speeches.speaker, np.log1p(-self.listed)))  # every row is missing
        return prior

    def _belief(self) -> Array:
        belief = np.log(self._prior()) + self.rivalry
        np.add.at(belief, self.speeches.speaker, self.messages)
        return belief

    def _name_odds(self) -> Array:
        """(rows, width): that the speaker has the row's name, by the other speeches, against having no row."""
        others = _normalised(self._belief()[self.speeches.speaker] - self.messages)
        return others[self.band, self.name] / (1 - (1 - others[:, -1]) * self.listed)[self.band]

    def _propagate(self, offset: float) -> None:
        """Each message moves half way to its new value, or the rounds would swing."""
        fit = self._fit(offset, self.jitter)
        for _ in range(_ROUNDS):
            odds = self._name_odds() * fit
            before, total = _paths(odds, self.first)
            after = _paths(odds[::-1, ::-1], len(self.speeches) - odds.shape[1] - self.first[::-1])[0][::-1, ::-1]
            # What the rest of the pairing makes of a row going with a speech, against that speech having no row.
            rest = np.exp((before + after - total).clip(max=50))
            paired = np.bincount(self.band.ravel(), (rest * odds).ravel(), len(self.speeches))
            support = np.repeat((1 - self.listed)[:, None], self.prior.shape[1] - 1, 1)
            np.add.at(support, (self.band, self.name), rest * fit / (1 - paired).clip(1e-10)[self.band])
            self.messages[:, :-1] = (self.messages[:, :-1] + np.log(support)) / 2
            held = _normalised(self._belief())[:, :-1].clip(max=1 - 1e-9)
            requested = held / (1 - held) / np.exp(self.rivalry[:, :-1])
            rivals = (requested.sum(0) - requested).clip(0)
            self.rivalry[:, :-1] = (self.rivalry[:, :-1] + np.log((1 + _SPLIT * rivals) / (1 + rivals))) / 2


def _paths(odds: Array, first: Array) -> tuple[Array, float]:
    """The log of the summed odds of all pairings, in order, of the rows and speeches before each pair; and of all.

    `odds` is (rows, width), and `first` gives each row's first speech, in ascending order.
    """
    with np.errstate(divide="ignore"):
        logs = np.log(odds)
    before, sums = np.empty(odds.shape), np.zeros(odds.shape[1] + 1)
    for row, step in enumerate(np.diff(first, prepend=first[:1]).tolist()):
        if step:  # no earlier row reaches the speeches that enter the band
            sums = sums.take(np.arange(step, step + len(sums)), mode="clip")
        before[row] = sums[:-1]
        sums[1:] = np.logaddexp(sums[1:], np.logaddexp.accumulate(sums[:-1] + logs[row]))
    return before, float(sums[-1])


def _normalised(logs: Array) -> Array:
    return np.exp(logs - logsumexp(logs, 1, keepdims=True))
