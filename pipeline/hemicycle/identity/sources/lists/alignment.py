"""How likely each speaker is to have each name, over the offsets that could be right."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logsumexp

from hemicycle.core.intervals import Timeline
from hemicycle.core.rows import Array
from hemicycle.identity.sources.lists.listing import Listing
from hemicycle.identity.sources.lists.matching import Matching
from hemicycle.identity.sources.lists.offsets import MOST_OFFSETS, likely_offsets
from hemicycle.identity.sources.lists.speeches import Speeches, speeches_of

_LEFT_OUT = 0.05  # the odds that a list leaves a speaker out on purpose, as it does the chair
_HINT = 0.9  # how far to trust a name that the speaker has from elsewhere
_BY_CHANCE = 0.3  # the log evidence a row by which another sitting's list may beat the decoy
_MOST_BY_CHANCE = 10.0  # by order, a long list of another sitting scores well below 0, as its decoy does
_CONCLUSIVE = 0.99


@dataclass(frozen=True, eq=False)
class Alignment:
    speakers: list[int]
    probability: Array  # (speakers, names)
    offset: float | None  # the list's time at the start of the recording; None if the list does not fit


def align(readings: Sequence[Listing], timeline: Timeline, duration: float, hints: Mapping[int, int]) -> Alignment:
    """`readings` are the ways to read the list's times. `hints` gives the names that some speakers seem to have."""
    speakers, names = list(timeline), readings[0].name.max() + 1
    if not speakers:
        return Alignment([], np.zeros((0, names)), None)
    speeches = speeches_of(timeline)
    prior = np.c_[np.full((len(speakers), names), 1 / names), np.full(len(speakers), _LEFT_OUT)]
    for index, speaker in enumerate(speakers):
        if speaker in hints:
            prior[index, :-1] *= 1 - _HINT
            prior[index, hints[speaker]] += _HINT

    def placements(listing: Listing) -> list[_Placement]:
        found = [
            _Placement(listing, speeches, prior, offset, evidence, listing.count_within(offset, offset + duration))
            for evidence, offset in likely_offsets(listing, speeches, duration, prior)
        ]
        return sorted(found, key=lambda placement: -placement.by_times)[:MOST_OFFSETS]

    # Times alone favour a reading that crowds many rows onto one speech, so the order of the rows picks the reading.
    each = list(map(placements, readings))
    found = max(each, key=lambda own: own[0].by_order) if len(each) > 1 else each[0]
    decoy, margin = placements(found[0].listing.backwards())[0], _BY_CHANCE * found[0].rows_within
    weights = _weights([placement.by_times for placement in found], max(decoy.by_times, 0) + margin)
    if weights.sum() < _CONCLUSIVE:  # in a quick exchange the minutes say little, and the order much
        chance = max(decoy.by_order + margin, min(margin, _MOST_BY_CHANCE))
        by_order = _weights([placement.by_order for placement in found], chance)
        weights = max(weights, by_order, key=np.sum)
    probability = np.zeros((len(speakers), names))
    for weight, placement in zip(weights, found, strict=True):
        if weight > 1 - _CONCLUSIVE:
            probability += weight * np.mean([belief[:, :-1] for _, belief, _ in placement.solved], 0)
    return Alignment(speakers, probability, found[weights.argmax()].solved[0][2] if weights.sum() > 0.5 else None)


@dataclass(frozen=True, eq=False)
class _Placement:
    """A reading of the list at one offset, and the log evidence for it."""

    listing: Listing
    speeches: Speeches
    prior: Array
    offset: float
    by_times: float
    rows_within: int  # the recording

    @cached_property
    def solved(self) -> list[tuple[Matching, Array, float]]:
        matchings = [Matching(rows, self.speeches, self.prior, self.offset) for rows in self.listing.in_order()]
        return [(matching, *matching.solve()) for matching in matchings]

    @property
    def by_order(self) -> float:
        return min(matching.evidence(offset, self.rows_within) for matching, _, offset in self.solved)


def _weights(evidence: Sequence[float], chance: float) -> Array:
    return np.exp(np.array(evidence) - np.logaddexp(logsumexp(evidence), chance))
