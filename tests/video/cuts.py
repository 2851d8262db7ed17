"""Scoring cuts against a list of true shots."""

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

CUT_TOLERANCE = 0.25


class Shot(NamedTuple):
    start: float
    end: float
    kind: str


def read_shots(video: Path) -> list[Shot]:
    with video.with_suffix(".shots.csv").open() as file:
        return [Shot(float(shot["start"]), float(shot["end"]), shot["kind"]) for shot in csv.DictReader(file)]


def cut_f1(true_times: Sequence[float], found_times: Sequence[float]) -> float:
    """Each true cut is matched with at most one found within the tolerance."""
    near = np.abs(np.subtract.outer(true_times, found_times)) <= CUT_TOLERANCE
    return 2 * float(near[linear_sum_assignment(near, maximize=True)].sum()) / max(sum(near.shape), 1)
