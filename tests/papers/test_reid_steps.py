import numpy as np
import pytest
from scipy.stats import entropy

from hemicycle.core.labelling import NOBODY
from hemicycle.core.rows import Rows
from hemicycle.core.settings import ReidSettings
from hemicycle.papers.reid.gallery import distances, identify, threshold_for, threshold_for_count
from hemicycle.papers.reid.strategies import assign

P, Q = np.array([[0.5, 0.5, 0, 0]]), np.array([[0.25, 0.25, 0.5, 0]])


@pytest.mark.parametrize(
    ("distance", "value"),
    [
        ("canberra", 1 / 3 + 1 / 3 + 1),
        ("chebyshev", 0.5),
        ("cosine", 1 - 0.25 / np.sqrt(0.5 * 0.375)),
        ("euclidean", np.sqrt(0.375)),
        ("kl", entropy(P[0], Q[0])),
    ],
)
def test_distances_on_a_worked_example(distance, value):
    assert distances(P, np.r_[Q, P], distance)[0] == pytest.approx([value, 0], abs=1e-3)
    assert np.isfinite(distances(np.r_[Q, 0 * Q], np.r_[P, 0 * P], distance)).all()


@pytest.mark.parametrize("distance", ["canberra", "kl"])
@pytest.mark.parametrize("seed", range(5))
def test_the_gallery_grows_as_if_each_model_were_looked_up_in_turn(distance, seed):
    models = np.random.default_rng(seed).dirichlet(np.ones(4), 40)
    threshold = np.quantile(distances(models, models, distance), 0.2)
    gallery, expected = [0], []
    for position, model in enumerate(models):
        apart = distances(model[None], models[gallery], distance)[0]
        expected.append(len(gallery) if apart.min() > threshold else apart.argmin())
        gallery += [position] * bool(apart.min() > threshold)
    assert identify(models, distance, threshold).tolist() == expected


@pytest.mark.parametrize(("count", "identities"), [(1, [0, 0, 0, 0]), (2, [0, 0, 1, 0]), (3, [0, 1, 2, 0])])
def test_a_given_count_sets_the_threshold(count, identities):
    models = np.array([[0.0], [3], [9], [1]])
    assert identify(models, "euclidean", threshold_for_count(models, "euclidean", count)).tolist() == identities


@pytest.mark.parametrize(("strategy", "speaker"), [("FA", 0), ("MF", 1), ("GL", 2), ("GTL", 3)])
def test_each_strategy_picks_its_own_shot(strategy, speaker):
    identity = np.array([9, 0, 1, 2, 1, 3, 1, 3])
    edges = np.cumsum([0, 5.1, 2, 1, 6, 1, 4, 1, 4])  # the first shot only grazes the fragment
    fragments = Rows(np.array([5.0, 40]), np.array([24.0, 45]))
    turns = assign(fragments, Rows(edges[:-1], edges[1:]), identity, strategy)
    assert turns.speaker.tolist() == [speaker, NOBODY]


@pytest.mark.parametrize("scale", [0.01, 1, 100])
def test_the_threshold_follows_a_recording_s_own_distances(scale):
    rng, people = np.random.default_rng(0), np.arange(30) % 5
    models = scale * (rng.random((5, 200))[people] + 0.4 * rng.random((30, 200)))
    threshold = threshold_for(ReidSettings(distance="euclidean"), models)
    assert np.array_equal(identify(models, "euclidean", threshold), people)


def test_shots_of_one_person_keep_the_fitted_threshold():
    models = 1 + 0.1 * np.random.default_rng(0).random((30, 200))
    assert threshold_for(ReidSettings(), models) == threshold_for(ReidSettings(), models[:1])
