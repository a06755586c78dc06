"""Checking, cutting and scaling, written once so that training sees what the device sees."""

import cv2
import numpy as np

from edge_lpr.errors import ImageError
from edge_lpr.types import Box, Image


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


def resize_grey(image: Image, width: int, height: int) -> Image:
    """Nearly an area average, at a cost that follows the result's size and not the source's."""
    rows, columns = image.shape[:2]
    if columns <= 2 * width and rows <= 2 * height:
        return cv2.resize(to_grey(image), (width, height))
    if columns * rows > 16 * width * height:
        doubled = to_grey(cv2.resize(image, (2 * width, 2 * height)))
    else:
        doubled = cv2.resize(to_grey(image), (2 * width, 2 * height))
    return cv2.resize(doubled, (width, height), interpolation=cv2.INTER_AREA)


def cut(frame: Image, box: Box, margin_x: float = 0.0, margin_y: float = 0.0) -> Image:
    """A view of a box and margins round it, given as shares of its size, within the frame."""
    extra_x, extra_y = round(box.width * margin_x), round(box.height * margin_y)
    return frame[
        max(box.y - extra_y, 0) : box.y + box.height + extra_y,
        max(box.x - extra_x, 0) : box.x + box.width + extra_x,
    ]
