"""The shipped models, through `PlateReader`, on rendered scenes."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_lpr import ImageError, PlateReader
from edge_lpr.vision.pixels import cut, to_grey
from model_build.render.fonts import BUILT_IN, line
from model_build.render.plates import clean_plate, stamp
from model_build.render.road import empty_road, road_scene


@pytest.fixture(scope="module")
def reader():
    return PlateReader(region="my")


def texts(plates):
    return sorted(plate.text for plate in plates)


@pytest.mark.parametrize(
    ("width", "height", "count"),
    [(640, 480, 1), (720, 1280, 2), (1920, 1080, 8), (3840, 2160, 3), (3000, 400, 1)],
)
def test_every_plate_is_read_once_and_boxed(reader, width, height, count):
    frame, labels = road_scene(width, height, count)
    plates = reader.read(frame)
    assert texts(plates) == sorted(label.text for label in labels)
    boxes = {label.text: label.box for label in labels}
    assert all(plate.box.overlap(boxes[plate.text]) > 0.85 for plate in plates)


def test_grey_and_strided_frames_read_like_colour(reader):
    frame, _ = road_scene(1280, 720, ("WXY 1234",))
    padded = np.pad(to_grey(frame), ((0, 0), (0, 64)))[:, :1280]
    for variant in (frame, padded, frame[:, :, ::-1], np.asfortranarray(frame), padded[:, :, None]):
        assert texts(reader.read(variant)) == ["WXY1234"]


@pytest.mark.parametrize("printed", ["W 1", "VIP 1", "GOLD 7", "JJ 11", "PUTRAJAYA 1234"])
def test_short_and_special_plates_are_read_as_they_are(reader, printed):
    frame, (label,) = road_scene(1280, 720, (printed,))
    assert texts(reader.read(frame)) == [label.text]


@pytest.mark.parametrize("dark", [True, False])
@pytest.mark.parametrize("printed", ["BMK 7392", "BMK/7392"])
def test_rows_and_polarity_do_not_matter(reader, printed, dark):
    plate = clean_plate(printed, dark)
    assert texts(reader.read_crop(plate)) == ["BMK7392"]
    assert texts(reader.read(plate)) == ["BMK7392"]  # a crop, though nobody said so


@pytest.mark.parametrize("printed", ["LZG 7314", "JRT 5827", "HLW 141"])
def test_a_crop_cut_at_the_ink_keeps_its_first_and_last_characters(reader, printed):
    crop = 255 - line(printed, BUILT_IN, weight=3, gap=6)
    assert texts(reader.read_crop(crop)) == [printed.replace(" ", "")]


@pytest.mark.parametrize("angle", [0, 14])
@pytest.mark.parametrize("margins", [(0.15, 0.4), (0.4, 0.9), (0.1, 1.5)])
@pytest.mark.parametrize("printed", ["JRT 5827", "BMK/7392"])
def test_a_loose_or_tilted_crop_is_read(reader, printed, margins, angle):
    frame, (label,) = road_scene(1280, 720, (printed,))
    turned = cv2.warpAffine(frame, cv2.getRotationMatrix2D(label.box.centre, angle, 1), (1280, 720))
    assert texts(reader.read_crop(cut(turned, label.box, *margins))) == [label.text]


@pytest.mark.parametrize("text", ["AY4559", "ME744", "TO422"])
@pytest.mark.parametrize("caption", ["CONNECTICUT", "07.23"])
def test_a_bold_caption_is_no_second_row(text, caption):
    plate = np.full((82, 144), 230, np.uint8)
    stamp(plate, line(text, BUILT_IN, weight=2, gap=6), (0.06, 0.12, 0.94, 0.6), 20)
    left = 0.9 - 0.075 * len(caption)
    stamp(plate, line(caption, BUILT_IN, weight=2), (left, 0.68, 0.9, 0.88), 20)
    assert [read.replace("0", "O") for read in texts(PlateReader().read_crop(plate))] == [text]


@pytest.mark.parametrize("angle", [-20, 20])
def test_a_tilted_plate_is_read(reader, angle):
    frame, (label,) = road_scene(1280, 720, ("JRT 5827",))
    turn = cv2.getRotationMatrix2D(label.box.centre, angle, 1)
    assert texts(reader.read(cv2.warpAffine(frame, turn, (1280, 720)))) == ["JRT5827"]


@pytest.mark.parametrize("shown", np.arange(0.45, 0.93, 0.04))
@pytest.mark.parametrize("side", ["left", "right"])
def test_a_plate_cut_by_the_edge_is_never_another_plate(reader, side, shown):
    frame, (label,) = road_scene(1280, 720, ("WXY 1234",))
    x, _, width, _ = label.box
    kept = round(shown * width)
    part = frame[:, : x + kept] if side == "right" else frame[:, x + width - kept :]
    assert texts(reader.read(part)) in ([], ["WXY1234"])


@pytest.mark.parametrize("shown", [0.3, 0.5])
def test_a_two_row_plate_that_lost_a_row_is_not_reported(reader, shown):
    frame, (label,) = road_scene(1280, 720, ("BMK/7392",))
    _, y, _, height = label.box
    assert reader.read(frame[: y + round((shown + 0.03) * height)]) == []
    assert reader.read(frame[y + round((1 - shown) * height) :]) == []


@pytest.mark.parametrize("caption", ["2027-01-02 12:34:56", "CAM 01", "LANE 3", "STOP"])
def test_a_caption_is_no_plate(reader, caption):
    frame = empty_road(1280, 720)
    cv2.putText(frame, caption, (60, 80), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (255, 255, 255), 3)
    assert reader.read(frame) == []


def test_an_illegible_plate_is_not_guessed(reader):
    frame, (label,) = road_scene(1280, 720, ("WXY 1234",))
    plate = cut(frame, label.box)
    plate[:] = cv2.GaussianBlur(plate, (0, 0), label.box.height / 4)
    assert reader.read(frame) == []


@given(st.integers(1, 300), st.integers(1, 300), st.sampled_from([1, 256]))
def test_blank_and_noise_frames_of_any_shape_hold_no_plate(reader, width, height, shades):
    frame = np.random.default_rng(width).integers(0, shades, (height, width), np.uint8)
    assert reader.read(frame) == reader.read_crop(frame) == []


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (None, "NoneType"),
        (np.zeros((9, 9), np.float32), "float32"),
        (np.zeros((3, 9, 9), np.uint8), r"\(3, 9, 9\)"),
        (np.zeros((0, 9), np.uint8), "empty"),
    ],
)
def test_a_wrong_array_is_named(reader, frame, cause):
    with pytest.raises(ImageError, match=cause):
        reader.read(frame)
