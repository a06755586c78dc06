"""Runs the int8 HMAX models that `model-build hmax train` writes."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from edge_lpr.errors import ImageError, ModelError
from edge_lpr.types import Image
from edge_lpr.vision.pixels import centred, checked_frame, to_grey
from edge_lpr.vision.tflite import Model

KIND = "hmax"
SHORT_SIDE = 140  # pictures are scaled to this, as in the paper
SIDE_STEP = 14  # the long side is a multiple, since each new shape has a set-up cost
LEAST_SIDE = 32
MOST_ELONGATED = 16
CONTRAST_LIMIT, CONTRAST_TILES = 4, (8, 6)


@dataclass(frozen=True, slots=True)
class Prediction:
    label: str
    score: float  # the SVM's margin: 0 is undecided, and 1 or more is clear


class Hmax:
    """The class, or the C2 features, of a BGR or grey uint8 picture. Give each thread its own."""

    def __init__(self, path: str | Path, threads: int = 1) -> None:
        self._path = Path(path)
        self._model = Model(self._path, KIND, threads)
        self.labels: list[str] = self._model.metadata["labels"]  # none in a features-only model

    def classify(self, image: Image) -> Prediction:
        if not self.labels:
            raise ModelError(f"{self._path}: this model gives features only, and no class")
        margins = run_on_grey(self._model, standard_picture(image))
        return Prediction(self.labels[margins.argmax()], float(margins.max()))

    def features(self, image: Image) -> np.ndarray:
        """How well the picture matches each patch, from 0 to 1."""
        if self.labels:
            raise ModelError(f"{self._path}: for C2 features, train with --features-only")
        return run_on_grey(self._model, standard_picture(image))


def standard_picture(image: Image) -> Image:
    """Grey, and scaled so that its shorter side is 140 pixels."""
    height, width = checked_frame(image).shape[:2]
    shorter = min(height, width)
    if shorter < LEAST_SIDE:
        raise ImageError(
            f"{width}x{height} pixels is too small: each side needs at least {LEAST_SIDE}"
        )
    if max(height, width) > MOST_ELONGATED * shorter:
        raise ImageError(f"{width}x{height} pixels is more elongated than {MOST_ELONGATED} to 1")
    steps = SHORT_SIDE / SIDE_STEP / shorter
    size = SIDE_STEP * round(width * steps), SIDE_STEP * round(height * steps)
    # S1 answers to aliasing as to edges, so a large photo is averaged over all its pixels.
    method = cv2.INTER_AREA if shorter > 2 * SHORT_SIDE else cv2.INTER_LINEAR
    return cv2.resize(to_grey(image), size, interpolation=method)


def equalised(grey: Image) -> Image:
    """Evens out local contrast, which C1 would otherwise carry into every distance."""
    return cv2.createCLAHE(CONTRAST_LIMIT, CONTRAST_TILES).apply(grey)


def run_on_grey(model: Model, grey: Image) -> np.ndarray:
    grey = equalised(grey) if model.metadata["equalise"] else grey
    return model.dequantize(model.run(centred(grey)[None, :, :, None])).ravel()
