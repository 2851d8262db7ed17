"""How a face model's embeddings are compared."""

from dataclasses import dataclass

import numpy as np

from hemicycle.core.flsd import Projection, Scatter, solve
from hemicycle.core.grouping import unit
from hemicycle.core.rows import Array


@dataclass(frozen=True)
class FaceCalibration:
    recognises: bool  # embeddings are directions, and tell a person from one day to another
    dimensions: int | None  # that FLsD keeps
    shrinkage: float  # the share by which the within-track scatter is moved toward a sphere
    stranger_distance: float  # the usual one between two people, once projected
    same_person: float  # the distance under which two tracks are taken for one person's, with no voice to go by
    # Distances as shares of the usual one between strangers, and how those of one person and of two fall among them
    # in a session of which nothing is known yet.
    distances: tuple[float, ...]
    one_person: tuple[float, ...]
    two_people: tuple[float, ...]
    prior_speakers: float  # the weight of `one_person` against a session's own speakers who are seen twice
    prior_pairs: float  # the weight of `two_people` against a session's own pairs of speakers

    def fit(self, total: Scatter) -> Projection:
        return solve(total, self.dimensions, self.shrinkage)

    def project(self, embeddings: Array, projection: Projection | None) -> Array:
        """(n, k) points whose Euclidean distances mean the same in any archive."""
        if not len(embeddings):
            return np.zeros((0, 1), np.float32)
        if projection is None:
            return embeddings.astype(np.float32)
        if self.recognises:  # the model's origin is the average face, which the mean of a few people is not
            return unit(embeddings @ projection.axes).astype(np.float32)
        return (projection(embeddings) / np.sqrt((projection.axes**2).sum(0).mean())).astype(np.float32)


APPEARANCE = FaceCalibration(
    recognises=False,
    dimensions=48,
    shrinkage=0.5,
    stranger_distance=0.8,
    same_person=0.44,
    distances=(0.2, 0.35, 0.5, 0.65, 0.85),
    one_person=(0.40, 0.25, 0.14, 0.08, 0.13),
    two_people=(0.0005, 0.004, 0.035, 0.16, 0.80),
    prior_speakers=2,
    prior_pairs=100,
)
SFACE = FaceCalibration(
    recognises=True,
    dimensions=None,
    shrinkage=0.8,
    stranger_distance=1.33,
    same_person=1.05,
    distances=(0.53, 0.71, 0.79, 0.86, 0.92, 1.0),
    one_person=(0.5, 0.25, 0.13, 0.08, 0.03, 0.01),
    two_people=(1e-5, 7e-4, 0.01, 0.04, 0.17, 0.78),
    prior_speakers=0.5,
    prior_pairs=1e7,  # two speakers with one face are far likelier to be a mistake of the voices' than to be twins
)


def distances(points: Array, others: Array) -> Array:
    """(n, m) Euclidean. One matrix product is several times as fast as SciPy's `cdist`, and needs no import."""
    return np.sqrt(((points**2).sum(1)[:, None] + (others**2).sum(1) - 2 * points @ others.T).clip(0))
