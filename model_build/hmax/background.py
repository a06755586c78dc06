"""DPHMAX's background elimination. It sees one picture, and never its label."""

from math import ceil

import cv2
import numpy as np

from edge_lpr.types import Box, Image
from edge_lpr.vision.hmax import SHORT_SIDE
from edge_lpr.vision.pixels import resize_grey

DROPPED_ROWS = 0.05  # at the top and at the bottom, where captions are
SEGMENTED_PIXELS = 3000  # a box needs no finer a mask, and GrabCut is slow
LEAST_SIDE = 112  # the least that holds a patch of every band


def eliminate_background(image: Image) -> Image:
    """The foreground's bounding box, enlarged to fill 140x140 if it fits inside that."""
    box = foreground_box(image)
    factor = max(1, SHORT_SIDE / max(box.width, box.height))
    least = ceil(LEAST_SIDE / factor)
    rows = _widened(box.y, box.height, least, image.shape[0])
    crop = image[rows, _widened(box.x, box.width, least, image.shape[1])]
    return resize_grey(crop, round(crop.shape[1] * factor), round(crop.shape[0] * factor))


def _widened(start: int, length: int, least: int, side: int) -> slice:
    wanted = max(length, least)
    start = max(min(start - (wanted - length) // 2, side - wanted), 0)
    return slice(start, start + wanted)


def foreground_box(image: Image) -> Box:
    """Round what GrabCut tells from the picture's rim, by grey level and texture."""
    top = round(len(image) * DROPPED_ROWS)
    body = image[top : len(image) - top]
    factor = np.sqrt(body.size / SEGMENTED_PIXELS)
    height, width = (round(side / factor) for side in body.shape)
    edges = cv2.morphologyEx(body, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    layers = [body, edges, cv2.GaussianBlur(edges, (0, 0), 2 * factor)]
    small = np.dstack([resize_grey(layer, width, height) for layer in layers])
    mask = np.zeros((height, width), np.uint8)
    cv2.setRNGSeed(0)  # GrabCut starts from k-means
    inner = (2, 1, width - 4, height - 2)
    models = np.zeros((1, 65)), np.zeros((1, 65))
    cv2.grabCut(small, mask, inner, *models, 2, cv2.GC_INIT_WITH_RECT)
    x, y, box_width, box_height = cv2.boundingRect((mask == cv2.GC_PR_FGD).astype(np.uint8))
    if min(box_width, box_height) < min(width, height) / 4:  # nothing stands out
        return Box(0, top, body.shape[1], body.shape[0])
    left, upper, wide, high = (round(value * factor) for value in (x, y, box_width, box_height))
    return Box(left, top + upper, wide, high)
