"""Searching all offsets between a list's clock and the recording's, without regard to the order of the rows."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy.special import logsumexp

from hemicycle.core.rows import Array
from hemicycle.identity.sources.lists.listing import BLUNDER_SECONDS, STRAY, Listing, density
from hemicycle.identity.sources.lists.speeches import Speeches

STEP = 4.0  # seconds
MOST_OFFSETS = 4
_USUAL_OFFSET = 300.0
_MOST_PAIRS = 200_000  # of offsets and speakers. Past this, the worst offsets are dropped as the names come in,
_KEPT = 0.93  # all but this share after each
_FEW_ROWS = 8  # the names that say most for the least work have a few rows


def likely_offsets(listing: Listing, speeches: Speeches, duration: float, prior: Array) -> list[tuple[float, float]]:
    """The log evidence and offset of the best peaks, from how well each name's rows fit some one speaker's speeches."""
    first, last = listing.start.min() - duration, listing.start.max() + listing.resolution
    offsets = np.arange(np.floor(first / STEP), last / STEP + 1) * STEP
    evidence = np.log(_offset_prior(offsets, listing.origins))
    times = np.arange(-np.ceil(listing.resolution / STEP), duration / STEP + 1) * STEP
    fit, silent = _fit(times, listing, speeches), _silent(offsets, listing, speeches)
    counts = np.bincount(listing.name)
    gain_with = lru_cache(1)(lambda rows: np.log1p(fit * np.float32(listing.span / rows / STRAY)))
    for name in np.lexsort((-counts, counts > _FEW_ROWS)):
        gains = silent + np.log(prior[:, name] / prior[:, name].sum(), dtype=np.float32)
        within = np.zeros(len(offsets))
        for start in listing.start[listing.name == name]:
            at = np.round((start - offsets - times[0]) / STEP).astype(int)
            inside = slice(*np.searchsorted(-at, [-len(times), 0], "right"))  # `at` falls as the offsets rise
            gains[inside] += gain_with(counts[name])[at[inside]]
            within[inside] += 1
        best = gains.max(1)
        explained = np.logaddexp(best + np.log(np.exp(gains - best[:, None]).sum(1)), np.log(STRAY))
        evidence += np.where(within > 0, explained + within * (1 + np.log(STRAY)), 0)
        if gains.size > _MOST_PAIRS:
            kept = np.sort(np.argsort(-evidence, kind="stable")[: int(_KEPT * len(offsets))])
            offsets, evidence, silent = offsets[kept], evidence[kept], silent[kept]

    peaks: list[tuple[float, float]] = []
    while len(peaks) < MOST_OFFSETS and len(offsets):
        peak = offsets[evidence.argmax()]
        around = np.abs(offsets - peak) <= max(listing.resolution / 4, 2 * STEP)
        peaks.append((float(logsumexp(evidence[around])), float(peak)))
        offsets, evidence = offsets[~around], evidence[~around]
    return peaks


def _fit(times: Array, listing: Listing, speeches: Speeches) -> Array:
    """(times, speakers): how well a row at that time of the recording suits the speaker, whatever its name."""
    fit = np.zeros((len(times), speeches.speaker.max() + 1), np.float32)
    for speaker, start, listed in zip(speeches.speaker, speeches.start, speeches.listed, strict=True):
        near = slice(*np.searchsorted(times, [start - 4 * BLUNDER_SECONDS, start + 4 * BLUNDER_SECONDS]))
        fit[near, speaker] += listed / (1 - listed) * density(times[near] - start, listing.resolution, STEP)
    return fit


def _silent(offsets: Array, listing: Listing, speeches: Speeches) -> Array:
    """(offsets, speakers): the log chance that none of the speaker's speeches has a row, of those the list covers."""
    costs = np.zeros((len(speeches) + 1, speeches.speaker.max() + 1), np.float32)
    costs[1 + np.arange(len(speeches)), speeches.speaker] = np.log1p(-speeches.listed)
    before = costs.cumsum(0)
    since, until = (np.searchsorted(speeches.start, edge - offsets) for edge in listing.covers)
    return before[until] - before[since]


def _offset_prior(offsets: Array, origins: Sequence[float]) -> Array:
    """The list's clock is right, or a few minutes out, or has nothing to do with the recording's."""
    distance = np.abs(offsets[:, None] - origins).min(1)
    is_right, is_near = distance <= STEP / 2, distance <= _USUAL_OFFSET
    return 0.3 * is_right + 0.6 * is_near * STEP / (2 * _USUAL_OFFSET) + 0.1 / len(offsets)
