import cv2
import numpy as np
import pytest
from scipy.spatial.distance import pdist
from skimage import filters

from hemicycle.papers.vision import gabor
from hemicycle.papers.vision.alignment import Landmarks, cut_pattern
from hemicycle.papers.vision.colour import is_skin, lip_axes, lip_movement
from hemicycle.papers.vision.watching import Changes, find_shots

SKIN, LIPS = (130, 160, 210), (90, 80, 190)


def face_with_lips(across, down):
    face = np.full((100, 100, 3), SKIN, np.uint8)
    return cv2.ellipse(face, (50, 80), (across, down), 0, 0, 360, LIPS, -1)


def test_gabor_magnitudes_agree_with_scikit_image():
    face = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(100, 100)), None, 1)
    ours = iter(gabor.gabor_magnitudes(face))
    for wavelength in gabor.WAVELENGTHS:
        for angle in gabor.ORIENTATIONS:
            theirs = np.hypot(*filters.gabor(face, 1 / wavelength, angle))
            assert np.corrcoef(next(ours)[30:70, 30:70].ravel(), theirs[30:70, 30:70].ravel())[0, 1] > 0.99


def test_random_projection_keeps_distances():
    vectors = np.random.default_rng(0).normal(size=(6, 1)) * np.arange(10_000) / 5000
    vectors = vectors + np.random.default_rng(1).normal(size=(6, 10_000))
    standard = (vectors - vectors.mean(1, keepdims=True)) / vectors.std(1, keepdims=True)
    projected = np.array([gabor.random_projection(vector) for vector in vectors])
    assert pdist(projected) / np.sqrt(500) == pytest.approx(pdist(standard) / np.sqrt(10_000), rel=0.12)


@pytest.mark.parametrize(
    ("colour", "skin"), [(SKIN, True), ((30, 45, 75), True), ((90, 90, 90), True), ((200, 90, 30), False)]
)
def test_skin_is_judged_by_hue_alone(colour, skin):
    assert is_skin(np.full((20, 20, 3), colour, np.uint8)) == skin


def test_the_ellipse_fits_the_lips():
    assert lip_axes(face_with_lips(12, 3)) == pytest.approx([12, 3], abs=0.8)
    assert lip_axes(face_with_lips(8, 5)) == pytest.approx([8, 5], abs=0.8)
    assert np.isnan(lip_axes(np.full((100, 100, 3), 90, np.uint8))).all()


def test_the_inside_of_the_mouth_is_not_lip():
    face = face_with_lips(12, 3)
    face[88:94, 40:60] = (0, 0, 60)  # redder than the lips, but dark
    assert lip_axes(face) == pytest.approx(lip_axes(face_with_lips(12, 3)))


def test_lip_movement_follows_the_formula():
    assert lip_movement(np.array([[12.0, 3], [10, 4], [10, 4]])) == pytest.approx([(2 / 10 + 1 / 4) / 2, 0])


def test_cuts_are_peaks_that_stand_out():
    change = np.full(100, 0.01)
    change[[20, 21, 70]] = 0.5, 0.2, 0.15
    change[35:55] = 0.2 + 0.02 * (np.arange(20) % 2)  # a pan
    times = np.arange(101) / 5
    shots = find_shots(Changes(times[:-1], times[1:], change))
    assert (shots.start.tolist(), shots.end.tolist()) == ([0, 4, 14], [4, 14, 20])


@pytest.mark.parametrize("turn", [1, 0.5 * np.exp(0.3j), 1.5 * np.exp(-0.4j)])
@pytest.mark.parametrize(("pattern", "eyes"), [("face", [17, 43]), ("head-shoulder", [25, 35])])
def test_alignment_puts_the_eyes_in_one_place(turn, pattern, eyes):
    landmarks = Landmarks(*(300 + 200j + turn * point for point in (-30, 30, 66j)))
    picture = np.zeros((500, 600), np.uint8)
    for eye in landmarks[:2]:
        cv2.circle(picture, (round(eye.real), round(eye.imag)), round(9 * abs(turn)), 255, -1)
    aligned = cut_pattern(picture, landmarks, pattern)
    (row, left), (other_row, right) = (np.argwhere(half > 100).mean(0) for half in np.hsplit(aligned, 2))
    assert landmarks.is_frontal
    assert [left, right + 30, other_row] == pytest.approx([*eyes, row], abs=1)


@pytest.mark.parametrize("mouth", [25 + 66j, 30j, 120j])
def test_a_turned_or_tilted_head_is_no_keyframe(mouth):
    assert not Landmarks(-30, 30, mouth).is_frontal
