"""Writes a whole model folder, ready for `edge-lpr --models`."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from random import Random

from edge_lpr.errors import ModelError
from edge_lpr.vision.tflite import BUNDLED_MODELS
from model_build.dataset import Example
from model_build.neural.export import METADATA, export_net
from model_build.neural.pictures import Pictures

CALIBRATION_PICTURES = 1500


def export_folder(
    weights: Path, examples: Sequence[Example], out: Path, base: Path = BUNDLED_MODELS
) -> list[str]:
    """Export the nets that have weights, and name them. What `out` then lacks comes from `base`."""
    nets = [net for net in METADATA if (weights / f"{net}.npz").is_file()]
    if not nets:
        raise ModelError(f"{weights}: no locator.npz, refiner.npz or reader.npz is there")
    pictures = Pictures(Random(0).sample(examples, min(len(examples), CALIBRATION_PICTURES)))
    for net in nets:
        export_net(net, weights / f"{net}.npz", pictures, out / f"{net}.tflite")
    for path in (*base.glob("*.tflite"), *base.glob("*.json")):
        if not (out / path.name).exists():
            shutil.copyfile(path, out / path.name)
    return nets
