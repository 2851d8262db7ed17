"""Gustafson-Kessel fuzzy c-means, and the silhouette that chooses how many clusters there are."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.neighbors import NearestNeighbors

from hemicycle.core.rows import Array

_FUZZINESS = 1.3  # at the customary 2, all centres drift together once there are about ten dimensions
_ROUNDNESS = 0.5  # how far each covariance is drawn toward a sphere, which keeps it invertible
_MOST_SHAPED_DIMENSIONS = 100  # beyond this there are too few samples for a covariance, and clusters are round
_TOLERANCE = 1e-2  # on any membership
_MOST_ITERATIONS = 50
_STARTS = 3
_TINY = 1e-12

# The silhouette compares all pairs, so long sessions are clustered on a sample.
_SAMPLE_SIZE, _SAMPLES_PER_CLUSTER = 1500, 15


def gustafson_kessel(points: Array, count: int) -> Array:
    """Memberships, (n, clusters). Each cluster measures distance by its own covariance, scaled to unit volume."""
    count = min(count, len(np.unique(points, axis=0)))
    memberships = np.eye(count)[KMeans(count, n_init=_STARTS, random_state=0).fit_predict(points)]
    for _ in range(_MOST_ITERATIONS):
        distances = np.column_stack([_squared_distances(points, weights) for weights in memberships.T**_FUZZINESS])
        previous, memberships = memberships, softmax(-np.log(distances + _TINY) / (_FUZZINESS - 1), axis=1)
        if np.abs(memberships - previous).max() < _TOLERANCE:
            break
    return memberships


def _squared_distances(points: Array, weights: Array) -> Array:
    shares = weights / (weights.sum() + _TINY)
    offsets = points - shares @ points
    if points.shape[1] <= _MOST_SHAPED_DIMENSIONS:
        variances, directions = np.linalg.eigh((offsets.T * shares) @ offsets)
        variances = (1 - _ROUNDNESS) * variances.clip(0) + _ROUNDNESS * variances.mean() + _TINY
        offsets = offsets @ (directions * np.sqrt(np.exp(np.log(variances).mean()) / variances))
    return np.einsum("nd,nd->n", offsets, offsets)


def candidate_counts(given: int | None, most: int) -> range:
    return range(given, given + 1) if given else range(2, most + 1)


def even_sample(size: int, counts: range) -> Array:
    """The positions of the points to cluster."""
    wanted = max(_SAMPLE_SIZE, _SAMPLES_PER_CLUSTER * counts[-1])
    return np.linspace(0, size - 1, min(size, wanted)).round().astype(int)


def nearest(sample: Array, points: Array, count: int) -> Array:
    """For each point, the positions of its `count` nearest neighbours in the sample."""
    search = NearestNeighbors(n_neighbors=min(count, len(sample)), algorithm="brute").fit(sample)
    return search.kneighbors(points, return_distance=False)


def best_count(points: Array, counts: range, labels_for: Callable[[int], Array]) -> int:
    """The count whose labelling of the points has the widest silhouette."""
    if len(counts) == 1:
        return counts[0]
    distances = squareform(pdist(points))

    def width(count: int) -> float:
        labels = labels_for(count)
        defined = 1 < len(np.unique(labels)) < len(labels)
        return silhouette_score(distances, labels, metric="precomputed") if defined else 0.0

    return max(counts, key=width)


def spread_ratio(points: Array, labels: Array) -> float:
    """The mean distance within clusters over the mean distance between them: near zero for clear clusters."""
    distances, together = pdist(points), pdist(labels[:, None]) == 0
    if together.all() or not together.any():
        return 1.0
    return float(distances[together].mean() / (distances[~together].mean() + _TINY))
