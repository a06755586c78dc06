import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_lpr import PlateReader
from edge_lpr.similar import zero_for_o
from edge_lpr.text import ALPHABET
from model_build.render.fonts import CAP_HEIGHT, MADE_UP_FONTS, glyph, line


@settings(max_examples=30)
@given(st.integers(0, MADE_UP_FONTS - 1))
def test_every_character_is_one_piece_of_full_height(font):
    for character in ALPHABET:
        ink = (glyph(font, character) > 127).astype(np.uint8)
        _, top, _, height = cv2.boundingRect(ink)
        assert cv2.connectedComponents(ink)[0] == 2, character
        assert top <= 2, character
        assert CAP_HEIGHT - 3 <= top + height <= CAP_HEIGHT + 5 * (character == "Q") + 1, character


def test_made_up_typefaces_are_legible():
    reader = PlateReader()
    texts = (
        "ABC 2345",
        "DEF 6789",
        "GHJ 4021",
        "KLM 835",
        "NPQ 792",
        "RST 564",
        "UVW 38",
        "XYZ 47",
    )
    right = 0
    for font in range(25):
        for text in texts:
            plates = reader.read_crop(255 - np.pad(line(text, font, gap=6), 10))
            right += [zero_for_o(plate.text) for plate in plates] == [text.replace(" ", "")]
    assert right >= 0.9 * 25 * len(texts)
