"""Faces seen in single frames, and the tracks and thumbnails that they make."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hemicycle.core.labelling import NOBODY, Tracks
from hemicycle.core.rows import Array, Rows


@dataclass(frozen=True, eq=False)
class SeenFaces(Rows):
    box: Array  # (n, 4) as shares of the picture
    portrait: Array  # JPEG bytes


def by_shot(shot: Array) -> list[Array]:
    """The positions of each shot's rows, for the shots that have any. `shot` is in rising order."""
    return np.split(np.arange(len(shot)), np.flatnonzero(np.diff(shot)) + 1) if len(shot) else []


def closest(seen: Rows, rows: Rows) -> Array:
    """For each row, the position of the nearest in time of `seen`, which are in order and do not overlap."""
    return np.searchsorted(seen.end[:-1] + seen.start[1:], rows.start + rows.end)


def tracks_of(groups: Sequence[SeenFaces], speaking: Array, speaker: Array) -> Tracks:
    """One track for each group."""
    start, end = np.array([(group.start[0], group.end[-1]) for group in groups]).T
    return Tracks(start, end, np.array([np.median(group.box, 0) for group in groups]), speaking, speaker)


def thumbnails_of(groups: Sequence[SeenFaces], speaker: Array) -> dict[int, bytes]:
    """The middle of each speaker's longest group."""
    rising = sorted(zip(speaker.tolist(), groups, strict=True), key=lambda pair: len(pair[1]))
    return {who: bytes(group.portrait[len(group) // 2]) for who, group in rising if who != NOBODY}
