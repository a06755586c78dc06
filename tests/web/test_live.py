import time

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from edge_lpr.types import Box, Frame, Plate
from edge_lpr.web import live
from edge_lpr.web.aiming import MIN_SHARPNESS, advice, plate_sharpness, scene_sharpness
from edge_lpr.web.live import LiveView
from model_build.render.plates import clean_plate
from tests.web.unit import scene


@pytest.fixture(scope="module")
def plate():
    return cv2.resize(clean_plate("WXY 1234"), (140, 32), interpolation=cv2.INTER_AREA)


def test_sharpness_falls_with_defocus_and_with_motion_along_either_axis(plate):
    defocused = [plate_sharpness(cv2.GaussianBlur(plate, (0, 0), sigma)) for sigma in (0.5, 1, 2.5)]
    assert plate_sharpness(plate) > defocused[0] > defocused[1] > MIN_SHARPNESS > defocused[2]
    assert plate_sharpness(cv2.blur(plate, (8, 1))) < MIN_SHARPNESS
    assert plate_sharpness(cv2.blur(plate, (1, 8))) < MIN_SHARPNESS


def test_sharpness_ignores_brightness_and_does_not_admire_noise(plate):
    assert plate_sharpness(plate // 4 + 30) == pytest.approx(plate_sharpness(plate), abs=3)
    noise = np.random.default_rng(0).normal(60, 3, (180, 320)).astype(np.uint8)
    assert plate_sharpness(noise) is None


def test_a_large_plate_is_not_called_blurred_for_its_size(plate):
    assert plate_sharpness(cv2.resize(plate, None, fx=5, fy=5)) > MIN_SHARPNESS


def test_one_sharp_edge_is_enough_to_focus_by():
    kerb = np.full((180, 320), 50, np.uint8)
    kerb[100:] = 150
    assert scene_sharpness(kerb) == 100
    assert scene_sharpness(cv2.blur(kerb, (5, 5))) == 20


@given(arrays(np.uint8, st.tuples(st.integers(0, 12), st.integers(0, 12))))
def test_sharpness_is_a_percentage_or_nothing(picture):
    assert {plate_sharpness(picture), scene_sharpness(picture)} <= {None, *range(101)}


def test_advice():
    assert advice(Box(0, 0, 130, 30), 60) is None
    assert advice(Box(0, 0, 80, 45), 60) is None  # two rows
    assert "small" in advice(Box(0, 0, 80, 20), 60)
    assert "blurred" in advice(Box(0, 0, 130, 30), 15)
    assert "faint" in advice(Box(0, 0, 130, 30), None)


def test_nothing_is_drawn_until_someone_looks_and_viewers_share_it(unit, monkeypatch):
    monkeypatch.setattr(live, "MIN_INTERVAL_S", 60)
    conversions = []
    view = LiveView(unit.status, unit.config.scene)

    def to_colour():
        conversions.append(1)
        return scene()[0]

    unit.show(to_colour=to_colour)
    assert not conversions
    for _ in range(10):
        assert view.newest()["frame"]["number"] == 1
        unit.show(to_colour=to_colour)
    assert len(conversions) == 1


def test_a_slower_board_is_asked_less_often(unit):
    def slowly():
        until = time.thread_time() + 0.1
        while time.thread_time() < until:
            pass
        return scene()[0]

    unit.show(to_colour=slowly)
    assert LiveView(unit.status, unit.config.scene).newest()["next_in_s"] > 3 * live.MIN_INTERVAL_S


@pytest.mark.parametrize("shape", [(64, 64), (1920, 1080), (8, 4000)])
def test_any_frame_can_be_shown(unit, shape):
    corner = Plate("A1", 0.9, Box(0, 0, 2, 2))
    unit.status.show(Frame(np.zeros(shape, np.uint8), 0, 0), [corner], 0.001)
    frame = LiveView(unit.status, unit.config.scene).newest()["frame"]
    assert (frame["height"], frame["width"]) == shape
