import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_lpr.types import Box
from edge_lpr.vision.neural.inputs import plate_view, standardised
from edge_lpr.vision.neural.locator import MAX_SEARCH_PIXELS, search_size
from edge_lpr.vision.pixels import centred, resize_grey, to_grey
from model_build.neural.layout import character_edges, estimate_tilt
from model_build.render.plates import clean_plate


def tilted_plate(tilt):
    plate = clean_plate("WXY 1234", dark=False)
    height, width = plate.shape
    drop = round(abs(tilt) * width)
    shear = np.array([[1, 0, 100], [tilt, 1, 100 + (drop if tilt < 0 else 0)]], float)
    return cv2.warpAffine(plate, shear, (500, 400)), Box(100, 100, width, height + drop), plate


def test_centred_subtracts_128():
    assert centred(np.array([[0, 127, 128, 255]], np.uint8)).tolist() == [[-128, -1, 0, 127]]


def test_a_dim_plate_is_standardised_like_a_bright_one():
    plate = clean_plate("WXY 1234")
    difference = standardised(plate // 4 + 9).astype(int) - standardised(plate)
    assert np.abs(difference).max() <= 6


@pytest.mark.parametrize("tilt", [-0.25, -0.1, 0, 0.1, 0.25])
def test_tilt_is_estimated_and_taken_out(tilt):
    frame, box, plate = tilted_plate(tilt)
    around = frame[box.y - 4 : box.y + box.height + 4, box.x : box.x + box.width]
    assert estimate_tilt(around) == pytest.approx(tilt, abs=0.03)
    view = plate_view(frame, box, tilt, (0, 0), (128, 48))
    assert np.corrcoef(view.ravel(), resize_grey(plate, 128, 48).ravel())[0, 1] > 0.9


def test_character_edges_are_given_only_for_the_right_count():
    plate = clean_plate("BKR 2745")
    edges = character_edges(plate, 7)
    assert len(edges) == 8
    assert all(plate[10:-10, edge].max() < 128 for edge in edges)
    assert character_edges(plate, 6) is None


@given(st.integers(1, 60_000), st.integers(1, 60_000))
def test_any_frame_is_searched_at_a_bounded_size(width, height):
    across, down = search_size(width, height)
    assert 0 < across * down < 1.25 * MAX_SEARCH_PIXELS


@given(st.integers(1, 700), st.integers(1, 700), st.integers(1, 200), st.integers(1, 200))
def test_colour_shrinks_exactly_like_its_grey(rows, columns, width, height):
    colour = np.random.default_rng(rows).integers(0, 256, (rows, columns, 3), np.uint8)
    small = resize_grey(colour, width, height)
    assert small.shape == (height, width)
    assert np.array_equal(small, resize_grey(to_grey(colour), width, height))
