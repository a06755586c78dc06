import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_lpr import PlateReader
from edge_lpr.types import Box
from model_build.dataset import load_examples
from model_build.render.plates import clean_plate
from model_build.render.road import road_scene
from model_build.scoring import evaluate


@pytest.fixture(scope="module")
def reader():
    return PlateReader(engine="classic")


@pytest.fixture(scope="module")
def malaysian():
    return PlateReader("my", "classic")


def framed(plate, x=220, y=200):
    frame = np.full((480, 720), 90, np.uint8)
    frame[y : y + plate.shape[0], x : x + plate.shape[1]] = plate
    return frame


def text_of(printed):
    return printed.replace(" ", "").replace("/", "")


def texts(plates):
    return [plate.text for plate in plates]


@pytest.mark.parametrize("dark", [True, False])
@pytest.mark.parametrize("printed", ["WXY 1234", "BMK/7392", "JQ 508"])
def test_reads_both_polarities_and_both_layouts(reader, printed, dark):
    plate, text = clean_plate(printed, dark), text_of(printed)
    (found,) = reader.read(framed(plate))
    assert found.text == text
    assert found.box.overlap(Box(220, 200, *plate.shape[::-1])) > 0.9
    assert texts(reader.read_crop(plate)) == [text]


def test_a_two_character_plate_is_read_where_the_format_allows_it(malaysian):
    assert texts(malaysian.read(framed(clean_plate("W 8")))) == ["W8"]


@pytest.mark.parametrize("height", [20, 36, 70, 120])
def test_reads_plates_of_any_size(reader, height):
    assert texts(reader.read(framed(clean_plate("VBA 8056", height=height), x=90))) == ["VBA8056"]


@pytest.mark.parametrize(("degrees", "shear"), [(-14, 0), (12, 0), (0, 0.3), (6, -0.25)])
def test_deskews(reader, degrees, shear):
    turn = cv2.getRotationMatrix2D((330, 228), degrees, 1)
    turn[0] += (0, shear, -228 * shear)
    frame = cv2.warpAffine(framed(clean_plate("PKD 4627")), turn, (720, 480), borderValue=90)
    assert texts(reader.read(frame)) == ["PKD4627"]


@pytest.mark.parametrize("printed", ["WWW 7777", "VA 7477", "WAV 747", "WA/1234 B", "KV/7747"])
def test_slanting_strokes_are_not_taken_for_a_slanting_plate(reader, printed):
    assert texts(reader.read(framed(clean_plate(printed)))) == [text_of(printed)]


def test_reads_under_uneven_light(reader):
    plate = clean_plate("PKD 4627", dark=False)
    light = np.linspace(0.4, 1, plate.shape[1])
    assert texts(reader.read(framed((plate * light).astype(np.uint8)))) == ["PKD4627"]


@pytest.mark.parametrize("shade", [240, 18], ids=["touching", "broken"])
def test_reads_through_a_scratch(reader, shade):
    plate = clean_plate("PKD 4627", height=80)
    plate[44, 20:-20] = shade
    assert texts(reader.read(framed(plate))) == ["PKD4627"]


@pytest.mark.parametrize("size", [(1280, 800), (4096, 2392)])
def test_reads_every_car_in_a_colour_frame(reader, size):
    frame, labels = road_scene(*size, plates=("WXY 1234", "BMK/7392", "PKD 4627"))
    assert sorted(texts(reader.read(frame))) == sorted(label.text for label in labels)


@pytest.mark.parametrize("printed", ["ZB 4627", "WZA 4627", "WB 4627 Z", "VIP 4627", "GOLD 27"])
@pytest.mark.parametrize("region", [None, "my"])
def test_a_letter_that_the_network_lacks_never_makes_another_plate(printed, region):
    found = texts(PlateReader(region, "classic").read(framed(clean_plate(printed))))
    assert [text.replace("0", "O") for text in found] in ([], [printed.replace(" ", "")])


def test_a_plate_cut_by_the_frames_edge_is_never_another_plate(reader):
    plate = clean_plate("WXY 1234")
    frame = framed(plate)
    for x in range(220, 220 + plate.shape[1], 9):
        assert texts(reader.read(frame[:, x:])) in ([], ["WXY1234"])
        assert texts(reader.read(frame[:, :x])) in ([], ["WXY1234"])
    two_rows = framed(clean_plate("WA/1234 B"))
    for y in range(200, 300, 7):
        assert texts(reader.read(two_rows[y:])) in ([], ["WA1234B"])
        assert texts(reader.read(two_rows[:y])) in ([], ["WA1234B"])


def test_words_are_not_plates(reader):
    assert reader.read(framed(clean_plate("EXPRESS"))) == []


@given(
    height=st.sampled_from([1, 2, 7, 19, 33, 120, 480]),
    width=st.sampled_from([1, 3, 15, 40, 97, 640, 3000]),
    grain=st.sampled_from([0, 1, 3, 8]),
    colour=st.booleans(),
    seed=st.integers(0, 255),
)
def test_blank_tiny_and_noise_frames_give_nothing(reader, height, width, grain, colour, seed):
    frame = np.full((height, width), seed, np.uint8)
    if grain:
        shape = (height // grain + 1, width // grain + 1)
        frame = cv2.resize(
            np.random.default_rng(seed).integers(0, 256, shape, "u1"), (width, height)
        )
    frame = np.dstack([frame] * 3) if colour else frame
    assert reader.read(frame, lambda caption, picture: None) == []
    assert reader.read_crop(frame, lambda caption, picture: None) == []


def test_every_stage_is_traced(reader):
    steps = []
    frame = framed(clean_plate("WXY 1234"))
    assert reader.read(frame, lambda *step: steps.append(step)) == reader.read(frame)
    captions = " ".join(caption for caption, _ in steps)
    for stage in ("Sobel", "projections", "Deskewed", "morphology", "Components", "CNN", "WXY1234"):
        assert stage in captions
    assert all(picture.dtype == np.uint8 and picture.size for _, picture in steps)


def test_reads_most_malaysian_photos(malaysian, real_data):
    score = evaluate(malaysian, load_examples([real_data / "dev/my-photos"]))
    assert score.share_right >= 0.65
    assert score.misread <= 0.08 * score.labelled
