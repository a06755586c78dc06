"""Deskews a row of text into an upright strip, and isolates its ink from uneven light."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge_lpr.types import Box, Image
from edge_lpr.vision.classic.rows import Row
from edge_lpr.vision.pixels import resize_grey, to_grey

TEXT_HEIGHT = 24
MARGIN = 6  # above and below the text
STRIP_HEIGHT = TEXT_HEIGHT + 2 * MARGIN
TEXT_ROWS = slice(MARGIN, MARGIN + TEXT_HEIGHT)
MIN_CONTRAST = 8  # grey levels

_SLANTS = np.linspace(-0.48, 0.48, 13, dtype=np.float32)
_BANDS, _REACH = 6, 6  # a shear moves each band of rows by up to so many whole pixels
_BAND_NUMBERS = np.arange(_BANDS)[:, None, None]
_BAND_HEIGHTS = ((_BAND_NUMBERS + 0.5) / _BANDS - 0.5) * TEXT_HEIGHT
_SHIFTS = np.rint(_BAND_HEIGHTS * _SLANTS[:, None]).astype(int) + _REACH
_ELEMENT = np.ones((15, 15), np.uint8)  # wider than any stroke
_NEIGHBOURHOOD = np.ones((1, 13), np.uint8)


@dataclass(frozen=True, slots=True)
class Strip:
    grey: Image  # deskewed, with light text
    ink: Image  # 0 on the plate's ground and 255 on the strongest ink nearby
    slant: float  # that was taken out
    to_frame: np.ndarray  # a homography

    def corners(self, left: float, right: float) -> np.ndarray:
        """Where the text between two columns lies in the frame."""
        top, bottom = MARGIN, MARGIN + TEXT_HEIGHT
        points = np.array([[[left, top], [right, top], [right, bottom], [left, bottom]]], float)
        return cv2.perspectiveTransform(points - 0.5, self.to_frame)[0] + 0.5


def straighten(
    frame: Image, row: Row, light_text: bool, reach: float, slant: float | None = None
) -> Strip:
    """The row, and `reach` heights beyond each end, where characters may have been missed."""
    left, right = row.left - reach * row.height, row.right + reach * row.height
    scale = TEXT_HEIGHT / row.height
    width = round((right - left) * scale)
    outline = _outline(row, left, right)
    upright = np.array([[0, 0], [width, 0], [width, STRIP_HEIGHT], [0, STRIP_HEIGHT]], np.float32)
    to_frame = cv2.getPerspectiveTransform(upright - 0.5, outline - 0.5)
    source, to_source = _source(frame, outline, scale)
    if not light_text:
        source = cv2.bitwise_not(source)
    core = round(reach * TEXT_HEIGHT), width - round(reach * TEXT_HEIGHT)
    if slant is None:
        slant = _slant(_warp(source, to_source @ to_frame, width)[TEXT_ROWS, core[0] : core[1]])
    to_frame = to_frame @ np.array([[1, slant, -slant * STRIP_HEIGHT / 2], [0, 1, 0], [0, 0, 1]])
    grey = _warp(source, to_source @ to_frame, width)
    return Strip(grey, _isolate(grey, core), slant, to_frame)


def _outline(row: Row, left: float, right: float) -> np.ndarray:
    half = STRIP_HEIGHT / TEXT_HEIGHT / 2
    corners = ((left, -half), (right, -half), (right, half), (left, half))
    return np.array([(x, row.y_at(x) + side * row.height_at(x)) for x, side in corners], np.float32)


def _source(frame: Image, outline: np.ndarray, scale: float) -> tuple[Image, np.ndarray]:
    """The grey pixels under an outline, shrunk so that warping does not alias, and their map."""
    box = Box(*cv2.boundingRect(outline)).intersection(Box.whole(frame))
    part = frame[box.y : box.y + box.height, box.x : box.x + box.width]
    if scale < 0.6:
        part = resize_grey(
            part, max(round(box.width * scale), 1), max(round(box.height * scale), 1)
        )
    across, down = part.shape[1] / box.width, part.shape[0] / box.height
    shift_x, shift_y = (0.5 - box.x) * across - 0.5, (0.5 - box.y) * down - 0.5
    return to_grey(part), np.array([[across, 0, shift_x], [0, down, shift_y], [0, 0, 1]])


def _warp(source: Image, to_source: np.ndarray, width: int) -> Image:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = (width, STRIP_HEIGHT)
    return cv2.warpPerspective(
        source, to_source, size, flags=flags, borderMode=cv2.BORDER_REPLICATE
    )


def _slant(text: Image) -> float:
    """The shear that gives the sharpest column projection and the widest gaps in it.

    Sharpness alone would stand the strokes of W, V and 7 upright.
    """
    width = text.shape[1]
    bands = cv2.resize(text, (width, _BANDS), interpolation=cv2.INTER_AREA)
    padded = cv2.copyMakeBorder(bands, 0, 0, _REACH, _REACH + 1, cv2.BORDER_REPLICATE)
    sheared = padded.take(_SHIFTS + np.arange(width) + padded.shape[1] * _BAND_NUMBERS)
    steps = np.diff(sheared.sum(axis=0, dtype=np.float32))
    covered = sheared.max(axis=0).sum(axis=1, dtype=np.float32) - width * float(bands.min()) + 1
    sharpness = np.einsum("ij,ij->i", steps, steps) / covered**5
    return float(_SLANTS[(sharpness * (1 - 0.5 * np.abs(_SLANTS))).argmax()])


def _isolate(grey: Image, core: tuple[int, int]) -> Image:
    """Take away the ground, then divide by the local contrast: dilation less erosion."""
    raised = cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, _ELEMENT)
    middle = raised[MARGIN + 2 : MARGIN + TEXT_HEIGHT - 2]
    contrast = cv2.dilate(cv2.reduce(middle, 0, cv2.REDUCE_MAX), _NEIGHBOURHOOD)
    usual = cv2.mean(contrast[:, core[0] : core[1]])[0]
    contrast = cv2.blur(np.maximum(contrast, int(max(0.55 * usual, MIN_CONTRAST))), (7, 1))
    return cv2.divide(raised, cv2.repeat(contrast, STRIP_HEIGHT, 1), scale=255)
