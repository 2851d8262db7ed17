"""The growing gallery, its histogram distances and its threshold."""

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
_FEWEST_SHOTS, _MOST_SHOTS = 6, 300  # from which a session's own distances are measured
_STRANGERS = 0.75  # the quantile of all distances that is two people's, even if one has most of the shots
_SHARE = 0.6  # of the way from the nearest shot's distance to the strangers'
_LEAST_CONTRAST = 1.5  # of the strangers' distance over the nearest shot's, to show that both kinds are there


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


def threshold_for(settings: ReidSettings, models: Array) -> float:
    """The user's, or else one between the distance of one person's shots and that of strangers'.

    Both shrink or grow with a recording's sharpness, noise and backdrops, so they are measured on its own shots: the
    first as the median distance to the nearest other shot. Where they do not differ, the fitted threshold serves.
    """
    if settings.threshold is not None:
        return settings.threshold
    if len(models) >= _FEWEST_SHOTS:
        sample = models[:: -(-len(models) // _MOST_SHOTS)]
        apart = distances(sample, sample, settings.distance)[~np.eye(len(sample), dtype=bool)].reshape(len(sample), -1)
        nearest, strangers = np.median(apart.min(1)), np.quantile(apart, _STRANGERS)
        if strangers > _LEAST_CONTRAST * nearest:
            return float(nearest + _SHARE * (strangers - nearest))
    return _fitted()[threshold_name(settings)]


@cache
def _fitted() -> dict[str, float]:
    return json.loads(FITTED.read_text())
