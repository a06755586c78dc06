"""Signs that a text is only part of a plate. WXY123 cut from WXY1234 is another car."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge_lpr.config import Polygon
from edge_lpr.types import Box, Image
from edge_lpr.vision.pixels import cut, resize_grey

# The surroundings are scaled so that a row of text is this many pixels high.
ROW = 16
REACH = 2  # rows above and below the plate that are looked at
MIN_STEP = 6  # grey levels across an edge
MIN_CHANGE = 8  # grey levels by which a car differs from what it covers
MIN_EDGE_SHARE = 0.7  # lower, and grilles keep whole plates out; higher, and posts go unseen
SLANTS = np.linspace(-0.15, 0.15, 7)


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


class Surroundings:
    """What lies round a plate. Something in front of it runs on above and below it."""

    def __init__(self, image: Image, box: Box) -> None:
        row = min(box.height, box.width / 2.5)
        self._area = box.grown(round(row / 2), round(REACH * row)).intersection(Box.whole(image))
        scale = ROW / max(row, 1)
        self._size = (round(self._area.width * scale) + 2, round(self._area.height * scale) + 2)
        self._pixels = self._view(image)
        # At the frame's edge, the plate's own border stands in for what cannot be seen.
        self._top = max(round((box.y - self._area.y) * scale), 1)
        self._bottom = min(self._top + round(box.height * scale), self._size[1] - 1)

    def has_crossing_edge(self) -> bool:
        """Whether an upright edge runs through the plate, or along its end, and well beyond."""
        across = np.abs(cv2.Sobel(self._pixels, cv2.CV_32F, 1, 0))
        down = np.abs(cv2.Sobel(self._pixels, cv2.CV_32F, 0, 1))
        is_crest = across >= cv2.dilate(across, np.ones((1, 3), np.uint8))
        edges = is_crest & (across > 4 * MIN_STEP) & (across > down / 2)
        lines = self._slanted(cv2.dilate(edges.astype(np.uint8), np.ones((1, 2), np.uint8)))
        beyond = np.minimum(lines[:, : self._top].mean(1), lines[:, self._bottom :].mean(1))
        return bool((beyond + lines.mean(1)).max() / 2 > MIN_EDGE_SHARE)

    def has_fixed_strip(self, before: Image) -> bool:
        """Whether an upright strip looks as it did before the car came, though the rest has not."""
        changed = (cv2.absdiff(self._pixels, self._view(before)) > MIN_CHANGE).astype(np.uint8)
        body = np.vstack([changed[: self._top], changed[self._bottom :]])
        columns = self._slanted(changed).mean(1)
        strips = cv2.blur(columns, (ROW // 4, 1))
        return bool(strips.min() < 0.05 and body.mean() > 0.4)

    def _view(self, image: Image) -> Image:
        return resize_grey(cut(image, self._area), *self._size)

    def _slanted(self, marks: Image) -> np.ndarray:
        """One copy for each slant, sheared so that a line of that slant is a column."""
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        middle = (self._top + self._bottom) / 2
        shears = [np.array([[1, slant, -slant * middle], [0, 1, 0]]) for slant in SLANTS]
        return np.stack(
            [
                cv2.warpAffine(marks, shear, self._size, flags=flags, borderMode=cv2.BORDER_REFLECT)
                for shear in shears
            ]
        )
