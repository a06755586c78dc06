"""What someone on a ladder needs to know of a picture: is the plate wide and sharp enough?

Sharpness is the steepest steps between neighbouring pixels, as a percentage of the contrast. An
edge that is blurred over n pixels gives about 100 / n, however bright it is. It is None where
there is nothing to judge by.
"""

import cv2
import numpy as np

from edge_lpr.types import Box, Image

MIN_CONTRAST = 24  # in a flatter picture, the steepest steps are noise
MIN_WIDTH, AMPLE_WIDTH = 100, 140
MIN_SHARPNESS = 30


def plate_sharpness(grey: Image) -> int | None:
    """Motion blurs along one axis, so the softer axis counts."""
    rows, columns = grey.shape
    scale = AMPLE_WIDTH / max(_one_row_width(columns, rows), 1)
    if scale < 1:  # a large plate has pixels to spare
        size = max(round(columns * scale), 1), max(round(rows * scale), 1)
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
    return min(_steepness(grey, 0.01), default=None)


def scene_sharpness(grey: Image) -> int | None:
    """A scene may have few edges, all running one way, so its very best count."""
    return max(_steepness(grey, 0.001), default=None)


def advice(box: Box, sharpness: int | None) -> str | None:
    if _one_row_width(box.width, box.height) < MIN_WIDTH:
        return "The plate is small: move closer, or use a longer lens."
    if sharpness is None:
        return "The plate is faint: it needs more light, or less glare."
    if sharpness < MIN_SHARPNESS:
        return "The plate is blurred: check the focus, then shorten the shutter."
    return None


def _one_row_width(width: int, height: int) -> float:
    """Two-row plates are narrow for the size of their characters."""
    return max(width, 2.5 * height)


def _steepness(grey: Image, top: float) -> list[int]:
    """Across and down, at the `top` share of steps."""
    if min(grey.shape) < 4:
        return []
    contrast = _percentile(grey, 1 - top) - _percentile(grey, top)
    if contrast < MIN_CONTRAST:
        return []
    axes = cv2.absdiff(grey[:, 1:], grey[:, :-1]), cv2.absdiff(grey[1:], grey[:-1])
    return [min(round(100 * _percentile(steps, 1 - top) / contrast), 100) for steps in axes]


def _percentile(grey: Image, share: float) -> int:
    counts = np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256]))
    return int(np.searchsorted(counts, share * counts[-1]))
