"""The vectorised layers against the formulas, read one pixel at a time."""

import math

import numpy as np
import pytest

from edge_lpr.errors import ImageError
from model_build.hmax.front_end import PAPER_BANDS, PYRAMID_BANDS, FrontEnd
from model_build.hmax.patches import Patch, nearest_distances
from model_build.hmax.training import Dictionary


def slow_gabor(size, sigma, wavelength, angle):
    values = {}
    for row, column in np.ndindex(size, size):
        x, y = column - size // 2, row - size // 2
        if math.hypot(x, y) <= size / 2:
            u = x * math.cos(angle) - y * math.sin(angle)
            v = x * math.sin(angle) + y * math.cos(angle)
            envelope = math.exp(-(u * u + 0.09 * v * v) / (2 * sigma**2))
            values[row, column] = envelope * math.cos(2 * math.pi * u / wavelength)
    mean, kernel = np.mean(list(values.values())), np.zeros((size, size))
    for place, value in values.items():
        kernel[place] = value - mean
    return kernel / np.sqrt((kernel**2).sum())


def slow_c1(pixels, band, angle):
    """Of the pixels that are half the band's window or more from the border."""
    border = band.window // 2
    s1 = np.zeros([side - 2 * border for side in pixels.shape])
    for gabor in band.gabors:
        kernel, skip = slow_gabor(*gabor, angle), border - gabor.size // 2
        for y, x in np.ndindex(s1.shape):
            window = pixels[y + skip :, x + skip :][: gabor.size, : gabor.size]
            energy = (window**2).sum() + 0.01 * window.size
            s1[y, x] = max(s1[y, x], abs((window * kernel).sum()) / math.sqrt(energy))
    pool = 2 * band.stride
    tops, lefts = (range(0, side - pool + 1, band.stride) for side in s1.shape)
    return np.array([[s1[y : y + pool, x : x + pool].max() for x in lefts] for y in tops])


def noise(rows, columns):
    return np.random.default_rng(0).integers(256, size=(rows, columns), dtype=np.uint8)


@pytest.mark.parametrize("band", range(8))
def test_c1_with_the_papers_filters(band):
    image = noise(35, 47)
    found = FrontEnd(pyramid=False, equalise=False).c1(image)[band]
    padded = np.pad(image / 255, PAPER_BANDS[band].window // 2, mode="symmetric")
    expected = slow_c1(padded, PAPER_BANDS[band], math.radians(15 * (band + 1)))
    np.testing.assert_allclose(found[band + 1], expected, atol=2e-5)


@pytest.mark.parametrize("band", range(8))
def test_c1_on_the_pyramid(band):
    image, cell = noise(83, 70), 4 + band
    found = FrontEnd(equalise=False, orientations=4).c1(image)[band]
    rows, columns = 83 // cell * 4, 70 // cell * 4
    quarters = image.repeat(4, axis=0).repeat(4, axis=1)[: rows * cell, : columns * cell]
    shrunk = quarters.reshape(rows, cell, columns, cell).mean(axis=(1, 3)) / 255
    expected = slow_c1(shrunk, PYRAMID_BANDS[band], math.radians(45 * (band % 4)))
    np.testing.assert_allclose(found[band % 4], expected, atol=2e-5)


@pytest.mark.parametrize("orientation", [0, 3, None])
def test_c2_is_the_best_s2_response_in_the_patchs_band(orientation):
    rng = np.random.default_rng(1)
    pictures = [[rng.random((4, 9, n), np.float32) for _ in range(2)] for n in (4, 7, 12)]
    depth = 4 if orientation is None else 1
    patches = [Patch(n % 2, orientation, rng.random((depth, n, n), np.float32)) for n in (4, 3, 4)]
    betas = np.array([0.3, 1.0, 0.1])
    found = Dictionary(FrontEnd(), patches, betas).features(pictures)
    for (row, column), value in np.ndenumerate(found):
        patch, n = patches[column], patches[column].size
        c1 = pictures[row][patch.band]
        c1 = c1 if orientation is None else c1[[orientation]]
        s2 = [
            math.exp(-betas[column] * ((c1[:, y : y + n, x : x + n] - patch.values) ** 2).sum())
            for y, x in np.ndindex(c1.shape[1] - n + 1, c1.shape[2] - n + 1)
        ]
        assert value == pytest.approx(max(s2), abs=1e-5)


def test_four_orientations_are_every_third_of_twelve():
    four, twelve = (FrontEnd(orientations=n, band_count=1).c1(noise(40, 40))[0] for n in (4, 12))
    np.testing.assert_allclose(four, twelve[::3], atol=1e-6)


@pytest.mark.parametrize("shape", [(3, 200), (50, 50)])
def test_a_picture_too_small_for_a_band_is_refused(shape):
    with pytest.raises(ImageError, match="too small"):
        FrontEnd().c1(noise(*shape))


def test_a_picture_too_small_for_a_patch_is_refused():
    with pytest.raises(ImageError, match="too small"):
        nearest_distances([[np.zeros((4, 3, 9))]], [Patch(0, 0, np.zeros((1, 4, 4)))])
