"""What the nets are shown. Training uses these same functions."""

import cv2
import numpy as np

from edge_lpr.types import Box, Image
from edge_lpr.vision.pixels import cut, resize_grey

LEVELS_PER_DEVIATION = 40
MIN_DEVIATION = 2.0  # keeps the noise of a blank picture from being blown up


def standardised(grey: Image) -> np.ndarray:
    """Int8 with zero mean and a fixed deviation, so that night and noon look alike."""
    mean, deviation = cv2.meanStdDev(grey)
    gain = LEVELS_PER_DEVIATION / (deviation.item() + MIN_DEVIATION)
    return cv2.addWeighted(grey, gain, grey, 0, -gain * mean.item(), dtype=cv2.CV_8S)


def rise(box: Box, tilt: float) -> float:
    """How much of a box's height is there only because the plate in it is tilted."""
    most = max(min(0.65 * box.height, box.height - box.width / 5.5), 0)
    return max(-most, min(most, tilt * box.width))


def window_view(frame: Image, window: Box, width: int, height: int) -> Image:
    """A window scaled to `width` by `height`, and filled in where it leaves the frame."""
    inside = window.intersection(Box.whole(frame))
    if inside == window:
        return resize_grey(cut(frame, window), width, height)
    across, down = width / window.width, height / window.height
    left, top = round((inside.x - window.x) * across), round((inside.y - window.y) * down)
    right = min(round((inside.x + inside.width - window.x) * across), width)
    bottom = min(round((inside.y + inside.height - window.y) * down), height)
    if right <= left or bottom <= top:
        return np.zeros((height, width), np.uint8)
    part = resize_grey(cut(frame, inside), right - left, bottom - top)
    view = np.full((height, width), cv2.mean(part)[0], np.uint8)
    view[top:bottom, left:right] = part
    return view


def plate_view(
    frame: Image, box: Box, tilt: float, margins: tuple[float, float], size: tuple[int, int]
) -> Image:
    """A plate with margins round it, sheared level and stretched to `size`."""
    width, height = size
    drop = rise(box, tilt)
    if abs(drop) < 0.15 * box.height:
        window = box.grown(round(box.width * margins[0]), round(box.height * margins[1]))
        return window_view(frame, window, width, height)
    left, top = box.x - margins[0] * box.width, float(box.y)
    span_x, level_height = box.width * (1 + 2 * margins[0]), box.height - abs(drop)
    span_y = level_height * (1 + 2 * margins[1])
    fall = drop * span_x / box.width
    top += (box.height - span_y - fall) / 2
    around = Box(int(left), int(top + min(fall, 0)), int(span_x) + 2, int(span_y + abs(fall)) + 2)
    around = around.intersection(Box.whole(frame))
    # Shrinking comes first, as a warp alone would skip most pixels of a large plate.
    rows = max(round(around.height * height / span_y), 1)
    small = resize_grey(cut(frame, around), width, rows)
    scale_x, scale_y = width / around.width, rows / around.height
    matrix = np.array(
        [
            [span_x / width * scale_x, 0, (left - around.x) * scale_x],
            [fall / width * scale_y, span_y / height * scale_y, (top - around.y) * scale_y],
        ]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(small, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
