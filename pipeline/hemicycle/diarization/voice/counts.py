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


def divide_to(count: int, labels: Array, segments: Groups, fit: Array, scorer: Scorer) -> Array:
    """The segments' labels, with `count` speakers if there are that many segments.

    A speaker is halved only if the halves may well be two voices. Otherwise the missing speaker is taken to have said
    little, and gets the segment with the lowest `fit`, which is the log odds that it belongs to its present speaker.
    """
    labels = labels.copy()
    halvings: dict[int, tuple[float, Array]] = {}
    risk = segments.weight * np.tanh(fit / 2) + segments.weight
    for new in range(labels.max() + 1, min(count, len(labels))):
        for speaker in set(range(new)) - halvings.keys():
            halvings[speaker] = _halving(np.flatnonzero(labels == speaker), segments, scorer)
        odds, leaving = halvings[min(sorted(halvings), key=lambda speaker: halvings[speaker][0])]
        if odds > scorer.model.missing_voice:
            leaving = np.where(np.bincount(labels)[labels] > 1, risk, np.inf).argsort(kind="stable")[:1]
        del halvings[labels[leaving[0]]]
        labels[leaving] = new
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
