"""Signs that a text is only part of a plate. WXY123 cut from WXY1234 is another car."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge_lpr.config import Polygon
from edge_lpr.types import Box, Image

HEIGHT = 16  # pixels that a plate is scaled to
MIN_STEP = 10  # grey levels across an edge
MIN_SHARE = 0.8  # of the rows above, and of those below, that an edge must run through
SLANTS = (-0.2, -0.1, 0.0, 0.1, 0.2)


def is_part_of(text: str, other: str) -> bool:
    """Whether dropping some of the other's characters leaves this text."""
    rest = iter(other)
    return len(text) < len(other) and all(character in rest for character in text)


def touches_border(box: Box, size: tuple[int, int], masks: Sequence[Polygon]) -> bool:
    """Whether the plate runs into the frame's edge, or a mask could cover a next character."""
    width, height = size
    if min(box.x, box.y) <= 0 or box.x + box.width >= width or box.y + box.height >= height:
        return True
    if not masks:
        return False
    reach = box.height // 2
    covered = np.zeros((box.height, box.width + 2 * reach), np.uint8)
    for mask in masks:
        corners = np.array(mask) * size - (box.x - reach, box.y)
        cv2.fillPoly(covered, [corners.round().astype(np.int32)], (1,))
    return bool(covered.any())


def is_crossed(image: Image, box: Box) -> bool:
    return False
