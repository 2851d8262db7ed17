"""Pairing a list's rows with speeches, near one offset."""

import numpy as np
from scipy.special import logsumexp

from hemicycle.core.rows import Array
from hemicycle.identity.sources.lists.listing import STRAY, UNLISTED, Listing, density
from hemicycle.identity.sources.lists.offsets import STEP
from hemicycle.identity.sources.lists.speeches import Speeches

_STRAYS = (0.015, STRAY, 0.2)  # what the share of stray rows may turn out to be
_JITTERS = (1.0, 3.0, 8.0, 20.0)  # and how exactly the clerk kept time, in seconds
_SPLIT = 0.1  # the odds that a name is a second speaker's too
_LOOSE_ENDS = 0.3  # the share of ends that say nothing of the speech's, such as the next row's start
_FEW = 10  # rows, too few to show how complete a list is
_ROUNDS = 6


class Matching:
    """Belief propagation between the chain that pairs rows with speeches, and each speaker's one name."""

    def __init__(self, listing: Listing, speeches: Speeches, prior: Array) -> None:
        self.listing, self.speeches, self.prior = listing, speeches, prior
        self.of_name = np.eye(prior.shape[1] - 1)[listing.name]  # (rows, names)
        self.messages = np.zeros((len(speeches), prior.shape[1]))  # from each speech to its speaker's name, as logs
        self.rivalry = np.zeros(prior.shape)  # from the other speakers who could have each name
        self.stray, self.listed, self.jitter = STRAY, speeches.listed, 2 * STEP

    def solve(self, offset: float) -> tuple[Array, float]:
        """(speakers, names and "not listed") probabilities, and the offset to the second.

        Between rounds it learns how exact, how clean and how complete this list is.
        """
        starts, (since, until) = self.speeches.start + offset, self.listing.covers
        usual = self.listed = self.listed * np.where((since < starts) & (starts < until), 1, STRAY)
        for spacing in (STEP, STEP / 3):
            self._propagate(offset)
            odds = self._name_odds()
            offset = max(offset + spacing * np.arange(-3, 4), key=lambda x: _total(odds * self._fit(x, self.jitter)))
            self.jitter = max(_JITTERS, key=lambda x: _total(odds * self._fit(offset, x)))
            odds *= self._fit(offset, self.jitter) * self.stray
            self.stray = max(_STRAYS, key=lambda x: _total(odds / x) + len(odds) * (np.log(x) - x))
            expected = usual @ (1 - _normalised(self._belief())[self.speeches.speaker, -1])
            self.listed = (usual * (len(odds) + _FEW) / (expected + _FEW)).clip(max=usual.max())
        self._propagate(offset)
        return _normalised(self._belief()), float(offset)

    def evidence(self, offset: float, rows_within: int) -> float:
        """After `solve`: the log likelihood of the list if each speaker has their likeliest name."""
        names = self._belief().argmax(1)
        is_listed = (names < self.of_name.shape[1])[self.speeches.speaker]
        odds = (self.listing.name[:, None] == names[self.speeches.speaker]) * self._fit(offset, self.jitter)
        chosen = np.log(self._prior()[np.arange(len(names)), names]).sum() + np.log1p(-self.listed[is_listed]).sum()
        return float(_total(odds / (1 - self.listed)) + chosen + rows_within * (1 + np.log(self.stray)))

    def _fit(self, offset: float, jitter: float) -> Array:
        """(rows, speeches): how much better the speech explains the row than a stray would, if the name is right."""
        listing, speeches = self.listing, self.speeches
        fit = density(listing.start[:, None] - offset - speeches.start, listing.resolution, jitter)
        if (ended := ~np.isnan(listing.end)).any():
            ends = density(listing.end[ended, None] - offset - speeches.end, listing.resolution, 2 * jitter)
            fit[ended] *= _LOOSE_ENDS + (1 - _LOOSE_ENDS) * ends * (speeches.seconds.mean() + 2 * listing.resolution)
        rows_of_name = self.of_name.sum(0)[listing.name]
        return self.listed * fit * (listing.span / (self.stray * rows_of_name))[:, None]

    def _prior(self) -> Array:
        prior = self.prior.copy()
        prior[:, UNLISTED] += np.exp(np.bincount(self.speeches.speaker, np.log1p(-self.listed)))  # every row is missing
        return prior

    def _belief(self) -> Array:
        belief = np.log(self._prior()) + self.rivalry
        np.add.at(belief, self.speeches.speaker, self.messages)
        return belief

    def _name_odds(self) -> Array:
        """(rows, speeches): that the speaker has the row's name, by the other speeches, against having no row."""
        others = _normalised(self._belief()[self.speeches.speaker] - self.messages)
        return others.T[self.listing.name] / (1 - (1 - others[:, -1]) * self.listed)

    def _propagate(self, offset: float) -> None:
        """Each message moves half way to its new value, or the rounds would swing."""
        fit = self._fit(offset, self.jitter)
        for _ in range(_ROUNDS):
            odds = self._name_odds() * fit
            before, after = _paths(odds), _paths(odds[::-1, ::-1])[::-1, ::-1]
            # What the rest of the pairing makes of a row going with a speech, against that speech having no row.
            passed_over = logsumexp(_steps(before[:, :-1]) + after[:, 1:], 0)
            room = np.exp((before[:-1, :-1] + after[1:, 1:] - passed_over).clip(max=50))
            support = (room * fit).T @ self.of_name + (1 - self.listed)[:, None]
            self.messages[:, :-1] = (self.messages[:, :-1] + np.log(support)) / 2
            held = _normalised(self._belief())[:, :-1].clip(max=1 - 1e-9)
            requested = held / (1 - held) / np.exp(self.rivalry[:, :-1])
            rivals = (requested.sum(0) - requested).clip(0)
            self.rivalry[:, :-1] = (self.rivalry[:, :-1] + np.log((1 + _SPLIT * rivals) / (1 + rivals))) / 2


def _paths(odds: Array) -> Array:
    """[i, j]: the log of the summed odds of all pairings, in order, of the first i rows with the first j speeches."""
    with np.errstate(divide="ignore"):
        logs = np.log(odds)
    paths = np.zeros((len(odds) + 1, odds.shape[1] + 1))
    for row, paired in enumerate(logs):
        paths[row + 1, 1:] = np.logaddexp(paths[row, 1:], np.logaddexp.accumulate(paths[row, :-1] + paired))
    return paths


def _total(odds: Array) -> float:
    return float(_paths(odds)[-1, -1])


def _steps(paths: Array) -> Array:
    """The same, for only the pairings that use row i."""
    with np.errstate(divide="ignore"):
        return np.r_[paths[:1], paths[1:] + np.log(-np.expm1(paths[:-1] - paths[1:]))]


def _normalised(logs: Array) -> Array:
    return np.exp(logs - logsumexp(logs, 1, keepdims=True))
