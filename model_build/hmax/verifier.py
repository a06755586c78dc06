"""Trains the plate verifier: DPHMAX at plate size."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

import numpy as np
from sklearn.metrics import roc_auc_score

from edge_lpr.cli.progress import progress
from edge_lpr.vision.hmax import run_on_grey
from edge_lpr.vision.pipeline import Pipeline
from edge_lpr.vision.tflite import ModelFolder
from edge_lpr.vision.verifier import KIND, MID_GREY
from model_build.dataset import DatasetError, Example
from model_build.hmax.export import save
from model_build.hmax.front_end import FrontEnd
from model_build.hmax.mining import HEIGHT, RENDERED, WIDTH, Sample, mine
from model_build.hmax.selection import Recipe
from model_build.hmax.training import Linear, train

ENGINES = ("neural", "classic")
LEAST_SAMPLES = 5
MOST_SAMPLES = 9000  # of plates, and of others; more only costs memory

# The box is the foreground, so there is no background to eliminate. Energy is measured from
# mid-grey, which makes white-on-black and black-on-white plates look the same.
RECIPE = Recipe(
    FrontEnd(band_count=3, equalise=False, zero_grey=MID_GREY, places=True),
    patch_count=400,
    band_sizes=(4, 4, 3),
    variance_pool=2,
    class_pool=2,
    span_orientations=True,
    svm_cost=0.01,
)


def collect(
    examples: Sequence[Example], engines: Mapping[str, Pipeline], seed: int
) -> list[Sample]:
    rng = Random(seed)
    with progress(examples, len(examples), "Finding candidates") as tracked:
        return [sample for example in tracked for sample in mine(example, engines, rng)]


def train_verifier(samples: Sequence[Sample], folder: Path, seed: int) -> Path:
    chosen = []
    for is_plate, kind in (True, "plates with a box"), (False, "false candidates"):
        group = [sample for sample in samples if sample.is_plate == is_plate]
        if len(group) < LEAST_SAMPLES:
            raise DatasetError(f"the scenes give {len(group)} {kind}; {LEAST_SAMPLES} are needed")
        chosen += Random(seed).sample(group, min(len(group), MOST_SAMPLES))
    labels = np.array([sample.is_plate for sample in chosen], int)
    model = train([sample.view for sample in chosen], labels, RECIPE, seed)
    plate_margin = Linear(model.linear.weights[1:], model.linear.biases[1:])
    path = folder / f"{KIND}.tflite"
    counts = {"plates": int(labels.sum()), "others": int((1 - labels).sum())}
    save(path, KIND, model.dictionary, plate_margin, (HEIGHT, WIDTH), trained_on=counts)
    return path


def score_origins(folder: Path, samples: Sequence[Sample]) -> list[dict[str, object]]:
    """How the saved model does on each engine's candidates, and on rendered lettering."""
    model = ModelFolder(folder).load(KIND)
    scored = [(sample, run_on_grey(model, sample.view)[0]) for sample in samples]
    rows: list[dict[str, object]] = []
    for origin in (*ENGINES, RENDERED):
        plates = [m for s, m in scored if s.is_plate and s.origin == origin]
        others = [m for s, m in scored if not s.is_plate and s.origin == origin]
        if plates and others:
            area = roc_auc_score([1] * len(plates) + [0] * len(others), plates + others)
            rows.append(
                {
                    "validation": origin,
                    "plates_kept": f"{sum(m > 0 for m in plates)}/{len(plates)}",
                    "others_rejected": f"{sum(m <= 0 for m in others)}/{len(others)}",
                    "ROC_area": f"{area:.3f}",
                }
            )
    return rows
