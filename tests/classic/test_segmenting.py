from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_lpr.types import Box
from edge_lpr.vision.classic.choosing import choose
from edge_lpr.vision.classic.classifier import CharacterClassifier, probabilities
from edge_lpr.vision.classic.cutting import components
from edge_lpr.vision.classic.glyphs import scale_glyphs, to_signed
from edge_lpr.vision.classic.piece import Piece
from edge_lpr.vision.classic.segmenter import cut_rows, find_layouts, survey_box
from edge_lpr.vision.classic.strips import STRIP_HEIGHT, TEXT_ROWS
from edge_lpr.vision.classic.witness import Witness
from edge_lpr.vision.tflite import ModelFolder
from model_build.render.plates import clean_plate


def whole(image):
    return Box(0, 0, *image.shape[::-1])


@pytest.fixture(scope="module")
def row():
    plate = clean_plate("WXY 1234")
    return cut_rows(plate, next(find_layouts(survey_box(plate, whole(plate)))))[0]


@pytest.fixture(scope="module")
def witness():
    return Witness(ModelFolder())


def test_a_glyph_is_18x8_padded_to_22x12_from_minus_one_to_one(row):
    signed = to_signed(row.glyphs)[..., 0]
    assert signed.shape[1:] == (22, 12)
    assert signed.max(axis=(1, 2)) == pytest.approx(1)
    signed[:, 2:20, 2:10] = -1
    assert (signed == -1).all()


def test_a_bar_stays_narrow():
    ink = np.zeros((STRIP_HEIGHT, 40), np.uint8)
    ink[TEXT_ROWS, 10:14] = 255
    (glyph,) = scale_glyphs(ink, [Piece(10, 14, 6, 30, True)])
    assert 2 <= glyph.any(axis=0).sum() <= 4


def test_fragments_above_one_another_are_one_component_and_a_dash_is_none():
    ink = np.zeros((STRIP_HEIGHT, 60), np.uint8)
    ink[6:17, 10:22] = ink[19:30, 11:23] = ink[16:20, 30:42] = 255
    assert [piece[:4] for piece in components(ink, 128, plain=True)] == [(10, 23, 6, 30)]


@given(seed=st.integers(0, 1000))
def test_chosen_characters_are_in_order_and_apart_whatever_the_network_says(row, seed):
    outputs = np.random.default_rng(seed).normal(-1, 0.5, (len(row.pieces), 33))
    chosen = choose(row, probabilities(outputs, 6, -0.2))
    assert all(first.piece.precedes(second.piece) for first, second in pairwise(chosen))


def test_a_low_margin_is_a_low_probability():
    outputs = np.array([[1, -1, -1], [0.9, 0.9, -1], [-0.7, -1, -1]])
    sure, torn, unknown = probabilities(outputs, 6, -0.2)
    assert sure[0] > 0.99 and torn[0] < 0.5 and unknown[0] < 0.1 and unknown[-1] > 0.9


@pytest.mark.parametrize("count", [0, 1, 8, 9, 70])
def test_a_glyph_gets_the_same_answer_in_any_batch(row, count):
    classifier = CharacterClassifier(ModelFolder().load("chars"))
    picked = np.arange(count) % len(row.glyphs)
    assert (classifier.outputs(row.glyphs[picked]) == classifier.outputs(row.glyphs)[picked]).all()


@pytest.mark.parametrize("dark", [True, False])
@pytest.mark.parametrize("printed", ["WXY 1234", "WXY/1234"])
def test_the_witness_backs_the_right_text_and_opposes_a_wrong_one(witness, printed, dark):
    plate = clean_plate(printed, dark)
    assert witness.support(plate, whole(plate), "WXY1234") > 0.4
    assert witness.support(plate, whole(plate), "WXY1284") < -0.4


def test_the_witness_abstains(witness):
    plate, blank = clean_plate("ZA 1234"), np.zeros((40, 160), np.uint8)
    assert witness.support(plate, whole(plate), "ZA1234") == 0
    assert witness.support(plate, whole(plate), "A1234") == 0
    assert witness.support(blank, whole(blank), "WXY1234") == 0
    assert witness.support(plate, Box(0, 0, 1, 1), "WXY1234") == 0
