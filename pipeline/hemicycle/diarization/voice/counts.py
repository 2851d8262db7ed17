"""Reaching a given number of speakers, by the changes that put the least speech at risk."""

from math import ceil

import numpy as np

from hemicycle.core.grouping import paired, renumbered
from hemicycle.core.rows import Array
from hemicycle.diarization.voice.evidence import Groups, Scorer

_MERGED_AT_ONCE = 0.1  # of the surplus
_LEAST_HALF = 4  # whole segments; among fewer, the principal axis finds a division in mere noise


def reduce_to(count: int, groups: Groups, scorer: Scorer) -> Array:
    """Each group's cluster, after merging until `count` are left."""
    labels = np.arange(len(groups))
    while len(groups) > count:
        odds = scorer.of_pairs(groups)
        risk = np.logaddexp(0, -np.minimum(odds, odds.T)) * np.minimum.outer(groups.weight, groups.weight)
        merger = paired(-risk, -np.inf, ceil(_MERGED_AT_ONCE * (len(groups) - count)))
        labels, groups = merger[labels], groups.merged(merger)
    return labels


def halve_toward(count: int, labels: Array, segments: Groups, scorer: Scorer) -> Array:
    """The labels, with speakers halved up to `count`, but only where the halves differ more than neighbours."""
    labels = labels.copy()
    halvings: dict[int, tuple[float, Array]] = {}
    for new in range(labels.max() + 1, count):
        for speaker in set(range(new)) - halvings.keys():
            halvings[speaker] = _halving(np.flatnonzero(labels == speaker), segments, scorer)
        odds, leaving = halvings.pop(min(sorted(halvings), key=lambda speaker: halvings[speaker][0]))
        if odds > 0:
            break
        labels[leaving] = new
    return labels


def fill_to(count: int, labels: Array, risk: Array) -> Array:
    """Labels in which each missing speaker, who must have said little, has one of the segments of least `risk`."""
    order = np.argsort(risk, kind="stable")
    kept = order[::-1][np.unique(labels[order[::-1]], return_index=True)[1]]  # nobody loses their last segment
    leaving = order[~np.isin(order, kept)][: max(count - labels.max() - 1, 0)]
    labels = labels.copy()
    labels[leaving] = labels.max() + 1 + np.arange(len(leaving))
    return labels


def principal_sides(segments: Groups) -> Array:
    """0 or 1 for each segment: its side of their mean, along the axis on which they spread most."""
    centred = segments.direction - np.outer(segments.weight, segments.direction.sum(0) / segments.weight.sum())
    return renumbered(centred @ np.linalg.svd(centred, full_matrices=False)[2][0] > 0)


def odds_of_halves(segments: Groups, sides: Array, scorer: Scorer) -> float:
    """The log odds that the two sides are one voice; infinite if either holds too little speech, repeats aside."""
    halves = segments.merged(sides)
    if len(halves) < 2 or scorer.reliability(halves).min() < _LEAST_HALF / (_LEAST_HALF + scorer.noise):
        return np.inf
    return float(scorer.of_neighbours(halves)[0])


def _halving(members: Array, segments: Groups, scorer: Scorer) -> tuple[float, Array]:
    """The log odds that the halves of a speaker are one voice; and one of those halves."""
    own = segments[members]
    sides = principal_sides(own)
    return odds_of_halves(own, sides, scorer), members[sides == 1]
