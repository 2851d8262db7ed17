"""Fisher linear semi-discriminant analysis (Sarafianos, Giannakopoulos and Petridis, section 2).

A thread is a set of samples believed to share a class. Threads stand in for the unknown classes.
"""

from dataclasses import dataclass

import numpy as np

from hemicycle.core.rows import Array

_FLOOR = 1e-9  # keeps the within-thread scatter invertible, as a share of its mean variance


@dataclass(frozen=True, eq=False)
class Scatter:
    """Sums over whole threads, in float64. The scatters of separate threads add up to the scatter of all."""

    samples: int
    threads: int
    total: Array  # (d,) sum of samples
    outer: Array  # (d, d) sum of x x'
    thread_outer: Array  # (d, d) sum over threads of n m m', for n samples with mean m

    @staticmethod
    def of(samples: Array, threads: Array) -> "Scatter":
        """`samples` is (n, d), and `threads` (n,) names each one's thread."""
        values = np.asarray(samples, np.float64)
        _, member_of, sizes = np.unique(threads, return_inverse=True, return_counts=True)
        sums = np.zeros((len(sizes), values.shape[1]))
        np.add.at(sums, member_of, values)
        return Scatter(len(values), len(sizes), sums.sum(0), values.T @ values, (sums.T / sizes) @ sums)

    def __add__(self, other: "Scatter") -> "Scatter":
        return Scatter(
            self.samples + other.samples,
            self.threads + other.threads,
            self.total + other.total,
            self.outer + other.outer,
            self.thread_outer + other.thread_outer,
        )

    @property
    def mean(self) -> Array:
        return self.total / max(self.samples, 1)

    @property
    def within(self) -> Array:
        return (self.outer - self.thread_outer) / max(self.samples, 1)

    @property
    def between(self) -> Array:
        return self.thread_outer / max(self.samples, 1) - np.outer(self.mean, self.mean)


@dataclass(frozen=True, eq=False)
class Projection:
    """A linear map from (n, d) samples to (n, k) points."""

    mean: Array  # (d,)
    axes: Array  # (d, k), most discriminant first, scaled to unit (shrunk) within-thread variance
    separation: Array  # (k,) between-thread variance along each axis

    def __call__(self, samples: Array) -> Array:
        return (samples - self.mean) @ self.axes


def solve(scatter: Scatter, dimensions: int | None = None, shrinkage: float = 0.0) -> Projection:
    """The leading eigenvectors of the pencil (between, within).

    `shrinkage`, 0 to 1, moves the within-thread scatter toward a sphere of the same size.
    """
    within = scatter.within
    size = max(float(np.trace(within)) / len(within), 0.0) or 1.0
    variances, directions = np.linalg.eigh(within)
    whitening = directions / np.sqrt((1 - shrinkage) * variances.clip(0) + max(shrinkage, _FLOOR) * size)
    separation, rotation = np.linalg.eigh(whitening.T @ scatter.between @ whitening)
    axes = (whitening @ rotation)[:, ::-1][:, :dimensions]
    return Projection(scatter.mean, np.ascontiguousarray(axes), separation[::-1][:dimensions].clip(0))
