"""Scores a model file, through the device's own code."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edge_lpr.types import Image
from edge_lpr.vision.hmax import Hmax
from model_build.dataset import DatasetError
from model_build.hmax.folders import load_classes
from model_build.hmax.front_end import by_shape
from model_build.hmax.training import Dictionary


def score_classes(model: Path, folders: Sequence[Path]) -> list[dict[str, object]]:
    """A row for each class, then one for all of them."""
    runtime = Hmax(model)
    classes = load_classes(folders, least_classes=1, least_each=1)
    for folder, name in zip(folders, classes.names, strict=True):
        if runtime.labels and name not in runtime.labels:
            known = ", ".join(runtime.labels)
            raise DatasetError(f"{folder}: the model has no such class; it knows {known}")
    answers: dict[str, Counter[str]] = {name: Counter() for name in classes.names}
    for index in by_shape(classes.images):
        truth = classes.names[classes.labels[index]]
        answers[truth][runtime.classify(classes.images[index]).label] += 1
    rows = []
    for name, given in answers.items():
        others = ", ".join(f"{label} {n}" for label, n in given.most_common() if label != name)
        rows.append(_row(name, given.total(), given[name], others))
    right = sum(given[name] for name, given in answers.items())
    return [*rows, _row("(all)", len(classes.images), right, "")]


def feature_correlations(
    extractor: Hmax, dictionary: Dictionary, images: Sequence[Image]
) -> np.ndarray:
    """Pearson's r of int8 with float, for each feature: pooled, it would hide a dead one."""
    exact = dictionary.features(dictionary.front_end.c1_of_all(images))
    found = np.array([extractor.features(image) for image in images])
    pairs = zip(exact.T, found.T, strict=True)
    return np.nan_to_num([np.corrcoef(one, other)[0, 1] for one, other in pairs])


def _row(name: str, pictures: int, right: int, others: str) -> dict[str, object]:
    return {
        "class": name,
        "pictures": pictures,
        "right": right,
        "accuracy": round(right / pictures, 4),
        "mistaken_for": others,
    }
