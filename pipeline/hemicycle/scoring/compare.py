"""One session's turns against its reference.

Time is cut at every boundary into slices within which nothing changes, so the cost follows the number of turns and
not the length of the recording.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from hemicycle.core.labelling import BRIDGE_SECONDS, NOBODY, Turns, bridge
from hemicycle.core.rows import Array, Rows, coinciding, touches
from hemicycle.scoring.tally import Tally

COLLAR_SECONDS = 0.25
_TICKS_PER_SECOND = 100


@dataclass(frozen=True, eq=False)
class Reference:
    turns: Turns
    regions: Rows | None = None  # what was labelled; None means the whole recording


def compare(
    reference: Reference, found: Turns, collar: float = COLLAR_SECONDS, bridge_seconds: float = BRIDGE_SECONDS
) -> Tally:
    """`collar` is forgiven on each side of a reference boundary, after both sides have been bridged."""
    truth, guess = _prepared(reference.turns, bridge_seconds), _prepared(found, bridge_seconds)
    boundaries = np.r_[truth.start, truth.end]
    collars = Rows(boundaries - _ticks(collar), boundaries + _ticks(collar))
    regions = Rows(np.zeros(1), np.r_[0, boundaries, guess.end].max(keepdims=True))
    if reference.regions is not None:
        regions = Rows(_ticks(reference.regions.start), _ticks(reference.regions.end))

    edges = np.unique(np.concatenate([np.r_[rows.start, rows.end] for rows in (truth, guess, collars, regions)]))
    slices = Rows(edges[:-1], edges[1:])
    labelled = slices.seconds * touches(slices, regions)
    scored = labelled * ~touches(slices, collars)
    speakers, clusters = _activity(truth, truth.speaker, slices), _activity(guess, guess.speaker, slices)
    turn_overlaps = _activity(truth, np.arange(len(truth)), slices).multiply(labelled) @ clusters.T
    counted = touches(truth, regions)
    return (
        _time_tally(speakers, clusters, scored)
        + pair_tally(truth.speaker[counted], _majority(turn_overlaps)[counted])
        + Tally(
            reference_speakers=int(np.count_nonzero(speakers @ labelled)),
            found_speakers=int(np.count_nonzero(clusters @ labelled)),
        )
    )


def _ticks(seconds: Array | float) -> Array:
    return np.round(np.multiply(seconds, _TICKS_PER_SECOND))


def _prepared(turns: Turns, bridge_seconds: float) -> Turns:
    """In whole ticks, bridged, with speakers numbered from zero."""
    rounded = replace(turns, start=_ticks(turns.start), end=_ticks(turns.end))
    joined = bridge(rounded[rounded.seconds > 0], float(_ticks(bridge_seconds)))
    return replace(joined, speaker=np.unique(joined.speaker, return_inverse=True)[1])


def _activity(turns: Rows, owners: Array, slices: Rows) -> csr_array:
    """(owners, slices): 1 where one of the owner's turns covers the slice."""
    turn, covered, _ = coinciding(turns, slices)
    return csr_array((np.ones(len(turn)), (owners[turn], covered)), (owners.max(initial=-1) + 1, len(slices)))


def _time_tally(speakers: csr_array, clusters: csr_array, ticks: Array) -> Tally:
    talking, claimed = speakers.sum(0), clusters.sum(0)
    shared = (speakers.multiply(ticks) @ clusters.T).toarray()
    speaker_time, cluster_time = speakers @ ticks, clusters @ ticks
    rows, columns = linear_sum_assignment(shared, maximize=True)
    correct = shared[rows, columns]
    unions = speaker_time[rows] + cluster_time[columns] - correct
    scored_speakers = int(np.count_nonzero(speaker_time))
    times = {
        "speech": talking @ ticks,
        "missed": (talking - claimed).clip(0) @ ticks,
        "false_alarm": (claimed - talking).clip(0) @ ticks,
        "confusion": np.minimum(talking, claimed) @ ticks - correct.sum(),
        "shared": shared.sum(),
        "cluster_pure": ((shared**2).sum(0) / shared.sum(0).clip(1)).sum(),
        "speaker_pure": ((shared**2).sum(1) / shared.sum(1).clip(1)).sum(),
    }
    return Tally(
        **{name: time.item() / _TICKS_PER_SECOND for name, time in times.items()},
        jaccard_error=scored_speakers - float((correct / unions.clip(1)).sum()),
        scored_speakers=scored_speakers,
    )


def _majority(overlaps: csr_array) -> Array:
    """The cluster that covers most of each turn."""
    if not overlaps.nnz:
        return np.full(overlaps.shape[0], NOBODY)
    return np.where(overlaps.sum(1) > 0, overlaps.argmax(1), NOBODY)


def pair_tally(speakers: Array, labels: Array) -> Tally:
    """A turn without a label is given neither one label nor another, so all of its pairs count as wrong."""
    named = labels != NOBODY
    same = _pairs_alike(speakers)
    reidentified = _pairs_alike(speakers[named], labels[named])
    named_and_different = _pairs(named.sum()) - _pairs_alike(speakers[named])
    confused = _pairs_alike(labels[named]) - reidentified
    return Tally(
        same_pairs=same,
        reidentified_pairs=reidentified,
        different_pairs=_pairs(len(speakers)) - same,
        distinguished_pairs=named_and_different - confused,
    )


def _pairs_alike(*columns: Array) -> int:
    """How many pairs of rows agree in every column."""
    return _pairs(np.unique(np.column_stack(columns), axis=0, return_counts=True)[1])


def _pairs(sizes: Array | int) -> int:
    return int(np.sum(sizes * (sizes - 1) // 2))
