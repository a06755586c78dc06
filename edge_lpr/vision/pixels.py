"""Checking, cutting and scaling, written once so that training sees what the device sees."""

import cv2
import numpy as np

from edge_lpr.errors import ImageError
from edge_lpr.types import Box, Image

BAND_ROWS = 128


def checked_frame(frame: Image) -> Image:
    if not isinstance(frame, np.ndarray):
        raise ImageError(f"a frame must be a NumPy array, not {type(frame).__name__}")
    if frame.dtype != np.uint8:
        raise ImageError(f"a frame must be uint8, not {frame.dtype}")
    if frame.ndim == 3 and frame.shape[2] == 1:
        frame = frame[:, :, 0]
    if frame.ndim != 2 and frame.shape[2:] != (3,):
        raise ImageError(
            f"a frame must be grey (height, width) or BGR (height, width, 3), not {frame.shape}"
        )
    if frame.size == 0:
        raise ImageError(f"the frame is empty: its shape is {frame.shape}")
    return frame


def to_grey(image: Image) -> Image:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def centred(grey: Image) -> np.ndarray:
    """Pixels minus 128, as int8."""
    return (grey ^ 128).view(np.int8)


def resize_grey(image: Image, width: int, height: int) -> Image:
    """Nearly an area average, several times faster: exact halvings, then one linear step."""
    is_large = image.shape[0] >= 2 * max(height, BAND_ROWS) and image.shape[1] >= 2 * width
    grey = _halved_grey(image) if is_large and image.ndim == 3 else to_grey(image)
    while True:
        rows, columns = grey.shape
        across, down = 1 + (columns >= 2 * width), 1 + (rows >= 2 * height)
        if across == down == 1:
            return grey if (columns, rows) == (width, height) else cv2.resize(grey, (width, height))
        columns, rows = columns // across, rows // down
        grey = cv2.resize(grey[: rows * down, : columns * across], (columns, rows))


def _halved_grey(colour: Image) -> Image:
    """In bands, so that the full-size grey picture stays in the cache and is never held whole."""
    rows, columns = colour.shape[0] // 2, colour.shape[1] // 2
    half = np.empty((rows, columns), np.uint8)
    for top in range(0, rows, BAND_ROWS // 2):
        part = half[top : top + BAND_ROWS // 2]
        band = colour[2 * top : 2 * (top + len(part)), : 2 * columns]
        cv2.resize(to_grey(band), part.shape[::-1], dst=part)
    return half


def cut(frame: Image, box: Box, margin_x: float = 0.0, margin_y: float = 0.0) -> Image:
    """A view of a box and margins round it, given as shares of its size, within the frame."""
    extra_x, extra_y = round(box.width * margin_x), round(box.height * margin_y)
    return frame[
        max(box.y - extra_y, 0) : box.y + box.height + extra_y,
        max(box.x - extra_x, 0) : box.x + box.width + extra_x,
    ]
