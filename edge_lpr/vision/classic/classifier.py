"""Runs the paper's CNN, and turns its outputs into probabilities."""

import numpy as np

from edge_lpr.vision.classic.glyphs import INPUT_SHAPE, to_signed
from edge_lpr.vision.tflite import Model

MIN_BATCH = 8


def probabilities(outputs: np.ndarray, sharpness: float, none_level: float) -> np.ndarray:
    """A column for each character, and a last one for "none of them".

    The network answers -1 everywhere for a shape that it does not know, so the best output must
    beat both its rivals and a fixed level: a low margin over either is a low probability.
    """
    odds = np.ones((len(outputs), outputs.shape[1] + 1), np.float32)
    odds[:, :-1] = np.exp(sharpness * (outputs - none_level))
    return odds / odds.sum(axis=1, keepdims=True)


class CharacterClassifier:
    def __init__(self, model: Model) -> None:
        self._model = model
        self.alphabet: str = model.metadata["alphabet"]
        self._calibration = model.metadata["sharpness"], model.metadata["none_level"]
        self._levels = model.quantize(to_signed(np.arange(256))[:, 0])

    def __call__(self, glyphs: np.ndarray) -> np.ndarray:
        return probabilities(self.outputs(glyphs), *self._calibration)

    def outputs(self, glyphs: np.ndarray) -> np.ndarray:
        """All the glyphs in one call. Batches are powers of two, as each size has its buffers."""
        count = len(glyphs)
        batch = np.zeros((max(1 << (count - 1).bit_length(), MIN_BATCH), *INPUT_SHAPE, 1), np.int8)
        batch[:count, :, :, 0] = self._levels.take(glyphs)
        return self._model.dequantize(self._model.run(batch)[:count, 0, 0])
