"""Cl_w: how far to trust a session's face clusters, from a regression on their spread (section 4.4)."""

import json
from functools import cache
from pathlib import Path

import numpy as np

FITTED = Path(__file__).with_name("weight.json")
MOST_CLUSTERS = 6  # larger counts share this one's line

Lines = dict[str, list[float]]
"""Slope and intercept, by number of clusters."""


def cluster_weight(clusters: int, spread_ratio: float) -> float:
    line = _fitted()[str(np.clip(clusters, 2, MOST_CLUSTERS))]
    return float(np.clip(np.polyval(line, spread_ratio), 0, 1))


@cache
def _fitted() -> Lines:
    return json.loads(FITTED.read_text())
