"""Estimates what the labels leave out: a plate's tilt, and where its characters part."""

import cv2
import numpy as np

from edge_lpr.types import Image
from edge_lpr.vision.pixels import resize_grey

_WIDTH = 64
_TILTS = np.linspace(-0.6, 0.6, 41)


def estimate_tilt(plate: Image) -> float:
    """The shear that lines up the plate's horizontal edges best."""
    height = int(np.clip(_WIDTH * plate.shape[0] / plate.shape[1], 12, 96))
    small = resize_grey(plate, _WIDTH, height).astype(np.float32)
    edges = cv2.Sobel(small, cv2.CV_32F, 0, 1)
    sharpness = []
    for tilt in _TILTS:
        shear = np.array([[1, 0, 0], [-tilt, 1, tilt * _WIDTH / 2]])
        level = cv2.warpAffine(edges, shear, (_WIDTH, height))
        sharpness.append(np.square(level.sum(axis=1)).sum())
    squeeze = (height / plate.shape[0]) / (_WIDTH / plate.shape[1])
    return float(_TILTS[np.argmax(sharpness)] / squeeze) if max(sharpness) else 0.0


def character_edges(plate: Image, count: int) -> list[int] | None:
    """The `count` + 1 columns that bound the characters of a clean, level, one-row plate."""
    if count < 4:
        return None
    for polarity in (cv2.THRESH_BINARY, cv2.THRESH_BINARY_INV):
        _, ink = cv2.threshold(plate, 0, 255, polarity | cv2.THRESH_OTSU)
        blobs = cv2.connectedComponentsWithStats(ink, connectivity=4)[2][1:]
        x, y, width, height = blobs[np.argsort(blobs[:, 0]), :4].T
        tall = (height > 0.3 * len(plate)) & (height < 0.95 * len(plate)) & (width < 1.2 * height)
        x, y, width, height = x[tall], y[tall], width[tall], height[tall]
        if len(x) != count:
            continue
        usual, right = np.median(height), x + width
        aligned = np.ptp(y) < 0.17 * usual and np.ptp(height) < 0.17 * usual
        if aligned and (x[1:] >= right[:-1]).all() and width.max() < 1.5 * np.median(width):
            gap = int(np.median(x[1:] - right[:-1]) / 2)
            between = ((x[1:] + right[:-1]) // 2).tolist()
            return [max(int(x[0]) - gap, 0), *between, min(int(right[-1]) + gap, plate.shape[1])]
    return None
