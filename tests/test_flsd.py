from functools import reduce
from operator import add

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from hemicycle.core.flsd import Scatter, solve


def classes(seed, count=6, dimensions=12, samples=400):
    rng = np.random.default_rng(seed)
    labels = rng.integers(count, size=samples)
    noise = rng.normal(size=(samples, dimensions)) @ rng.normal(size=(dimensions, dimensions))
    return 3 * rng.normal(size=(count, dimensions))[labels] + noise + 10, labels


@pytest.mark.parametrize("seed", range(10))
def test_partial_scatters_add_up_to_the_scatter_of_the_whole(seed):
    samples, threads = classes(seed, count=30)
    session_of = np.random.default_rng(seed).integers(8, size=30)[threads]
    added = reduce(add, (Scatter.of(samples[session_of == n], threads[session_of == n]) for n in range(9)))
    centred = samples - np.array([samples[threads == thread].mean(0) for thread in threads])

    assert (added.samples, added.threads) == (len(samples), len(set(threads)))
    np.testing.assert_allclose(added.within, centred.T @ centred / len(samples), atol=1e-9)
    np.testing.assert_allclose(added.within + added.between, np.cov(samples.T, bias=True), atol=1e-9)
    np.testing.assert_allclose(added.between, Scatter.of(samples, threads).between, atol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_true_classes_as_threads_give_scikit_learns_lda(seed):
    samples, labels = classes(seed)
    ours = solve(Scatter.of(samples, labels), dimensions=5)
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(samples, labels)

    for axis in range(5):
        assert subspace_angles(ours.axes[:, [axis]], theirs.scalings_[:, [axis]])[0] < 1e-5
    np.testing.assert_allclose(ours.separation / ours.separation.sum(), theirs.explained_variance_ratio_, atol=1e-6)


@pytest.mark.parametrize("samples", [0, 1, 3])
def test_too_few_samples_still_give_a_finite_projection(samples):
    values = np.random.default_rng(0).normal(size=(samples, 8))
    assert np.isfinite(solve(Scatter.of(values, np.arange(samples)), shrinkage=0.1).axes).all()
