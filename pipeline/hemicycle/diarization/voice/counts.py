"""Reaching a given number of speakers, by the changes that put the least speech at risk."""

from math import ceil

import numpy as np

from hemicycle.core.grouping import paired
from hemicycle.core.rows import Array
from hemicycle.diarization.voice.evidence import Groups, Scorer

_MERGED_AT_ONCE = 0.1  # of the surplus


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
    """The segments' labels, with speakers halved up to `count`, but only where the halves may well be two voices."""
    labels = labels.copy()
    halvings: dict[int, tuple[float, Array]] = {}
    for new in range(labels.max() + 1, count):
        for speaker in set(range(new)) - halvings.keys():
            halvings[speaker] = _halving(np.flatnonzero(labels == speaker), segments, scorer)
        odds, leaving = halvings.pop(min(sorted(halvings), key=lambda speaker: halvings[speaker][0]))
        if odds > scorer.model.missing_voice:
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


def _halving(members: Array, segments: Groups, scorer: Scorer) -> tuple[float, Array]:
    """The log odds that the halves of a speaker, across its principal axis, are one voice; and one of those halves."""
    own = segments[members]
    centred = own.direction - np.outer(own.weight, own.direction.sum(0) / own.weight.sum())
    side = centred @ np.linalg.svd(centred, full_matrices=False)[2][0] > 0
    if side.all() or not side.any():
        return np.inf, members
    halves = own.merged(side.astype(int))
    if halves.weight.min() < 4:  # among few segments, the axis finds a division in mere noise
        return np.inf, members
    return float(scorer.of_pairs(halves)[0, 1]), members[side]
