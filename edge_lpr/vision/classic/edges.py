"""Sobel edges of a picture, and the places where they are packed like a row of characters."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge_lpr.types import Image

CELL_WIDTH, CELL_HEIGHT = 4, 2  # edges are summed over cells of this many pixels
TEXT_HEIGHTS = (5, 7)  # in cells; the next picture of the pyramid is half the size
EDGE_THRESHOLD = 4  # grey levels
STRIPS_WEIGHT, AROUND_WEIGHT = 0.7, 0.6
MIN_SCORE = 16.0

# The root keeps a plate in shade comparable with chrome in the sun.
_STRENGTH = np.sqrt(np.maximum(np.arange(256) - EDGE_THRESHOLD, 0) * 255).astype(np.uint8)


@dataclass(frozen=True, slots=True)
class Peak:
    score: float
    x: int  # this and the rest are in pixels of the picture
    y: int
    text_height: int


class Edges:
    def __init__(self, grey: Image) -> None:
        across = cv2.convertScaleAbs(cv2.Sobel(grey, cv2.CV_16S, 1, 0), alpha=0.25)
        down = cv2.convertScaleAbs(cv2.Sobel(grey, cv2.CV_16S, 0, 1), alpha=0.25)
        self.upright = cv2.LUT(cv2.subtract(across, down), _STRENGTH)
        self._cells = _cells(self.upright)

    def peaks(self, limit: int) -> list[Peak]:
        return [peak for height in TEXT_HEIGHTS for peak in self._peaks(height, limit)]

    def _peaks(self, height: int, limit: int) -> list[Peak]:
        width = 2 * height - 1
        scores = self._scores(width, height)
        highest = cv2.dilate(scores, np.ones((height, width), np.uint8))
        found = np.flatnonzero(scores >= np.maximum(highest, MIN_SCORE))
        found = found[np.argsort(-scores.flat[found], kind="stable")[:limit]]
        rows, columns = np.divmod(found, scores.shape[1])
        return [
            Peak(score, x * CELL_WIDTH + 2, y * CELL_HEIGHT + 1, height * CELL_HEIGHT)
            for score, x, y in zip(
                scores.flat[found].tolist(), columns.tolist(), rows.tolist(), strict=True
            )
        ]

    def _scores(self, width: int, height: int) -> np.ndarray:
        """High where upright edges fill a band and stop above and below it, unlike in foliage."""
        band = cv2.boxFilter(self._cells, cv2.CV_32F, (width, height))
        taller = cv2.boxFilter(self._cells, cv2.CV_32F, (width, height + 6))
        around = cv2.boxFilter(self._cells, cv2.CV_32F, (3 * width, 5 * height))
        # The strips above and below are what the taller window adds to the band.
        weight = STRIPS_WEIGHT / 6
        apart = cv2.addWeighted(band, 1 + weight * height, taller, -weight * (height + 6), 0)
        return cv2.scaleAdd(around, -AROUND_WEIGHT, apart)


def _cells(image: Image) -> Image:
    rows, columns = image.shape[0] // CELL_HEIGHT, image.shape[1] // CELL_WIDTH
    whole = image[: rows * CELL_HEIGHT, : columns * CELL_WIDTH]
    halved = cv2.resize(whole, (2 * columns, rows), interpolation=cv2.INTER_AREA)
    return cv2.resize(halved, (columns, rows))
