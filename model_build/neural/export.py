"""Exports the default engine's float weights as full-int8 models."""

from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from edge_lpr.errors import ModelError
from edge_lpr.text import ALPHABET
from edge_lpr.vision.neural.inputs import LEVELS_PER_DEVIATION
from edge_lpr.vision.tflite import Model
from model_build.int8 import convert, write_model
from model_build.neural import reader_samples, scene_samples
from model_build.neural.feed import SAMPLERS
from model_build.neural.pictures import Pictures
from model_build.neural.weights import load_arrays

CALIBRATION_SAMPLES = 300
_STANDARDISED = f"zero mean, {LEVELS_PER_DEVIATION} levels to a standard deviation"
METADATA: dict[str, dict[str, Any]] = {
    "locator": {"input_size": scene_samples.LOCATOR_WINDOW, "normalisation": "pixel - 128"},
    "refiner": {
        "input_size": scene_samples.REFINER_WINDOW,
        "plate_size": scene_samples.REFINER_SIZE,
        "normalisation": _STANDARDISED,
    },
    "reader": {
        "input_size": (reader_samples.WIDTH, reader_samples.HEIGHT),
        "alphabet": ALPHABET,
        "normalisation": _STANDARDISED,
    },
}


def export_net(net: str, weights: Path, pictures: Pictures, path: Path) -> None:
    import keras

    from model_build.neural.nets import BUILDERS

    keras.config.set_dtype_policy("float32")
    model = BUILDERS[net]()
    load_arrays(weights, model.weights)
    rng = Random(0)
    samples = [SAMPLERS[net](rng, pictures)[0][None] for _ in range(CALIBRATION_SAMPLES)]
    # With both extremes present the input's scale is exactly 1, and the device needs no floats.
    np.put(samples[0], (0, 1), (-128, 127))
    graph = convert(lambda pixels: model(pixels, training=False), samples[0].shape, samples)
    write_model(path, graph, net, METADATA[net])
    exported = Model(path, net)
    if (exported.input_scale, exported.input_zero) != (1, 0):
        raise ModelError(f"{path}: the converter gave the input a scale other than 1")
