"""Tells plates from signs, lettering and grilles, by DPHMAX's C2 features and a linear SVM."""

import cv2

from edge_lpr.types import Box, Image
from edge_lpr.vision.hmax import run_on_grey
from edge_lpr.vision.pixels import cut, resize_grey
from edge_lpr.vision.tflite import ModelFolder

KIND = "verifier"
MARGIN_X, MARGIN_Y = 0.25, 0.6  # shares of the box: a plate is told by its surroundings too
MID_GREY = 128
CONTRAST = 56  # the standard deviation that a crop is brought to
LEAST_CONTRAST = 4  # below this a crop is mostly noise, and is not stretched in full


class Verifier:
    def __init__(self, models: ModelFolder) -> None:
        self._model = models.load(KIND)
        _, self._height, self._width, _ = self._model.input_shape

    def score(self, frame: Image, box: Box) -> float:
        """The SVM's margin: above 0 the box looks like a plate, and beyond 1 or -1 it is clear."""
        crop = plate_view(frame, box, self._width, self._height)
        return float(run_on_grey(self._model, crop)[0])


def plate_view(frame: Image, box: Box, width: int, height: int) -> Image:
    """What the verifier sees of a box that meets the frame, whatever its size and exposure."""
    crop = resize_grey(cut(frame, box, MARGIN_X, MARGIN_Y), width, height)
    mean, deviation = (value.item() for value in cv2.meanStdDev(crop))
    gain = CONTRAST / max(deviation, LEAST_CONTRAST)
    return cv2.addWeighted(crop, gain, crop, 0, MID_GREY - gain * mean)
