"""The growing gallery, its histogram distances and their fitted thresholds."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from hemicycle.core.rows import Array
from hemicycle.core.settings import ReidSettings

FITTED = Path(__file__).with_name("thresholds.json")

_EMPTY_BIN = 1e-5  # as a share of the whole model; an empty bin would make the divergence infinite
_BISECTIONS = 12


def distances(models: Array, gallery: Array, distance: str) -> Array:
    """(models, gallery). The Kullback-Leibler divergence is that of the model from the gallery's entry."""
    if distance != "kl":
        return np.nan_to_num(cdist(models, gallery, distance), nan=1.0)  # a blank image has no angle
    p, q = _distribution(models), _distribution(gallery)
    return (p * np.log(p)).sum(1, keepdims=True) - p @ np.log(q).T


def _distribution(models: Array) -> Array:
    smoothed = models / models.sum(1, keepdims=True).clip(_EMPTY_BIN) + _EMPTY_BIN
    return smoothed / smoothed.sum(1, keepdims=True)


def identify(models: Array, distance: str, threshold: float, most: int | None = None) -> Array:
    """Each model in turn takes the nearest known identity, or founds one if that is beyond the threshold.

    Once the gallery holds `most` identities it stops growing.
    """
    identity = np.zeros(len(models), int)
    nearest = np.full(len(models), np.inf)
    known = 0
    for position in range(len(models)):
        if nearest[position] > threshold and known != most:
            identity[position] = known
            later = np.arange(position + 1, len(models))
            to_founder = distances(models[position + 1 :], models[position, None], distance)[:, 0]
            closer = to_founder < nearest[later]
            identity[later[closer]], nearest[later[closer]] = known, to_founder[closer]
            known += 1
    return identity


def threshold_for_count(models: Array, distance: str, count: int) -> float:
    """By bisection, about the lowest threshold at which the gallery holds no more than `count` identities."""
    low, high = 0.0, float(distances(models, models[:1], distance).max())
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if identify(models, distance, middle, count + 1).max() == count else (low, middle)
    return high


def threshold_name(settings: ReidSettings) -> str:
    return f"{settings.pattern} {settings.grid} {settings.descriptor} {settings.distance}"


def threshold_for(settings: ReidSettings) -> float:
    return _fitted()[threshold_name(settings)] if settings.threshold is None else settings.threshold


@cache
def _fitted() -> dict[str, float]:
    return json.loads(FITTED.read_text())
