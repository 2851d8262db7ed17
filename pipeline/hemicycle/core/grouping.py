"""Labels that put items into groups. They count from 0 without gaps."""

import numpy as np

from hemicycle.core.rows import Array


def sums(labels: Array, values: Array) -> Array:
    """(groups, ...) sums of the (n, ...) values, for (n,) labels."""
    order = np.argsort(labels, kind="stable")
    return np.add.reduceat(values[order], np.flatnonzero(np.diff(labels[order], prepend=-1)))


def means(labels: Array, values: Array) -> Array:
    """(groups, d) means of the (n, d) values, for (n,) labels."""
    return sums(labels, values) / np.bincount(labels)[:, None]


def renumbered(labels: Array) -> Array:
    """Labels from 0 without gaps, in the same order of size."""
    return np.unique(labels, return_inverse=True)[1]


def paired(scores: Array, least: float, most: int | None = None) -> Array:
    """(n,) labels that join the pairs that are each other's best match in (n, n) scores.

    Only pairs that score above `least` are joined, and no more than `most` of them, the best first.
    """
    labels, match, best = np.arange(len(scores)), scores.argmax(1), scores.max(1)
    joining = np.flatnonzero((match[match] == labels) & (match < labels) & (best > least))
    joining = joining[np.argsort(-best[joining], kind="stable")[:most]]
    labels[joining] = match[joining]
    return renumbered(labels)


def unit(vectors: Array) -> Array:
    """Each vector along the last axis, scaled to length 1."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12)
