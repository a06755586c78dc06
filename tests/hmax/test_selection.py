from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_lpr.types import Box
from model_build.hmax import sift
from model_build.hmax.background import LEAST_SIDE, eliminate_background, foreground_box
from model_build.hmax.experiment import Experiment, random_split
from model_build.hmax.folders import Classes
from model_build.hmax.front_end import FrontEnd
from model_build.hmax.patches import Patch
from model_build.hmax.pictures import footprint
from model_build.hmax.selection import (
    BAND_SIZES,
    Recipe,
    class_distance_ratios,
    draw_candidates,
    most_discriminative,
)
from tests.hmax.shapes import draw


@pytest.fixture(scope="module")
def sources():
    return FrontEnd().c1_of_all([draw("wheel", seed) for seed in range(3)])


def drawn(sources, **changes):
    return draw_candidates(sources, Recipe(FrontEnd(), **changes), np.random.default_rng(0))


def test_hmax_draws_four_sizes_from_every_band_and_orientation(sources):
    patches = drawn(sources)
    assert len(patches) == 400
    assert {patch.size for patch in patches} == {4, 8, 12, 16}
    assert len({(patch.band, patch.orientation) for patch in patches}) == 8 * 12
    for patch in patches:
        source, row, column = patch.origin
        c1 = sources[source][patch.band][patch.orientation]
        assert (c1[row:, column:][: patch.size, : patch.size] == patch.values[0]).all()


def test_dphmax_has_one_size_a_band(sources):
    patches = drawn(sources, band_sizes=BAND_SIZES)
    assert {(patch.band, patch.size) for patch in patches} == set(enumerate(BAND_SIZES))


def test_variance_selection_keeps_more_varied_patches(sources):
    plain, varied = (
        np.mean([p.values.var() for p in drawn(sources, band_sizes=BAND_SIZES, variance_pool=n)])
        for n in (1, 8)
    )
    assert varied > 1.3 * plain


@given(st.lists(st.integers(2, 5), min_size=2, max_size=4), st.integers(0, 99))
def test_the_class_distance_ratio_is_that_of_all_pairs(counts, seed):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    features = rng.random((len(labels), 3))
    gaps = {True: [], False: []}
    for a, b in combinations(range(len(labels)), 2):
        gaps[labels[a] == labels[b]].append(abs(features[a] - features[b]))
    expected = np.mean(gaps[True], axis=0) / np.mean(gaps[False], axis=0)
    np.testing.assert_allclose(class_distance_ratios(features, labels), expected)


def test_class_distance_chooses_within_each_band():
    constant, noisy, good, best = [1, 1, 1, 1], [0, 1, 1, 0], [0, 0.2, 0.8, 1], [0, 0, 1, 1]
    candidates = [Patch(band, 0, np.zeros((1, 4, 4))) for band in (0, 0, 1, 1)]
    features = np.array([constant, noisy, good, best], float).T
    assert most_discriminative(candidates, features, np.array([0, 0, 1, 1]), 2).tolist() == [1, 3]


def test_the_foreground_is_found_and_a_caption_is_not():
    rng = np.random.default_rng(0)
    image = rng.normal(190, 3, (140, 210)).astype(np.uint8)
    image[40:100, 110:180] = rng.integers(20, 110, (60, 70))
    image[134:, 5:90:3] = 0
    box, truth = foreground_box(image), Box(110, 40, 70, 60)
    assert box.overlap(truth) > 0.9
    assert box.intersection(Box(90, 20, 110, 100)) == box
    assert max(eliminate_background(image).shape) == pytest.approx(140, abs=3)


@pytest.mark.parametrize("shape", [(140, 140), (140, 2240), (2240, 140)])
def test_a_blank_or_long_picture_still_gives_a_crop_that_holds_patches(shape):
    assert min(eliminate_background(np.zeros(shape, np.uint8)).shape) >= LEAST_SIDE


@pytest.mark.parametrize("pyramid", [True, False])
def test_a_footprint_covers_what_the_patch_saw(pyramid):
    image, front_end = np.full((140, 196), 90, np.uint8), FrontEnd(pyramid, equalise=False)
    image[57:63, 127:133] = 255
    for band, c1 in enumerate(front_end.c1(image)):
        row, column = np.unravel_index(c1[0].argmax(), c1[0].shape)
        box = footprint(Patch(band, 0, np.zeros((1, 1, 1)), (0, row, column)), front_end)
        assert box.intersection(Box(127, 57, 6, 6)).area


def test_a_picture_with_no_keypoints_still_has_sift_features():
    blank = sift.describe(np.full((140, 140), 200, np.uint8))
    assert sift.nearest_references([blank], np.full((1, 128), 2.0)).item() == pytest.approx(
        512**0.5
    )


def test_nothing_about_a_test_picture_reaches_training():
    images = [draw(kind, seed) for kind in ("house", "wheel") for seed in range(5)]
    honest = Classes(["house", "wheel"], images, np.repeat([0, 1], 5))
    splits = [random_split(honest.labels, 3, (seed,)) for seed in (0, 1)]
    tested = splits[0].test
    assert not set(tested) & set(splits[0].train)
    assert set(tested) & set(splits[1].train)  # the other split's work is shared, and must not leak
    swapped = replace(honest, images=list(images), labels=honest.labels.copy())
    for row in tested:
        swapped.images[row], swapped.labels[row] = draw("ladder", row), 1 - honest.labels[row]
    recipe = Recipe(patch_count=24).dphmax()
    first, second = (next(Experiment(each).hmax(recipe, splits))[0] for each in (honest, swapped))
    for one, other in zip(first.dictionary.patches, second.dictionary.patches, strict=True):
        np.testing.assert_array_equal(one.values, other.values)
    np.testing.assert_allclose(first.dictionary.betas, second.dictionary.betas, rtol=1e-4)
    np.testing.assert_allclose(first.linear.weights, second.linear.weights, atol=1e-3)
