import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

from hemicycle.audio.spectrum import filterbank, mfcc
from hemicycle.core.flsd import Scatter
from hemicycle.core.labelling import NOBODY
from hemicycle.core.rows import Rows
from hemicycle.core.settings import FlsdSettings
from hemicycle.papers.flsd import faces, voices, weight
from hemicycle.papers.flsd.clustering import gustafson_kessel, spread_ratio
from hemicycle.papers.flsd.decisions import Decisions, agreement, fused, smoothed, voices_of_faces
from hemicycle.papers.flsd.weight import Trial, fit_lines
from hemicycle.papers.levels import measure_levels, speech_fragments


def steps(count, seconds=0.1):
    return Rows(np.arange(count) * seconds, np.arange(1, count + 1) * seconds)


def opinion(*probability):
    rows, values = steps(len(probability), 1), np.array(probability, float)
    return Decisions(rows.start, rows.end, values, values.argmax(1))


def syllables(seconds):
    time = np.arange(round(seconds * 16_000)) / 16_000
    return 0.1 * np.random.default_rng(0).normal(size=len(time)) * np.sin(4 * np.pi * time) ** 2


@pytest.mark.parametrize("gain", [1, 0.02])
def test_speech_is_found_at_any_level_and_steady_noise_is_not(gain):
    silence, noise = np.zeros(32_000), 0.1 * np.random.default_rng(1).normal(size=80_000)
    levels = measure_levels(gain * np.r_[silence, syllables(3), silence, noise, silence, syllables(2)], 100)
    fragments = speech_fragments(levels, 0.5)
    assert np.c_[fragments.start, fragments.end] == pytest.approx(np.array([[102, 105], [114, 116]]), abs=0.11)
    assert not len(speech_fragments(measure_levels(silence, 0), 0.5))


def test_a_texture_window_is_the_mean_and_variance_of_one_second_of_frames():
    samples = syllables(4).astype(np.float32)
    levels = measure_levels(samples, 0)
    textures = voices.texture_windows(voices.measure_cepstra(samples, levels), levels)
    frames = mfcc(filterbank(samples, 40, 0.02, 0.02), 39)[75:125]
    [window] = textures.vector[textures.start == 2]
    assert window == pytest.approx(np.r_[frames.mean(0), frames.var(0)], abs=1e-3)


def test_pre_fusion_makes_threads_of_shots_and_keeps_clear_of_cuts():
    rows = steps(100)
    textures = voices.Textures(rows.start, rows.end, np.random.default_rng(0).normal(size=(100, 3)))
    scatter = voices.shot_thread_scatter(textures, Rows(np.array([0, 4.05]), np.array([4.05, 10])))
    assert (scatter.threads, scatter.samples) == (2, 89)
    assert voices.fixed_thread_scatter(textures, 1).threads == 10


def test_gustafson_kessel_follows_long_clusters_better_than_k_means():
    random = np.random.default_rng(0)
    points = np.r_[random.normal((0, 0), (3, 0.3), (300, 2)), random.normal((7, 0), (0.3, 3), (300, 2))]
    truth, memberships = np.repeat([0, 1], 300), gustafson_kessel(points, 2)
    assert memberships.sum(1) == pytest.approx(1)
    round_clusters = KMeans(2, random_state=0).fit_predict(points)
    assert adjusted_rand_score(truth, memberships.argmax(1)) > adjusted_rand_score(truth, round_clusters) + 0.05


@pytest.mark.parametrize("count", [2, 3, 5])
def test_the_silhouette_finds_the_number_of_voices(count):
    random = np.random.default_rng(count)
    truth = np.repeat(np.tile(np.arange(count), 2), 50)
    points = 8 * np.eye(6)[truth] + random.normal(size=(len(truth), 6))
    assert adjusted_rand_score(truth, voices.decide(steps(len(truth)), points, range(2, 8)).label) == 1


def test_identical_points_are_one_cluster():
    assert set(voices.decide(steps(30), np.ones((30, 4)), range(2, 5)).label) == {0}


def test_smoothing_removes_a_blip_and_keeps_a_turn():
    labels = np.repeat([0, 1, 0, 1], [40, 2, 40, 30])
    turns = smoothed(steps(len(labels)), np.eye(2)[labels]).turns()
    assert np.c_[turns.start, turns.end, turns.speaker] == pytest.approx(np.array([[0, 8.2, 0], [8.2, 11.2, 1]]))


def test_core_fusion_on_a_worked_example():
    video = opinion([0, 1, 0], [0.2, 0.8, 0], [0.9, 0.1, 0], [0, 0, 1])
    audio = opinion([0.6, 0.4], [1, 0], [0.3, 0.7], [0.6, 0.4])
    table = agreement(video, audio)
    assert table == pytest.approx(np.array([[0, 0.8], [0.8 + 0.9, 0], [0.8, 0]]))
    mapping = voices_of_faces(table)
    assert mapping.tolist() == [1, 0, NOBODY]
    assert fused(video, audio, mapping, 0.9).probability[1] == pytest.approx([0.7 + 0.3 * 0.8, 0.3 * 0.2])


def test_p_v_is_the_share_of_a_shots_faces_in_each_cluster():
    points = np.random.default_rng(0).normal(size=(80, 2)) + np.repeat([0, 20], [45, 35])[:, None]
    clusters = faces.cluster_faces(points, np.repeat([0, 2], [60, 20]), 3, range(2, 5))
    assert np.sort(clusters.probability).tolist() == [[0.25, 0.75], [0, 0], [0, 1]]


def test_steps_without_moving_lips_take_the_nearest_speaker():
    rows = steps(50, 0.2)
    shot = np.repeat([0, 1, 2], [15, 20, 15])
    lips = np.where((shot != 1) & (np.arange(50) % 2 == 0), 6.0, 4.0)[:, None].repeat(2, 1)  # shot 1 listens
    seen = faces.DominantFaces(rows.start, rows.end, *np.zeros((4, 50)), lips)
    moving = faces.moving_lips(seen, shot, 0.1)
    assert np.array_equal(moving, shot != 1)
    labels = faces.decide(steps(10, 1), seen[moving], shot[moving], faces.FaceClusters(np.eye(3), 0)).label
    assert labels.tolist() == [0] * 5 + [2] * 5


def test_the_pca_baseline_agrees_with_scikit_learn():
    vectors = np.random.default_rng(0).normal(size=(60, 8)) * np.arange(1, 9)
    ours = faces.reduction(Scatter.of(vectors, np.arange(60) // 5), FlsdSettings(face_reduction="pca"))(vectors)
    assert np.abs(ours) == pytest.approx(np.abs(PCA(4).fit_transform(vectors)))


def test_the_weight_has_a_line_for_each_count():
    ratios = np.linspace(0.1, 0.8, 8)
    lines = fit_lines([Trial(count, ratio, 1 - ratio / count) for count in (2, 4) for ratio in ratios])
    assert (lines["2"], lines["3"], lines["4"]) == ([-0.5, 1], [-0.375, 1], [-0.25, 1])
    assert spread_ratio(np.array([[0.0], [1], [10], [11]]), np.array([0, 0, 1, 1])) == pytest.approx(0.1)
    assert all(0 <= weight.cluster_weight(count, ratio) <= 1 for count in (1, 4, 300) for ratio in (0, 5))
