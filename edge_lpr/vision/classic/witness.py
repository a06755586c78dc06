"""A second opinion on another reader's text, from one threshold and one call of the paper's CNN."""

import cv2
import numpy as np

from edge_lpr.types import Box, Image
from edge_lpr.vision.classic.classifier import CharacterClassifier
from edge_lpr.vision.classic.glyphs import scale_glyphs
from edge_lpr.vision.classic.piece import Piece
from edge_lpr.vision.pixels import cut, resize_grey
from edge_lpr.vision.stages import Trace
from edge_lpr.vision.tflite import ModelFolder

SIZE = 72  # the root of the box's area once scaled, which makes text about 22 px high
MIN_HEIGHT = 12
_ELEMENT = np.ones((11, 11), np.uint8)


class Witness:
    def __init__(self, models: ModelFolder) -> None:
        self._classifier = CharacterClassifier(models.load("chars"))

    def support(
        self, frame: Image, box: Box, text: str, tilt: float = 0.0, trace: Trace | None = None
    ) -> float:
        """From -1, if the CNN is sure that some character is another, to 1, if it is sure of all.

        It is 0 for a text with a letter that the CNN lacks, and for a plate that does not fall
        into just as many components as the text has characters.
        """
        claimed = [self._classifier.alphabet.find(character) for character in text]
        if not claimed or -1 in claimed:
            return 0.0
        ink = _isolate(_level(cut(frame, box, 0.03, 0.05), tilt))
        pieces = _characters(ink, len(text))
        if not pieces:
            if trace:
                trace(f"Witness abstains: this does not cut cleanly into {text}", ink)
            return 0.0
        glyphs = scale_glyphs(ink, pieces)
        outputs = self._classifier.outputs(glyphs)
        places = np.arange(len(text))
        own = outputs[places, claimed]
        outputs[places, claimed] = -1
        support = min(max(float((own - outputs.max(axis=1)).min()) / 2, -1.0), 1.0)
        if trace:
            trace(f"Witness: support for {text} is {support:+.2f}", np.hstack(list(glyphs)))
        return support


def _level(crop: Image, tilt: float) -> Image:
    rows, columns = crop.shape[:2]
    scale = SIZE / (rows * columns) ** 0.5
    width, height = max(round(columns * scale), 1), max(round(rows * scale), 1)
    grey = resize_grey(crop, width, height)
    if abs(tilt) < 0.04:
        return grey
    shear = np.array([[1, 0, 0], [-tilt, 1, tilt * width / 2]])
    return cv2.warpAffine(grey, shear, (width, height), borderMode=cv2.BORDER_REPLICATE)


def _isolate(grey: Image) -> Image:
    """Text covers less than half of a plate, so it lies on the side that the mean leans to."""
    rows, columns = grey.shape
    middle = grey[rows // 5 : rows - rows // 5, columns // 8 : columns - columns // 8]
    mean = cv2.mean(middle)[0]
    is_light = 2 * np.count_nonzero(middle > mean) < middle.size
    return cv2.morphologyEx(grey, cv2.MORPH_TOPHAT if is_light else cv2.MORPH_BLACKHAT, _ELEMENT)


def _characters(ink: Image, count: int) -> list[Piece]:
    """That many components of one height, in reading order; or none."""
    binary = cv2.threshold(ink, 0, 255, cv2.THRESH_OTSU)[1]
    outlines = cv2.findContours(binary, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    tall = [
        Piece(x, x + width, y, y + height, True)
        for outline in outlines
        for x, y, width, height in [cv2.boundingRect(outline)]
        # Holes run the other way round.
        if height >= MIN_HEIGHT and width < 1.3 * height and cv2.contourArea(outline, True) < 0
    ]
    if len(tall) < count:
        return []
    height = sorted([piece.height for piece in tall])[len(tall) // 2]
    pieces = [piece for piece in tall if 0.84 * height < piece.height < 1.2 * height]
    if len(pieces) > count:  # the plate's own edges
        pieces = [piece for piece in pieces if piece.left > 1 and piece.right < ink.shape[1] - 1]
    if len(pieces) != count:
        return []
    second_row = min([piece.top for piece in pieces]) + 0.8 * height
    return sorted(pieces, key=lambda piece: (piece.top > second_row, piece.left))
