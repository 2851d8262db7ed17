from typing import get_args, get_type_hints

import numpy as np
import pytest
from skimage import feature

from hemicycle.core.settings import ReidSettings
from hemicycle.papers.vision import textures
from hemicycle.papers.vision.textures import describe

DESCRIPTORS = get_args(get_type_hints(ReidSettings)["descriptor"])

# Clockwise from the top left, the ring is 60 52 20 47 90 50 10 71, whose mean is 50. Its differences from the centre
# of 48 are 12 4 -28 -1 42 2 -38 23: their sum is 16, and their mean size 18.75.
PATCH = np.array([[[60, 52, 20], [71, 48, 47], [10, 50, 90]]], np.int16)


def bits(*positions):
    return sum(1 << position for position in positions)


def noise(seed, side=60):
    return np.random.default_rng(seed).integers(256, size=(1, side, side)).astype(np.uint8)


@pytest.mark.parametrize(
    ("operator", "code"),
    [
        (textures.lbp, bits(0, 1, 4, 5, 7)),
        (textures.uniform_lbp, 58),  # four changes around the ring
        (textures.nilbp, bits(0, 1, 4, 5, 7)),
        (textures.lgp, bits(2, 4, 6, 7)),
        (textures.ltp_high, bits(0, 4, 7)),
        (textures.ltp_low, bits(2, 6)),
        (textures.lsp, 4 * 7 + 5),  # highest at 4; lowest at 6, which is the sixth of the other seven
        (textures.wld, 4 * 8 + 4),  # arctan(16 / 48) is in the fifth of eight levels; the gradient points left
        (textures.hog, 0),  # (-24, -2) is 4.8 degrees, unsigned
    ],
)
def test_a_worked_patch(operator, code):
    assert operator(PATCH).code[0, 1, 1] == code


def test_nilbp_ignores_the_centre_where_lbp_does_not():
    patch = PATCH.copy()
    patch[0, 1, 1] = 80
    assert textures.nilbp(patch).code[0, 1, 1] == bits(0, 1, 4, 5, 7)
    assert textures.lbp(patch).code[0, 1, 1] == bits(4)


def test_losib_is_the_mean_difference_toward_each_neighbour():
    cells = describe(PATCH, "LOSIB", 3).reshape(9, 8)
    assert cells[4] * 255 == pytest.approx([12, 4, 28, 1, 42, 2, 38, 23])


def test_ltp_is_both_halves():
    high, low, both = (describe(noise(0), name, 3).reshape(9, -1) for name in ("LTPh", "LTPl", "LTP"))
    assert np.array_equal(both, np.c_[high, low])
    assert np.array_equal(describe(255 - noise(0), "LTPh", 3).reshape(9, -1), low)


def test_lbp_agrees_with_scikit_image_on_the_neighbours_that_it_does_not_interpolate():
    image = noise(1)
    ours = textures.lbp(image.astype(np.int16)).code[0].astype(int)
    right_up_left_down = sum((ours >> bit & 1) << at for at, bit in enumerate((3, 1, 7, 5)))
    assert np.array_equal(right_up_left_down[1:-1, 1:-1], feature.local_binary_pattern(image[0], 4, 1)[1:-1, 1:-1])


def test_each_uniform_pattern_has_a_bin_of_its_own():
    rings = np.arange(256)[:, None] >> np.arange(8) & 1
    patches = np.ones((256, 3, 3), np.int16)
    patches[:, [0, 0, 0, 1, 2, 2, 2, 1], [0, 1, 2, 2, 2, 1, 0, 0]] = rings
    codes = textures.uniform_lbp(patches).code[:, 1, 1]
    uniform = (rings != np.roll(rings, 1, 1)).sum(1) <= 2
    assert sorted(codes[uniform]) == list(range(58))
    assert set(codes[~uniform]) == {58}


def test_hog_agrees_with_scikit_image():
    image = np.pad(noise(2, 56), ((0, 0), (2, 2), (2, 2)))  # the two treat the border differently
    theirs = feature.hog(image[0], 9, (20, 20), (1, 1), block_norm="L1")
    assert describe(image, "HOG", 3)[0] == pytest.approx(theirs, abs=1e-5)


def test_lpq_agrees_with_a_fourier_transform_of_each_window():
    image = noise(3, 20).astype(np.int16)
    windows = np.lib.stride_tricks.sliding_window_view(image[0], (3, 3))
    spectrum = np.fft.fft2(np.fft.ifftshift(windows, (-2, -1)))[..., [0, 1, 1, -1], [1, 0, 1, 1]]
    expected = (np.concatenate([spectrum.real, spectrum.imag], -1) > 1e-6) @ (1 << np.arange(8))
    assert np.array_equal(textures.lpq(image).code[0, 1:-1, 1:-1], expected)


@pytest.mark.parametrize("descriptor", DESCRIPTORS)
@pytest.mark.parametrize("grid", [3, 5])
def test_images_and_cells_are_described_apart(descriptor, grid):
    first = noise(4)
    second = first.copy()
    second[0, 2:10, 2:10] = 0
    together = describe(np.r_[first, second, 0 * first, 0 * first + 255], descriptor, grid)
    assert np.isfinite(together).all()
    assert together[0] == pytest.approx(describe(first, descriptor, grid)[0])
    changed = (together[0] != together[1]).reshape(grid * grid, -1).any(1)
    assert np.flatnonzero(changed).tolist() == [0]
