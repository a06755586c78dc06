"""Exports the default engine's float weights as full-int8 models."""

from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from edge_lpr.errors import ModelError
from edge_lpr.text import ALPHABET
from edge_lpr.vision.neural.inputs import LEVELS_PER_DEVIATION
from edge_lpr.vision.tflite import Model
from model_build.int8 import convert, packed, write_model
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
    write_model(path, _with_fine_residuals(graph), net, METADATA[net])
    exported = Model(path, net)
    if (exported.input_scale, exported.input_zero) != (1, 0):
        raise ModelError(f"{path}: the converter gave the input a scale other than 1")


def _with_fine_residuals(graph: bytes) -> bytes:
    """Narrow each residual branch to -6..6, which makes its int8 steps up to six times finer.

    It is added to a value from 0 to 6 and then clipped to that range, so nothing is lost.
    """
    model = schema.ModelT.InitFromPackedBuf(graph)
    (subgraph,) = model.subgraphs
    step = 6 / 127
    for operator in subgraph.operators:
        options = operator.builtinOptions
        is_sum = isinstance(options, schema.AddOptionsT)
        if is_sum and options.fusedActivationFunction == schema.ActivationFunctionType.RELU6:
            for index in operator.inputs:
                levels = subgraph.tensors[index].quantization
                if levels.scale[0] > step:
                    levels.scale, levels.zeroPoint = [step], [0]
    return packed(model)
