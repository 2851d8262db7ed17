"""Merging groups of segments, first with their neighbours in time and then with any other; and dividing them again."""

from math import ceil

import numpy as np

from hemicycle.core.grouping import paired
from hemicycle.core.rows import Array
from hemicycle.diarization.voice.similarity import Groups, Scorer

_BLOCK = 500  # more groups than this are merged half by half first, which keeps time and memory linear
_FORCED_SHARE = 0.1  # of the surplus that may go in one round, when merging against the evidence


def stretches(segments: Groups, may_join: Array, similarity: Scorer) -> Array:
    """Each segment's stretch: a run of segments in one voice. `may_join[i]` allows segments i and i + 1 in one."""
    labels, groups = np.arange(len(segments)), segments
    while True:
        odds = np.pad(np.where(may_join, similarity.of_neighbours(groups), 0), 1)
        joins = (odds[1:-1] > odds[:-2].clip(0)) & (odds[1:-1] >= odds[2:])
        if not joins.any():
            return labels
        merger = np.r_[0, np.cumsum(~joins)]
        labels, groups, may_join = merger[labels], groups.merged(merger), may_join[~joins]


def agglomerate(groups: Groups, similarity: Scorer) -> Array:
    """Each group's cluster, after merging all that are more likely one speaker than two."""
    labels = np.arange(len(groups))
    if len(groups) > _BLOCK:
        half = len(groups) // 2
        early, late = (agglomerate(part, similarity) for part in (groups[:half], groups[half:]))
        labels = np.r_[early, late + early.max() + 1]
        groups = groups.merged(labels)
    while len(merger := _round(groups, similarity, 0, len(groups))) > merger.max() + 1:
        labels, groups = merger[labels], groups.merged(merger)
    return labels


def reduce_to(count: int, groups: Groups, similarity: Scorer) -> Array:
    """Each group's cluster, after merging the most alike until `count` are left."""
    labels = np.arange(len(groups))
    while len(groups) > count:
        merger = _round(groups, similarity, -np.inf, ceil(_FORCED_SHARE * (len(groups) - count)))
        labels, groups = merger[labels], groups.merged(merger)
    return labels


def divide_to(count: int, labels: Array, segments: Groups, similarity: Scorer) -> Array:
    """The segments' labels, after halving the clusters where that risks least, until there are `count`."""
    labels = labels.copy()
    halvings: dict[int, tuple[float, Array]] = {}
    for new in range(labels.max() + 1, min(count, len(labels))):
        for cluster in set(range(new)) - halvings.keys():
            halvings[cluster] = _halving(np.flatnonzero(labels == cluster), segments, similarity)
        _, leaving = halvings.pop(min(sorted(halvings), key=lambda cluster: halvings[cluster][0]))
        labels[leaving] = new
    return labels


def _halving(members: Array, segments: Groups, similarity: Scorer) -> tuple[float, Array]:
    """The risk of halving a cluster across its principal axis, and the segments of one half.

    The risk grows with the odds that it is one speaker, and with the speech that would then be mislabelled.
    """
    if len(members) < 2:
        return np.inf, members
    own = segments[members]
    centred = own.direction - np.outer(own.weight, own.direction.sum(0) / own.weight.sum())
    along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    side = along > 0
    side[np.argsort(along, kind="stable")[[0, -1]]] = False, True  # neither is empty, even if all are alike
    halves = own.merged(side.astype(int))
    return float(similarity.of_pairs(halves)[0, 1] + 2 * np.log1p(halves.weight.min())), members[side]


def _round(groups: Groups, similarity: Scorer, least_odds: float, most: int) -> Array:
    odds = similarity.of_pairs(groups)
    return paired(np.minimum(odds, odds.T), least_odds, most)  # symmetric, so that the best pair of all is mutual
