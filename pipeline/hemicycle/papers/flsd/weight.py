"""Cl_w: how far to trust a session's face clusters, from a regression on their spread (section 4.4)."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

FITTED = Path(__file__).with_name("weight.json")
MOST_CLUSTERS = 6  # larger counts share this one's line
_FEWEST_TRIALS = 8  # a count with fewer takes the line of all trials

Lines = dict[str, list[float]]
"""Slope and intercept, by number of clusters."""


def cluster_weight(clusters: int, spread_ratio: float) -> float:
    line = _fitted()[str(np.clip(clusters, 2, MOST_CLUSTERS))]
    return float(np.clip(np.polyval(line, spread_ratio), 0, 1))


@cache
def _fitted() -> Lines:
    return json.loads(FITTED.read_text())


class Trial(NamedTuple):
    clusters: int
    spread_ratio: float
    accuracy: float  # of the face labels, 0 to 1


def fit_lines(trials: Sequence[Trial]) -> Lines:
    """The least-squares line from spread ratio to accuracy, for each number of clusters."""

    def line(clusters: int) -> list[float]:
        alike = [trial for trial in trials if min(trial.clusters, MOST_CLUSTERS) == clusters]
        _, ratios, accuracies = np.transpose(alike if len(alike) >= _FEWEST_TRIALS else trials)
        return np.polyfit(ratios, accuracies, 1).round(3).tolist()

    return {str(clusters): line(clusters) for clusters in range(2, MOST_CLUSTERS + 1)}
