"""Merging groups of segments, first with their neighbours in time and then with any other."""

import numpy as np

from hemicycle.core.grouping import paired
from hemicycle.core.rows import Array
from hemicycle.diarization.voice.evidence import Groups, Scorer

_BLOCK = 500  # more groups than this are merged half by half first, which keeps time and memory linear


def stretches(segments: Groups, may_join: Array, scorer: Scorer) -> Array:
    """Each segment's stretch: a run of segments in one voice. `may_join[i]` allows segments i and i + 1 in one."""
    labels, groups = np.arange(len(segments)), segments
    while True:
        odds = np.pad(np.where(may_join, scorer.of_neighbours(groups), 0), 1)
        joins = (odds[1:-1] > odds[:-2].clip(0)) & (odds[1:-1] >= odds[2:])
        if not joins.any():
            return labels
        merger = np.r_[0, np.cumsum(~joins)]
        labels, groups, may_join = merger[labels], groups.merged(merger), may_join[~joins]


def agglomerate(groups: Groups, scorer: Scorer) -> Array:
    """Each group's cluster, after merging all that are more likely one speaker than two."""
    labels = np.arange(len(groups))
    if len(groups) > _BLOCK:
        half = len(groups) // 2
        early, late = (agglomerate(part, scorer) for part in (groups[:half], groups[half:]))
        labels = np.r_[early, late + early.max() + 1]
        groups = groups.merged(labels)
    while len(merger := _round(groups, scorer)) > merger.max() + 1:
        labels, groups = merger[labels], groups.merged(merger)
    return labels


def _round(groups: Groups, scorer: Scorer) -> Array:
    odds = scorer.of_pairs(groups)
    return paired(np.minimum(odds, odds.T), 0)  # symmetric despite rounding, so that the best pair of all is mutual
