"""Spends a reader's training on the samples that it has yet to learn.

Two samples in three teach a trained reader next to nothing, and its int8 model finds that out
for a tenth of what training on them costs.
"""

from pathlib import Path
from random import Random

import numpy as np

from edge_lpr.similar import zero_for_o
from edge_lpr.vision.neural.reader import NeuralReader, certainty, likeliest_text
from edge_lpr.vision.tflite import ModelFolder
from model_build.neural.pictures import Pictures
from model_build.neural.reader_samples import reader_sample, spelled

LEARNT = 0.9
REVISED_SHARE = 0.1  # of the learnt samples, so that they are not forgotten


class FocusedSampler:
    def __init__(self, models: Path) -> None:
        self._reader = NeuralReader(ModelFolder(models))

    def __call__(self, rng: Random, pictures: Pictures) -> tuple[np.ndarray, np.ndarray]:
        while True:
            levels, classes = reader_sample(rng, pictures)
            if rng.random() < REVISED_SHARE or not self.has_learnt(levels, classes):
                return levels, classes

    def has_learnt(self, levels: np.ndarray, classes: np.ndarray) -> bool:
        characters = self._reader.read_levels(levels[:, :, 0])
        is_right = zero_for_o(likeliest_text(characters)) == zero_for_o(spelled(classes))
        return is_right and certainty(characters) >= LEARNT
