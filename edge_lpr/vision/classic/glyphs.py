"""Scales characters to what the network takes: 18x8, padded to 22x12, from -1 to 1."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge_lpr.types import Image
from edge_lpr.vision.classic.piece import Piece

GLYPH_HEIGHT, GLYPH_WIDTH, PADDING = 18, 8, 2
INPUT_SHAPE = (GLYPH_HEIGHT + 2 * PADDING, GLYPH_WIDTH + 2 * PADDING)
NARROWEST = 0.42  # of the height. Stretched to the full width, a 1 would be a solid block.


def scale_glyphs(ink: Image, pieces: Sequence[Piece]) -> np.ndarray:
    """A uint8 picture of each piece, in which 0 stands for -1 and 255 for 1."""
    glyphs = np.zeros((len(pieces), *INPUT_SHAPE), np.uint8)
    soft = cv2.blur(ink, (2, 1))
    for glyph, (left, right, top, bottom, _) in zip(glyphs, pieces, strict=True):
        share = (right - left) / (NARROWEST * (bottom - top))
        inset = PADDING + min(max(round(GLYPH_WIDTH * (1 - share) / 2), 0), 3)
        size = (INPUT_SHAPE[1] - 2 * inset, GLYPH_HEIGHT)
        scaled = cv2.resize(soft[top:bottom, left : right + 1], size)
        glyph[PADDING:-PADDING, inset:-inset] = cv2.normalize(
            scaled, scaled, 0, 255, cv2.NORM_MINMAX
        )
    return glyphs


def to_signed(glyphs: np.ndarray) -> np.ndarray:
    """The network's input, with its channel axis."""
    return glyphs[..., None] * np.float32(2 / 255) - 1
