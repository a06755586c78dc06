"""Writes the int8 model, with the calibration that turns its outputs into probabilities."""

from itertools import product
from pathlib import Path

import numpy as np

from edge_lpr.vision.classic.classifier import MIN_BATCH, probabilities
from edge_lpr.vision.classic.glyphs import INPUT_SHAPE, to_signed
from model_build import int8
from model_build.chars.architecture import Architecture, Weights
from model_build.chars.labelling import Samples
from model_build.chars.network import forward
from model_build.chars.trainer import float_outputs

CALIBRATION_BATCHES = 128
MAX_FITTED = 20_000


def export(path: Path, architecture: Architecture, weights: Weights, samples: Samples) -> None:
    """`samples` set the ranges and the probabilities, so they should not have been trained on."""
    rng = np.random.default_rng(0)
    samples = samples[rng.permutation(len(samples))[:MAX_FITTED]]
    batches = rng.integers(len(samples), size=(CALIBRATION_BATCHES, MIN_BATCH))
    graph = int8.convert(
        lambda images: forward(weights, images),
        (MIN_BATCH, *INPUT_SHAPE, 1),
        to_signed(samples.glyphs[batches]),
    )
    sharpness, none_level = _calibrate(float_outputs(weights, samples.glyphs), samples.labels)
    metadata = {
        "alphabet": architecture.alphabet,
        "maps": architecture.maps,
        "sharpness": sharpness,
        "none_level": none_level,
    }
    int8.write_model(path, graph, "chars", metadata)


def save_weights(path: Path, weights: Weights) -> None:
    np.savez_compressed(path, *weights)


def load_weights(path: Path) -> Weights:
    with np.load(path) as arrays:
        return list(arrays.values())


def _calibrate(outputs: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    def surprise(setting: tuple[float, float]) -> float:
        chances = probabilities(outputs, *setting)[np.arange(len(labels)), labels]
        return float(-np.log(chances + 1e-3).mean())  # some labels are wrong

    sharpnesses, levels = np.arange(2, 12.1, 0.5), np.arange(-0.8, 0.41, 0.05).round(2)
    return min(product(sharpnesses.tolist(), levels.tolist()), key=surprise)
