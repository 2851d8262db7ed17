"""Labels that put items into groups. They count from 0 without gaps."""

import numpy as np

from hemicycle.core.rows import Array


def sums(labels: Array, values: Array) -> Array:
    """The sum of the values with each label."""
    order = np.argsort(labels, kind="stable")
    return np.add.reduceat(values[order], np.flatnonzero(np.diff(labels[order], prepend=-1)))


def means(labels: Array, values: Array) -> Array:
    return sums(labels, values) / np.bincount(labels)[:, None]


def renumbered(labels: Array) -> Array:
    return np.unique(labels, return_inverse=True)[1]


def paired(odds: Array, least: float, most: int | None = None) -> Array:
    """Labels that join up to `most` pairs that are each other's best match, with odds above `least`, the best first."""
    labels, match, best = np.arange(len(odds)), odds.argmax(1), odds.max(1)
    joining = np.flatnonzero((match[match] == labels) & (match < labels) & (best > least))
    joining = joining[np.argsort(-best[joining], kind="stable")[:most]]
    labels[joining] = match[joining]
    return renumbered(labels)


def unit(vectors: Array) -> Array:
    """Each vector along the last axis, scaled to length 1."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
