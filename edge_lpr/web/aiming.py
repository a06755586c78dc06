"""What someone on a ladder needs to know of a picture: is the plate wide and sharp enough?"""

import cv2
import numpy as np

from edge_lpr.types import Box, Image

MIN_CONTRAST = 24  # in a flatter picture, the steepest steps are noise
MIN_WIDTH, MIN_SHARPNESS = 100, 30


def sharpness(grey: Image) -> int | None:
    """The steepest steps between neighbouring pixels, as a percentage of the picture's contrast.

    An edge that is blurred over n pixels gives about 100 / n, however bright it is. Motion blurs
    along one axis, so the softer axis counts. None if there is nothing to judge by.
    """
    if min(grey.shape) < 4:
        return None
    dark, light = _percentiles(grey, 0.01, 0.99)
    if light - dark < MIN_CONTRAST:
        return None
    across, down = cv2.absdiff(grey[:, 1:], grey[:, :-1]), cv2.absdiff(grey[1:], grey[:-1])
    steepest = min(_percentiles(steps, 0.99)[0] for steps in (across, down))
    return min(round(100 * steepest / (light - dark)), 100)


def advice(box: Box, plate_sharpness: int | None) -> str | None:
    # Two-row plates are narrow for the size of their characters.
    if max(box.width, 2.5 * box.height) < MIN_WIDTH:
        return "The plate is small: move closer, or use a longer lens."
    if plate_sharpness is None:
        return "The plate is faint: it needs more light, or less glare."
    if plate_sharpness < MIN_SHARPNESS:
        return "The plate is blurred: check the focus, then shorten the shutter."
    return None


def _percentiles(grey: Image, *shares: float) -> list[int]:
    counts = np.cumsum(cv2.calcHist([grey], [0], None, [256], [0, 256]))
    return [int(np.searchsorted(counts, share * counts[-1])) for share in shares]
