"""Scores a classifier file on class folders, through the device's own code."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from edge_lpr.vision.hmax import Hmax
from model_build.dataset import DatasetError
from model_build.hmax.folders import load_classes
from model_build.hmax.front_end import by_shape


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


def _row(name: str, pictures: int, right: int, others: str) -> dict[str, object]:
    return {
        "class": name,
        "pictures": pictures,
        "right": right,
        "accuracy": round(right / pictures, 4),
        "mistaken_for": others,
    }
